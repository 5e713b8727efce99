// The tables, the callers, the source and the deoptimizations. The figures follow from store_recording.hpp.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';

const withSamples = (rows) => rows.filter(([, total]) => total);

pageTest('the table of functions counts recursion once, and sorts by any column', 'store', async (flames, page) => {
  await flames.choose('#tabs', 'Functions');
  const rows = await flames.cells();
  assert.deepEqual(rows.slice(0, 2),
      [['25 25.0%', '25 25.0%', '25 25.0%', 'Money.get shop'], ['20 20.0%', '20 20.0%', '20 20.0%', 'Tree.walk shop']]);
  assert.deepEqual(rows[2], ['19 19.0%', '10 10.0%', '19 19.0%', 'Store.load shop']);
  await flames.choose('th', 'Total');
  assert.deepEqual((await flames.cells())[0], ['', '', '100 100.0%', 'start_thread libc.so.6']);
  await flames.press('Enter');
  assert.deepEqual((await flames.cells())[0], ['', '4 4.0%', '4 4.0%', 'SystemDictionary::resolve libjvm.so']);
  assert.equal(await flames.text('th[aria-sort=ascending]'), 'Total');
  await flames.choose('th', 'Function');
  await page.fill('#search', 'store');
  assert.deepEqual((await flames.cells()).map((row) => row[3]),
      ['Store.load shop', 'Store.main shop', 'Store.price shop']);
});

pageTest('the table of lines leads to the source', 'store#search=walk', async (flames) => {
  await flames.choose('#tabs', 'Lines');
  assert.deepEqual(await flames.cells(), [
    ['20 20.0%', '20 20.0%', '20 20.0%', 'Tree.java:7', 'Tree.walk shop'],
    ['', '', '20 20.0%', 'Tree.java:5', 'Tree.walk shop']]);
  await flames.choose('#panel', 'Tree.java:5');
  assert.equal(await flames.text('.chosen .number'), '5');
});

pageTest('any frame has callers and callees, as tables and as graphs', 'store', async (flames) => {
  await flames.click('shop/Store.load');
  await flames.choose('#about-zoom', 'callers');
  assert.equal(await flames.text('#panel .note'),
      'Total 19.0%, 19 samples (190.0 ms). Self 10.0%, 10 samples (100.0 ms). Charged 19.0%, 19 samples (190.0 ms).');
  assert.deepEqual(await flames.cells('#callers'), [['14 73.7%', 'Store.main shop'], ['5 26.3%', 'Worker.run shop']]);
  assert.deepEqual(await flames.cells('#callees'),
      [['5 26.3%', 'Java_Zip_pack libzip.so'], ['4 21.1%', 'SystemDictionary::resolve libjvm.so']]);
  assert.deepEqual(await flames.cells('#own-lines'),
      [['15 15.0%', '10 10.0%', '15 15.0%', 'Store.java:20'], ['4 4.0%', '', '4 4.0%', 'Store.java:21']]);
  await flames.choose('#callees', 'graph');
  assert.equal(await flames.total('shop/Store.load'), '19.0% total: 19 samples (190.0 ms)');
  assert.equal(await flames.total('Java_Zip_pack'), '5.0% total: 5 samples (50.0 ms)');
  await flames.choose('#callers', 'graph');
  assert.equal(await flames.total('shop/Store.load'), '19.0% total: 19 samples (190.0 ms)');
  await flames.hover('shop/Store.main');
  assert.equal(await flames.text('#tooltip .part'),
      '14.0% 14 samples (140.0 ms), part of the total of shop/Store.load');
  await flames.choose('#callers', 'Store.main');
  await flames.choose('#callees', 'Tree.walk');
  assert.deepEqual(await flames.cells('#callers'), [['20 100.0%', 'Store.main shop'], ['20 100.0%', 'Tree.walk shop']]);
});

