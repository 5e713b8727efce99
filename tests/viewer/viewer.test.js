// The expected figures follow from the table above shop_recording in tests/output/recording_builder.hpp.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';
import {colourDistance, VISIONS} from './colour_vision.js';

const MAIN = 'com/acme/Shop.main';
const PRICE = 'com/acme/Shop.price';
const GET = 'java/util/HashMap.get';
const SCAN = 'G1RemSet::scan_heap_roots';

function legendColours(page) {
  return page.locator('#legend li:has(.swatch)').evaluateAll((entries) => Object.fromEntries(entries.map((entry) =>
    [entry.childNodes[1].textContent, getComputedStyle(entry.firstChild).backgroundColor])));
}

pageTest('the header says what was measured and what is missing', 'shop', async (flames) => {
  const facts = await flames.rows('#facts div');
  for (const fact of ['Commandcom.acme.Shop --open', 'JVMOpenJDK 17.0.9', 'Duration2.50 s', 'Clockperf_event',
    'Interval10 ms', 'Samples100 (1.00 s), 98.0% of the process\'s 1.02 s of CPU time']) {
    assert.ok(facts.includes(fact), fact);
  }
  assert.match(await flames.text('#caveats li'), /^5\.0% of the stacks could not be walked/);
  assert.ok((await flames.rows('#legend li')).includes('Java inlined 40.0%'));
});

pageTest('frames stand on their callers, as wide as their share', 'shop', async (flames, page) => {
  const [root, scan, main, price, get] = await Promise.all(['all', SCAN, MAIN, PRICE, GET].map((t) => flames.find(t)));
  const {width} = await page.locator('canvas').boundingBox();
  assert.deepEqual([scan, main, price].map(({x}) => Math.round(100 * (x - root.x) / width)), [5, 25, 25]);
  assert.ok(root.y > main.y && main.y > price.y && price.y > get.y);
  await page.click('#flip');
  assert.ok((await flames.find('all')).y < (await flames.find(GET)).y);
});

pageTest('the tooltip lists a merged frame\'s lines and tiers', 'shop', async (flames, page) => {
  await flames.hover(PRICE);
  assert.equal(await flames.text('#tooltip .name'), PRICE);
  assert.equal(await flames.text('#tooltip .total'), '50.0% total: 50 samples (500.0 ms)');
  assert.equal(await flames.text('#tooltip .self'), '10.0% self: 10 samples (100.0 ms)');
  assert.deepEqual(await flames.rows('#tooltip .line'), ['80.0% Shop.java:31', '20.0% Shop.java:33']);
  assert.deepEqual(await flames.rows('#tooltip .kind'), ['80.0% Java C2, tier 4', '20.0% Java C1, tier 3']);
  await flames.hover('mix');
  assert.deepEqual(await flames.rows('#tooltip .row:is(.line, .kind)'),
      ['100.0% mix.h:7', '100.0% native inlined, in libzip.so']);
  await page.mouse.move(600, 250);
  assert.ok(await page.isHidden('#tooltip'));
});

pageTest('lines, threads, total and title change the page', 'lines', async (flames, page) => {
  assert.equal(await flames.text('h1'), 'Shop by line');
  assert.match(await page.title(), /^Shop by line/);
  await flames.find('[main tid=100]');
  await flames.find('Shop.price:33');
  await flames.hover(`${PRICE} (Shop.java:31)`);
  assert.deepEqual(await flames.rows('#tooltip .line'), ['100.0% Shop.java:31']);
  assert.equal(await flames.text('#tooltip .total'), '40.0% total: 400,000,000 ns (400.0 ms)');
});

pageTest('a reversed graph hangs from the running functions', 'reverse', async (flames) => {
  const [root, get, mix] = await Promise.all(['all', GET, 'mix'].map((text) => flames.find(text)));
  assert.ok(root.y < get.y);
  assert.equal(get.y, mix.y);
  assert.match(await flames.text('#status'), /^Reversed/);
});

