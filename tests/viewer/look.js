// The expected figures follow from the table above shop_recording in tests/output/recording_builder.hpp.
import assert from 'node:assert/strict';
import {pageTest, pageText} from './browser.js';
import {colourDistance, VISIONS} from './colour_vision.js';

const MAIN = 'com/acme/Shop.main';
const PRICE = 'com/acme/Shop.price';
const GET = 'java/util/HashMap.get';
const SCAN = 'G1RemSet::scan_heap_roots';

function closeColours(colours) {
  const names = Object.keys(colours);
  return Object.entries(VISIONS).flatMap(([eyes, vision]) => names.flatMap((a, i) => names.slice(i + 1)
      .filter((b) => colourDistance(colours[a], colours[b], vision) < 15).map((b) => `${a} and ${b} with ${eyes}`)));
}

function legendColours(page) {
  return page.locator('#legend li:has(.swatch)').evaluateAll((entries) => Object.fromEntries(entries.map((entry) =>
    [entry.childNodes[1].textContent, getComputedStyle(entry.firstChild).backgroundColor])));
}

pageTest('frames have the legend\'s colours, which colour-blind eyes tell apart', 'lines', async (flames, page) => {
  await page.click('#fold');
  const legend = await legendColours(page);
  for (const [label, kind] of [[`${MAIN} (Shop.java:10)`, 'application'], ['Shop.price:33', 'application'],
    [`${GET} (HashMap.java:556)`, 'JDK and runtime'], ['call_stub', 'JVM'], ['start_thread', 'native'],
    ['mix (mix.h:7)', 'native'], [`${SCAN}:900`, 'GC'], ['[main tid=100]', 'label']]) {
    assert.equal(await flames.colour(label), legend[kind], label);
  }
  assert.equal(Object.keys(legend).length, 7);
  assert.deepEqual(closeColours(legend), []);
  for (const colour of [legend.application, legend['JDK and runtime'], legend.native]) {
    const hex = colour.match(/\d+/g).map((byte) => Number(byte).toString(16).padStart(2, '0')).join('');
    assert.ok(pageText('cpu', 'svg').includes(hex), `the SVG lacks ${hex}`);
  }
});

pageTest('Java frames are coloured by tier on request', 'lines#fold=off', async (flames, page) => {
  await page.click('#tiers');
  const legend = await legendColours(page);
  const tiers = {interpreted: `${MAIN} (Shop.java:10)`, C1: 'Shop.price:33', C2: `${PRICE} (Shop.java:31)`,
    inlined: `${GET} (HashMap.java:556)`};
  for (const [tier, label] of Object.entries(tiers)) assert.equal(await flames.colour(label), legend[tier], label);
  assert.deepEqual(closeColours(Object.fromEntries(Object.keys(tiers).map((tier) => [tier, legend[tier]]))), []);
});

pageTest('one colour has one meaning, in the graph and on the timeline', 'server', async (flames, page) => {
  const meanings = new Map();
  for (const state of ['compiling=on', 'colours=tiers', 'event=wall']) {
    await flames.go(state);
    const keys = await page.locator(':is(#legend, #activities, #marks) .swatch').evaluateAll((swatches) =>
      swatches.map((swatch) => [getComputedStyle(swatch).backgroundColor, swatch.parentNode.textContent]));
    for (const [colour, text] of keys) {
      const meaning = text.replace(/^[\d.%]+ | code$| pause.*|rest of the /g, '').replace('state', 'label');
      assert.equal(meanings.get(colour) ?? meaning, meaning, colour);
      meanings.set(colour, meaning);
    }
  }
  await flames.go('view=flame');
  assert.equal(meanings.get(await flames.colour('C2Compiler::compile_method')), 'JIT');
  assert.ok(meanings.size >= 10);
});

