// What the viewer's modules make of a random recording, against the collapsed stacks of the same.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {decodeNumbers, encodeNumbers} from '../../viewer/data.js';
import {Filter} from '../../viewer/filter.js';
import {Samples} from '../../viewer/samples.js';
import {BY_FUNCTION, Slice} from '../../viewer/slice.js';
import {Stacks} from '../../viewer/stacks.js';
import {Tree} from '../../viewer/tree.js';
import {pageTest, pageText} from './browser.js';

function sliceOf(name) {
  const [links, data] =
      [...pageText(name).matchAll(/application\/json">(.*?)<\/script>/g)].map(([, text]) => JSON.parse(text));
  const event = {...data.events[0], ...links};
  const state = {from: '', to: '', threads: '', span: '', band: '', call: '', label: ''};
  return new Slice(new Stacks(event), new Samples(event), new Filter(data, event, state));
}

function collapsedLines(name, ending) {
  return pageText(name, ending).trim().split('\n').sort();
}

function linesOf(tree) {
  const lines = [];
  const visit = (node, callers) => {
    const path = [...callers, ...node.folded, node.frame];
    if (tree.endingAt(node) > 0) lines.push(`${path.map(({label}) => label).join(';')} ${tree.endingAt(node)}`);
    for (const child of tree.children(node)) visit(child, path);
  };
  for (const child of tree.children(tree.root)) visit(child, []);
  return lines.sort();
}

test('numbers of any size survive their encoding', () => {
  const numbers = Array.from({length: 53}, (_, bits) => [2 ** bits - 1, 2 ** bits]).flat();
  assert.deepEqual(decodeNumbers(encodeNumbers(numbers)), numbers);
});

test('the viewer itself is ASCII, since one other character makes Chromium read a large page much more slowly', () => {
  assert.deepEqual(pageText('store').match(/.{0,20}[^\n -~]/g), null);
});

test('a tree holds the collapsed stacks, in either direction and folded or not', () => {
  for (const name of ['random', 'random_threads']) {
    const slice = sliceOf(name);
    for (const [leafFirst, ending] of [[false, 'collapsed'], [true, 'reverse']]) {
      for (const isFolded of [false, true]) {
        const tree = new Tree(slice.stacks, slice, {leafFirst, folds: () => isFolded});
        assert.deepEqual(linesOf(tree), collapsedLines(name, ending));
      }
    }
  }
});

test('each function has the self and total of the collapsed stacks', () => {
  const expected = {};
  for (const [stack, count] of collapsedLines('random', 'collapsed').map((line) => line.split(' '))) {
    const names = stack.split(';');
    for (const name of new Set(names)) (expected[name] ??= {self: 0, total: 0}).total += Number(count);
    expected[names.at(-1)].self += Number(count);
  }
  const tallies = sliceOf('random').tally(BY_FUNCTION);
  assert.deepEqual(Object.fromEntries(tallies.map(({frame, self, total}) => [frame.label, {self, total}])), expected);
});

pageTest('a large page is decoded by a worker, and is the same where none may start', 'large', async (flames, page) => {
  // The test's own Worker counts the answers of the real one, or refuses as a sandbox would.
  await page.addInitScript(() => {
    window.answers = 0;
    window.Worker = class extends Worker {
      constructor(url) {
        if (location.hash === '#refuse') throw new Error('refused');
        super(url);
        this.addEventListener('message', () => window.answers++);
      }
    };
  });
  for (const [hash, answers] of [['allow', 1], ['refuse', 0]]) {
    await page.waitForFunction(() => performance.getEntriesByName('drawn').length > 0);
    await page.goto(`${page.url().split('?')[0]}?${hash}#${hash}`);
    await page.waitForFunction(() => performance.getEntriesByName('drawn').length > 0);
    assert.equal(await page.evaluate(() => window.answers), answers);
    assert.match(await flames.total('part20'), /\b20 samples/);
    assert.match(await flames.total('all'), /\b210 samples/);
  }
}, {});