pageTest('a click zooms, and a caller or the button zooms out', 'shop', async (flames, page) => {
  await flames.click(PRICE);
  assert.deepEqual((await flames.texts()).sort(), ['all', 'call_stub', MAIN, PRICE, GET, 'start_thread']);
  assert.equal((await flames.find(GET)).x, (await flames.find('all')).x);
  assert.equal(await flames.text('#status'), `Zoomed to 50.0%: ${PRICE}`);
  await flames.click(MAIN);
  await flames.find('mix');
  await page.click('#reset');
  await flames.find(SCAN);
});

pageTest('search marks frames and counts each sample once', 'shop', async (flames, page) => {
  const before = await flames.colour(PRICE);
  for (const [query, result] of [
    ['Shop\\.(main|price)', 'Matched 75.0% in 1 place'],
    ['java.util.hashmap', 'Matched 40.0% in 1 place'],
    ['java\\.util', 'Matched 40.0% in 1 place'],
    ['Hashmap', 'No match'],
    ['[broken', 'Matched 5.0% in 1 place (not a regex, so taken as plain text)'],
    ['price|^mix$', 'Matched 75.0% in 2 places'],
  ]) {
    await page.fill('#search', query);
    assert.equal(await flames.text('#matched'), result);
  }
  assert.notEqual(await flames.colour(PRICE), before);
  assert.equal(await flames.colour(PRICE), await flames.colour('mix'));
  await flames.click(MAIN);
  assert.equal(await flames.text('#matched'), 'Matched 75.0% in 2 places, 100.0% of the zoom');
});

pageTest('the keyboard moves, zooms, searches and copies', 'shop', async (flames, page) => {
  const described = () => flames.text('#tooltip .name');
  await flames.press('ArrowUp', 'ArrowUp', 'ArrowLeft');
  assert.equal(await described(), SCAN);
  await flames.press('ArrowRight', 'ArrowUp', 'ArrowUp', 'ArrowDown', 'c');
  assert.equal(await described(), MAIN);
  await page.getByText(`Copied ${MAIN}`).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), MAIN);
  await flames.press('Enter');
  assert.ok(!(await flames.texts()).includes(SCAN));
  await flames.press('/');
  await page.keyboard.type('scan|price');
  await flames.press('Enter');
  assert.equal(await described(), PRICE);
  await flames.press('n');
  assert.equal(await described(), SCAN);
  await flames.find(SCAN);
  await flames.press('N');
  assert.equal(await described(), PRICE);
  await flames.press('Escape');
  assert.equal(await flames.text('#matched'), '');
}, {permissions: ['clipboard-read', 'clipboard-write']});

pageTest('frames have the legend\'s colours, which colour-blind eyes tell apart', 'lines', async (flames, page) => {
  const legend = await legendColours(page);
  for (const [label, kind] of [[`${MAIN} (Shop.java:10)`, 'Java interpreted'], ['Shop.price:33', 'Java C1'],
    [`${PRICE} (Shop.java:31)`, 'Java C2'], [`${GET} (HashMap.java:556)`, 'Java inlined'], ['call_stub', 'stub'],
    ['start_thread', 'native'], ['mix (mix.h:7)', 'native inlined'], [`${SCAN}:900`, 'JVM']]) {
    assert.equal(await flames.colour(label), legend[kind], label);
  }
  const kinds = Object.keys(legend);
  assert.equal(kinds.length, 12);
  const close = Object.entries(VISIONS).flatMap(([name, vision]) => kinds.flatMap((a, i) => kinds.slice(i + 1)
      .filter((b) => colourDistance(legend[a], legend[b], vision) < 15).map((b) => `${a} and ${b} with ${name}`)));
  assert.deepEqual(close, []);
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
  assert.equal(await page.locator('canvas').evaluate((canvas) => canvas.width / canvas.clientWidth), 2);
  await flames.hover(GET);
  assert.equal(await flames.text('#tooltip .name'), GET);
}, {deviceScaleFactor: 2});

