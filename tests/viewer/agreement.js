// Tooltips, tables, links and the SVG against the collapsed stacks of mixed_recording.hpp, for every event and view.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {pageTest, pageText} from './browser.js';

/** Each event, and whether its stacks end in a label. */
const EVENTS = Object.entries({
  'cpu': false, 'wall': true, 'alloc': true, 'live': true, 'lock': true, 'nativemem': true, 'page-faults': false,
  'deopt': true,
});

const numberIn = (text) => Number(/^[\d,]*/.exec(text)[0].replaceAll(',', ''));
const amountIn = (row) => numberIn(row.slice(row.lastIndexOf(': ') + 2));

/** Adds up pairs of a name and a number, and leaves out the names that have none. */
function sums(pairs) {
  const byName = {};
  for (const [name, count] of pairs) if (count > 0) byName[name] = (byName[name] ?? 0) + count;
  return byName;
}

function collapsed(event, hasLabels) {
  const stacks = pageText(event, 'collapsed').trim().split('\n').map((line) => {
    const space = line.lastIndexOf(' ');
    const names = line.slice(0, space).split(';');
    const label = hasLabels ? names.pop() : '';
    return {names, label, count: Number(line.slice(space))};
  });
  return {
    self: sums(stacks.map(({names, count}) => [names.at(-1), count])),
    total: sums(stacks.flatMap(({names, count}) => [...new Set(names)].map((name) => [name, count]))),
    labels: hasLabels ? sums(stacks.map(({label, count}) => [label, count])) : {},
  };
}

function tableRows(page) {
  return page.locator('#panel tbody tr').evaluateAll((rows) =>
    rows.map(({cells}) => ({self: cells[1].textContent, total: cells[2].textContent, name: cells[3].title})));
}

for (const name of ['mixed', 'mixed_threads']) {
  pageTest(`tooltips and tables agree with the collapsed stacks: ${name}`, name, async (flames, page) => {
    await page.setViewportSize({width: 3000, height: 800});
    assert.deepEqual(await flames.rows('#events button'), EVENTS.map(([event]) => event));
    for (const [event, hasLabels] of EVENTS) {
      const {self, total, labels} = collapsed(event, hasLabels);
      await flames.go(`event=${event}&panel=functions`);
      const rows = await tableRows(page);
      assert.deepEqual(sums(rows.map((row) => [row.name, numberIn(row.self)])), self, event);
      assert.deepEqual(sums(rows.map((row) => [row.name, numberIn(row.total)])), total, event);

      for (const view of ['flame&fold=off', 'icicle&fold=off', 'inverted&fold=off', 'inverted']) {
        await flames.go(`event=${event}&view=${view}`);
        const tips = (await flames.tooltips()).filter((tip) => !/^all$|tid=/.test(tip.name));
        const summed = (row) => sums(tips.filter((tip) => tip[row]).map((tip) => [tip.name, amountIn(tip[row])]));
        const isInverted = view.startsWith('inverted');
        assert.deepEqual(summed('self'), isInverted ? self : {...self, ...labels}, `${event} ${view}`);
        // Only find is recursive, so only its boxes add up to more than its total.
        const once = (totals) => ({...totals, 'java/util/HashMap$Node.find': 0});
        assert.deepEqual(once(summed('total')), once(isInverted ? labels : {...total, ...labels}), `${event} ${view}`);
      }
    }
  });
}

test('the SVG has the self of the collapsed stacks, in either direction', () => {
  for (const [event, hasLabels] of EVENTS) {
    const {self, labels} = collapsed(event, hasLabels);
    for (const [ending, expected] of [['svg', {...self, ...labels}], ['reverse.svg', self]]) {
      const boxes = [...pageText(event, ending).matchAll(/<title>(.*)\n(?:.*, )?self ([\d,]+)/g)];
      const found = boxes.map(([, name, count]) => [name.replace('&lt;', '<').replace('&gt;', '>'), numberIn(count)]);
      assert.deepEqual(sums(found), expected, `${event}.${ending}`);
    }
  }
});

pageTest('a deoptimization site\'s link graphs its own events and no others', 'mixed', async (flames, page) => {
  await flames.go('panel=deopts');
  const counts = (await flames.cells()).map(([count]) => count);
  assert.deepEqual(counts, ['5', '4', '3', '2', '1', '1']);
  for (const [row, count] of counts.entries()) {
    await page.locator('#panel tbody tr').nth(row).locator('button').first().click();
    assert.equal(await flames.total('all'), `100.0% total: ${count} event${count === '1' ? '' : 's'}`);
    assert.equal(await flames.text('tr:has(.chosen) .amount >> nth=0'), count);
  }
});

/** In the page: follows each link of the panel's table, and gives its row's self and total and those that it led to. */
function followLinks() {
  const {hash} = location;
  const sharesIn = (row) => [...row.querySelectorAll('.amount')].slice(-2)
      .map((cell) => cell.querySelector('.share')?.textContent ?? '0.0%');
  return [...document.querySelectorAll('#panel tbody button')].map((link) => {
    const row = sharesIn(link.closest('tr'));
    link.click();
    const chosen = document.querySelector('#panel .chosen');
    const note = /Total (\S+),.*Self (\S+),/.exec(document.querySelector('#panel .note').textContent);
    return {name: `${hash} ${link.textContent}`, row, shown: chosen ? sharesIn(chosen) : [note[2], note[1]]};
  });
}

pageTest('the links of functions and lines show their rows\' figures', 'mixed_lines', async (flames, page) => {
  for (const state of ['panel=functions', 'panel=lines', 'panel=functions&search=java:7', 'event=wall&panel=lines']) {
    await flames.go(state);
    const links = await page.evaluate(followLinks);
    assert.ok(links.length > 0, state);
    for (const {name, row, shown} of links) assert.deepEqual(shown, row, name);
  }
});
