// The expected figures follow from the table above shop_recording in tests/output/recording_builder.hpp,
// and from the one in store_recording.hpp.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';

const MAIN = 'com/acme/Shop.main';
const PRICE = 'com/acme/Shop.price';
const GET = 'java/util/HashMap.get';
const SCAN = 'G1RemSet::scan_heap_roots';

pageTest('the overview says what was measured and what is missing', 'shop#panel=overview', async (flames) => {
  const facts = await flames.rows('#facts div');
  for (const fact of ['Commandcom.acme.Shop --open', 'JVMOpenJDK 17.0.9', 'Duration2.50 s', 'Clockperf_event',
    'Interval10 ms', 'Samples100 (1.00 s), 98.0% of the process\'s 1.02 s of CPU time']) {
    assert.ok(facts.includes(fact), fact);
  }
  assert.match(await flames.text('#warnings li:first-child'), /^5\.0% of the stacks could not be walked/);
  assert.ok((await flames.rows('#kinds li')).includes('40.0% Java inlined'));
});

pageTest('frames stand on their callers, as wide as their share', 'shop#fold=off', async (flames, page) => {
  const [root, scan, main, price, get] = await Promise.all(['all', SCAN, MAIN, PRICE, GET].map((t) => flames.find(t)));
  const {width} = await page.locator('#graph').boundingBox();
  assert.deepEqual([scan, main, price].map(({x}) => Math.round(100 * (x - root.x) / width)), [5, 25, 25]);
  assert.ok(root.y > main.y && main.y > price.y && price.y > get.y);
  await flames.choose('#views', 'Icicle');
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
  await page.mouse.move(600, 400);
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
  assert.match(await flames.text('#status'), /^Inverted/);
});

pageTest('the option inverted puts the root on top', 'icicle', async (flames) => {
  assert.ok((await flames.find('all')).y < (await flames.find('shop/Store.main')).y);
  assert.equal(await flames.text('#views [aria-pressed=true]'), 'Icicle');
});

pageTest('the inverted view merges the running functions, and their callers follow', 'store', async (flames) => {
  await flames.choose('#views', 'Inverted');
  await flames.hover('shop/Store.load');
  assert.deepEqual(await flames.rows('#tooltip :is(.self, .total)'), ['10.0% self: 10 samples (100.0 ms)']);
  await flames.click('shop/Tree.walk');
  assert.deepEqual(await flames.texts(),
      ['all', ...Array(3).fill('shop/Tree.walk'), 'shop/Store.main', '[+] thread start']);
});

pageTest('a thread\'s frame stays first in the inverted view', 'threads#view=inverted', async (flames) => {
  await flames.click('[pool-1-thread-2 tid=202]');
  await flames.click('Store.price');
  assert.deepEqual(await flames.texts(),
      ['[pool-1-thread-2 tid=202]', 'all', 'Store.price', 'Worker.run', '[+] thread start']);
});

pageTest('the launcher is folded, and opens on a click', 'store', async (flames) => {
  assert.equal(await flames.total('[+] thread start'), '100.0% total: 100 samples (1.00 s)');
  assert.deepEqual(await flames.rows('#tooltip .folded'), ['start_thread', 'JavaMain', 'call_stub']);
  assert.equal((await flames.find('all')).y - (await flames.find('shop/Worker.run')).y, 2 * 17);
  assert.ok(!(await flames.texts()).includes('JavaMain'));
  await flames.click('[+] thread start');
  assert.equal(await flames.total('JavaMain'), '74.0% total: 74 samples (740.0 ms)');
});

pageTest('chains of inlined accessors and templates are folded, and open on a click', 'store', async (flames, page) => {
  assert.ok((await flames.texts()).some((text) => /^\[\+1\] .*load$/.test(text)));
  await flames.hover('[+2] shop/Money.get');
  assert.deepEqual(await flames.rows('#tooltip .folded'), ['shop/Cart.getTotal', 'shop/Money.getCents']);
  await page.fill('#search', 'getCents');
  assert.equal(await flames.text('#matched'), 'Matched 25.0%');
  assert.equal(await flames.colour('[+2] shop/Money.get'), 'rgb(184, 0, 122)');
  await flames.click('[+2] shop/Money.get');
  for (const label of ['shop/Cart.getTotal', 'shop/Money.getCents', 'shop/Money.get']) await flames.find(label);
  assert.equal(await flames.text('#status'), 'Zoomed to 25.0%: shop/Cart.getTotal');
  await page.goBack();
  await page.waitForSelector('#reset:disabled');
  await flames.find('[+2] shop/Money.get');
  await page.click('#fold');
  assert.deepEqual((await flames.texts()).filter((text) => text.startsWith('[+')), []);
});

pageTest('a click zooms, and a caller or the button zooms out', 'shop#fold=off', async (flames, page) => {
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
    ['Shop\\.(main|price)', 'Matched 75.0%'],
    ['java.util.hashmap', 'Matched 40.0%'],
    ['java\\.util', 'Matched 40.0%'],
    ['Hashmap', 'No match'],
    ['[broken', 'Matched 5.0%'],
    ['price|^mix$', 'Matched 75.0%'],
  ]) {
    await page.fill('#search', query);
    assert.equal(await flames.text('#matched'), result);
  }
  assert.notEqual(await flames.colour(PRICE), before);
  assert.equal(await flames.colour(PRICE), await flames.colour('mix'));
  await flames.click(MAIN);
  assert.equal(await flames.text('#matched'), 'Matched 75.0%, 100.0% of the zoom');
});

pageTest('the keyboard moves, zooms, searches and copies', 'shop#fold=off', async (flames, page) => {
  const described = () => flames.text('#tooltip .name');
  await flames.press('ArrowUp', 'ArrowUp', 'ArrowLeft');
  assert.equal(await described(), SCAN);
  await flames.press('ArrowRight', 'ArrowUp', 'ArrowUp', 'ArrowDown', 'c');
  assert.equal(await described(), MAIN);
  await page.getByText(`Copied ${MAIN}`).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), MAIN);
  await flames.press('Enter');
  assert.ok(!(await flames.texts()).includes(SCAN));
  await flames.press('Escape', '/');
  await page.keyboard.type('scan|price');
  await flames.press('Enter');
  assert.equal(await described(), PRICE);
  await page.focus('#scroller');
  await flames.press('n');
  assert.equal(await described(), SCAN);
  await flames.find(SCAN);
  await flames.press('N');
  assert.equal(await described(), PRICE);
  await flames.press('Escape');
  assert.equal(await flames.text('#matched'), '');
}, {permissions: ['clipboard-read', 'clipboard-write']});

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
  assert.equal(await flames.text('#matched'), 'Matched <0.1%');
  await flames.press('Enter');
  await flames.find('needle');
});

pageTest('allocations are as wide as their bytes, under their class', 'alloc', async (flames, page) => {
  assert.equal(await flames.text('#title'), 'Allocation profile');
  assert.deepEqual(await flames.rows('#legend li'), ['application', 'class']);
  const [root, bytes] = await Promise.all(['all', 'byte[]'].map((text) => flames.find(text)));
  const {width} = await page.locator('#graph').boundingBox();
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
  assert.match(await flames.text('#warning-line'), /no samples/);
  assert.deepEqual(await flames.texts(), []);
});