pageTest('a narrowing label gives up the method\'s name last', 'long_names', async (flames, page) => {
  const [java, native] = [new Set(), new Set()];
  for (let width = 1200; width >= 110; width = Math.floor(width * 0.9)) {
    await page.setViewportSize({width, height: 700});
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

pageTest('a stack of 16,384 frames opens at its root and scrolls to its leaf', 'deep', async (flames, page) => {
  await flames.find('all');
  await page.setViewportSize({width: 900, height: 400});
  await flames.find('all');
  await page.locator('#scroller').evaluate((scroller) => scroller.scrollTo(0, 0));
  await flames.hover('bottom');
  assert.equal(await flames.text('#tooltip .self'), '>99.9% self: 100,000 samples (1000.00 s)');
  await flames.click('bottom');
  await flames.find('bottom');
  await flames.press('Escape');
  await flames.find('all');
});

pageTest('going to a match that is too narrow to see zooms in on it', 'deep', async (flames, page) => {
  await page.fill('#search', 'needle');
  assert.equal(await flames.text('#matched'), 'Matched <0.1% in 1 place');
  await flames.press('Enter');
  await flames.find('needle');
});

pageTest('markup in any name stays text', 'markup', async (flames, page) => {
  const markup = '</script><!--<script><img src=x onerror="document.title=\'run\'">&amp \\" ${1} @PROFILE@';
  for (const selector of ['h1', '#facts div:first-child dd', '#caveats li']) {
    assert.equal(await flames.text(selector), markup);
  }
  for (const label of [`[${markup} tid=1]`, markup, 'Größe.<b>😀\\x0a']) {
    await flames.click(label);
    await flames.hover(label);
    assert.equal(await flames.text('#tooltip .name'), label);
    assert.equal(await page.locator('img, i, #tooltip b, #status *').count(), 0);
  }
  assert.deepEqual(await flames.rows('#tooltip .line'), ['100.0% <i>.java:1']);
  assert.ok((await page.title()).startsWith(markup));
});

pageTest('deoptimizations are counted as events, and a storm is named', 'deopt', async (flames, page) => {
  assert.equal(await flames.text('#title'), 'Deoptimizations');
  assert.match((await flames.rows('#facts div')).at(-1), /^StormShop\.poll lost 12 compilations/);
  assert.deepEqual(await flames.rows('#legend li'), ['Deoptimized code', 'Java C2 100.0%', 'reason']);
  assert.equal(await flames.colour('[trap: unstable_if]'), (await legendColours(page)).reason);
  await flames.hover('[trap: unstable_if]');
  assert.deepEqual(await flames.rows('#tooltip .total'), ['100.0% total: 12 events']);
});

pageTest('allocations are as wide as their bytes, under their class', 'alloc', async (flames, page) => {
  assert.equal(await flames.text('#title'), 'Allocation profile');
  assert.deepEqual(await flames.rows('#legend li'),
      ['Allocated by', 'Java interpreted 75.0%', 'Java C2 25.0%', 'class']);
  const [root, bytes] = await Promise.all(['all', 'byte[]'].map((text) => flames.find(text)));
  const {width} = await page.locator('canvas').boundingBox();
  assert.equal(Math.round(100 * (bytes.x - root.x) / width), 25);
  await flames.hover('byte[]');
  assert.deepEqual(await flames.rows('#tooltip .total'), ['75.0% total: 3.0 MiB']);
  assert.deepEqual(await flames.rows('#tooltip .kind'), ['100.0% class']);
  await page.setViewportSize({width: 320, height: 700});
  await flames.find('String');
});

pageTest('a profile with no samples says so', 'empty', async (flames, page) => {
  await flames.press('ArrowUp', 'Enter', '/', 'x', 'Enter');
  assert.ok(await page.isVisible('#empty'));
  assert.match(await flames.text('#caveats li'), /no samples/);
  assert.deepEqual(await flames.texts(), []);
});