pageTest('colour-blind eyes tell the activities apart', 'store', async (flames, page) => {
  const colours = await page.locator('#activities .swatch').evaluateAll((swatches) =>
    swatches.map((swatch) => [swatch.parentNode.textContent, getComputedStyle(swatch).backgroundColor]));
  assert.equal(colours.length, 5);
  assert.deepEqual(closeColours(Object.fromEntries(colours)), []);
});

pageTest('dark mode follows the system, and the button overrides it', 'shop', async (flames, page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const darkRoot = await flames.colour('all');
  assert.ok(colourDistance(await background(), 'rgb(0, 0, 0)', VISIONS.normal) < 20);
  await page.click('#theme');
  assert.equal(await background(), 'rgb(255, 255, 255)');
  assert.notEqual(await flames.colour('all'), darkRoot);
}, {colorScheme: 'dark'});

pageTest('the canvas has a pixel for each of a HiDPI screen', 'shop', async (flames, page) => {
  assert.deepEqual(await page.locator('canvas').evaluateAll((all) => all.map((each) => each.width / each.clientWidth)),
      [2, 2]);
  await flames.hover(GET);
  assert.equal(await flames.text('#tooltip .name'), GET);
}, {deviceScaleFactor: 2});

pageTest('a narrowing label gives up the method\'s name last', 'long_names', async (flames, page) => {
  const [java, native] = [new Set(), new Set()];
  for (let width = 1200; width >= 110; width = Math.floor(width * 0.9)) {
    await page.setViewportSize({width, height: 800});
    const texts = await flames.texts();
    java.add(texts[1]);
    native.add(texts[2]);
  }
  assert.deepEqual([...java].slice(0, 4), ['com/acme/warehouse/inventory/StockKeeper$Ledger.reconcile',
    'StockKeeper$Ledger.reconcile', 'Ledger.reconcile', 'reconcile']);
  assert.match([...java][4], /^re\w*…$/);
  assert.deepEqual([...native].slice(0, 4), ['gc::heap::Sweeper<Region<Card, 512>, Closure<false> >::operator<<',
    'gc::heap::Sweeper::operator<<', 'Sweeper::operator<<', 'operator<<']);
});

pageTest('deoptimizations are counted as events, and a storm is named', 'deopt', async (flames, page) => {
  assert.equal(await flames.text('#title'), 'Deoptimizations');
  assert.match(await flames.text('#findings .storm'), /^A deoptimization storm .*: Shop\.poll lost 12 compilations/);
  assert.deepEqual(await flames.rows('#legend li'), ['application', 'reason']);
  assert.equal(await flames.colour('[trap: unstable_if]'), (await legendColours(page)).reason);
  await flames.hover('[trap: unstable_if]');
  assert.deepEqual(await flames.rows('#tooltip .total'), ['100.0% total: 12 events']);
});

pageTest('the findings and the root are in view at once, at any width', 'store', async (flames, page) => {
  for (const viewport of [{width: 1440, height: 900}, {width: 480, height: 800}]) {
    await page.setViewportSize(viewport);
    const root = await flames.find('all');
    const graph = await page.locator('#graph').boundingBox();
    const summary = await page.locator('#findings').boundingBox();
    assert.ok(summary.y > 0 && graph.y + root.y < viewport.height, JSON.stringify({viewport, graph, summary, root}));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
  }
});

pageTest('the graph has most of the window, and shows when it has the focus', 'server', async (flames, page) => {
  await page.setViewportSize({width: 1366, height: 768});
  assert.equal((await flames.rows('#findings li')).length, 5);
  const {width, height} = await page.locator('#scroller').boundingBox();
  assert.ok(width * height > 0.6 * 1366 * 768, `${width} by ${height}`);
  const outline = () => page.locator('#scroller').evaluate((graph) => getComputedStyle(graph).outlineStyle);
  await flames.press('t');
  assert.equal(await outline(), 'none');
  await flames.press('g');
  assert.equal(await outline(), 'solid');
});