pageTest('the source view has the samples of each line, for Java and C++', 'sources', async (flames, page) => {
  await flames.hover('shop/Store.price');
  await flames.press('s');
  const rows = await flames.cells();
  assert.deepEqual(withSamples(rows).slice(-2), [
    ['', '25 25.0%', '31', 'step 31;12 × trap: unstable_if'], ['10 10.0%', '10 10.0%', '33', 'step 33;']]);
  assert.deepEqual(rows[31], ['', '', '32', 'step 32;']);
  assert.equal(await flames.text('.chosen .number'), '31');
  const [chosen, panel] = await Promise.all(['.chosen', '#panel'].map((each) => page.locator(each).boundingBox()));
  assert.ok(chosen.y > panel.y && chosen.y < panel.y + panel.height, JSON.stringify({chosen, panel}));
  await page.selectOption('#panel select', {label: 'zip.cpp'});
  assert.deepEqual(await flames.cells(), [['', '', '1', 'void Java_Zip_pack() {'], ['', '', '2', 'open();'],
    ['5 5.0%', '5 5.0%', '3', 'deflate();'], ['', '', '4', '}']]);
});

pageTest('the source view follows the filters, and says what text it lacks', 'sources#to=1', async (flames, page) => {
  await flames.choose('#tabs', 'Source');
  assert.deepEqual(withSamples(await flames.cells()),
      [['', '10 100.0%', '10', 'step 10;'], ['10 100.0%', '10 100.0%', '20', 'step 20;']]);
  await flames.choose('#filters', '0 s to 1 s');
  await page.selectOption('#panel select', {label: 'Tree.java (shop)'});
  assert.match(await flames.text('#panel .note'), /has 1 line, but line 7 has samples: it is not the version that ran/);
  await page.selectOption('#panel select', {label: 'Money.java (shop)'});
  const notes = await flames.rows('#panel .note');
  assert.equal(notes[0], 'The text of this file is not in the page.');
  assert.ok(notes.length > 1, 'the finder says why');
});

pageTest('without text, the source view has the hot lines and says how to get it', 'store', async (flames) => {
  await flames.hover('shop/Tree.walk');
  await flames.press('s');
  assert.match(await flames.text('#panel .note'), /holds no source text.*--source/);
  assert.deepEqual(await flames.cells(),
      [['', '20 20.0%', '5', 'Tree.walk'], ['20 20.0%', '20 20.0%', '7', 'Tree.walk']]);
  await flames.choose('#activities', 'JIT');
  await flames.click('C2Compiler::compile_method');
  assert.match(await flames.text('#panel .note'), /line of this frame is not known/);
});

pageTest('deoptimization sites are explained, and lead to their frames and lines', 'sources', async (flames) => {
  await flames.choose('#tabs', 'Deopts');
  assert.deepEqual(await flames.rows('#panel summary'), ['trap: unstable_if', 'trap: null_check']);
  const rows = await flames.cells();
  assert.deepEqual(rows.map(([count, , , site]) => [count, site]), [
    ['12', 'Store.price Store.java:31Storm: shop/Store.price lost 12 compilations in 110.0 ms'],
    ['1', 'Cart.getTotal Cart.java:8inlined into Worker.run']]);
  assert.match(rows[0][2], /branch.*HotSpot's action: reinterpret$/);
  await flames.choose('#panel', 'Store.price');
  assert.deepEqual([await flames.text('h1'), await flames.text('#shown')],
      ['Deoptimizations', '12 events, 85.7% of all']);
  await flames.choose('#filters', 'trap: unstable_if in Store.price Store.java:31');
  await flames.choose('#panel', 'Cart.getTotal');
  await flames.choose('#panel', 'Store.java:31');
  assert.equal(await flames.text('.chip.deopt[aria-pressed=true]'), '12 × trap: unstable_if');
  assert.deepEqual(withSamples(await flames.cells()),
      [['12 100.0%', '12 100.0%', '31', 'step 31;12 × trap: unstable_if']]);
});

pageTest('the table of deoptimizations follows the filters', 'store#panel=deopts&threads=1', async (flames) => {
  assert.deepEqual(await flames.rows('#panel summary'), ['trap: null_check']);
});
