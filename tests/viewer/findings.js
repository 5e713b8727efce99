// What the page opens with. The figures follow from the table in tests/output/server_recording.hpp.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';

const TOTAL_OF_ALL = /total: ([\d,]+)/;
const samplesShown = async (flames) => TOTAL_OF_ALL.exec(await flames.total('all'))[1];

pageTest('a function\'s finding leads to its figures, whatever was filtered', 'server#work=gc&to=1', async (flames) => {
  await flames.choose('#findings', 'Shop.handle takes 30.0% of the CPU time, with 24.0% at Shop.java:10');
  assert.deepEqual(await flames.rows('#filters button'), ['callees of a/Shop.handle']);
  const [line, whole] = await flames.rows('#panel .note');
  assert.match(line, /^Shop\.java:10: .*Charged 24\.0%/);
  assert.match(whole, /Charged 30\.0%/);
  await flames.find('java/lang/String.format');
});

pageTest('the findings of GC, the JIT and a lock lead to theirs', 'server', async (flames) => {
  await flames.choose('#findings', 'GC takes 15.0%');
  assert.deepEqual([await samplesShown(flames), await flames.rows('#phases li')], ['150', ['100.0% evacuation']]);
  await flames.choose('#findings', 'JIT compilation takes 40.0%');
  assert.deepEqual([await samplesShown(flames), (await flames.cells())[0]], ['400', ['250 62.5%', 'Shop.handle a']]);
  await flames.choose('#findings', 'Threads wait 2.00 s');
  assert.deepEqual([await flames.text('h1'), await flames.total('a/Rates')], ['Lock profile', '100.0% total: 2.00 s']);
});

pageTest('a storm\'s finding leads to its site, and a line\'s to its text', 'sources#event=alloc', async (flames) => {
  await flames.choose('#findings', 'Store.load allocates 100.0% of the bytes (4.0 MiB)');
  assert.equal(await flames.text('.chosen .code'), '\tstep 20;');
  await flames.choose('#findings', 'storm');
  assert.match((await flames.cells())[0].at(-1), /^Store\.price Store\.java:31Storm/);
});

pageTest('the tables charge a line with what it caused', 'server#panel=lines', async (flames) => {
  assert.deepEqual((await flames.cells())[0], ['240 24.0%', '', '240 24.0%', 'Shop.java:10', 'Shop.handle a']);
});

pageTest('wall-clock time opens on the working threads', 'server#event=wall', async (flames) => {
  assert.deepEqual(await flames.rows('#activities li'), ['66.7% idle', '16.7% working', '16.7% hotseam\'s threads']);
  assert.equal(await samplesShown(flames), '1,000');
  await flames.choose('#activities', 'idle');
  assert.equal(await samplesShown(flames), '4,000');
  await flames.choose('#activities', 'hotseam');
  await flames.find('write_chunk');
  await flames.choose('#filters', 'hotseam');
  assert.equal(await samplesShown(flames), '6,000');
  await flames.press('i');
  assert.equal(await samplesShown(flames), '1,000');
});

pageTest('options open it on all threads, and on the JIT by method', 'server_idle', async (flames) => {
  assert.equal(await samplesShown(flames), '6,000');
  await flames.choose('#events', 'cpu');
  await flames.find('[compiling a/Shop.handle]');
});

pageTest('the JIT is grouped by method only on request', 'server', async (flames, page) => {
  assert.match(await flames.total('C2Compiler::compile_method'), /^40\.0%/);
  await page.fill('#search', 'Shop.handle');
  assert.equal(await flames.text('#matched'), 'Matched 45.0%');
  await flames.press('Escape');
  assert.ok(!(await flames.texts()).some((text) => text.includes('compiling')));
  await flames.choose('#tabs', 'JIT');
  const methods = await flames.cells();
  assert.equal(methods.length, 151);
  await flames.press('j');
  assert.match(await flames.total('[compiling Shop.handle]'), /^25\.0%/);
  assert.deepEqual([await samplesShown(flames), await flames.cells()], ['1,000', methods]);
  await flames.press('j');
  await flames.choose('#panel', 'Other.m7');
  assert.match(await flames.total('C2Compiler::compile_method'), /total: 1 sample /);
});

pageTest('the inverted view begins with the widest', 'server#view=inverted', async (flames) => {
  const labels = await flames.labels();
  const firstRow = labels.filter(({y}) => y === labels[1].y).sort((a, b) => a.x - b.x).map(({text}) => text);
  assert.deepEqual(firstRow.slice(0, 4),
      ['C2Compiler::compile_method', 'java/util/Formatter.parse', 'trim_queue', 'a/Cart.total']);
});

pageTest('functions that are too narrow for a label have their names beside them', 'crowded', async (flames, page) => {
  await page.setViewportSize({width: 480, height: 800});
  await flames.go('view=inverted');
  await flames.labels();
  const drawn = await page.evaluate(() => window.labels.map(({text}) => text));
  assert.ok(drawn.includes('Table<Key, 2>::find'), drawn.join());
});
