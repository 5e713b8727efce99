// The activities, the events, the threads and the timeline. The figures follow from the table in store_recording.hpp.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';

/** Of these times, the ones at which the timeline has paint at this height. */
function paintedAt(page, y, times) {
  return page.locator('#history').evaluate((canvas, place) => place.times.filter((seconds) =>
    canvas.getContext('2d').getImageData(canvas.width * seconds / 10, place.y, 1, 1).data[3] > 0), {y, times});
}

pageTest('the CPU time is split by activity, GC phase and kind of code', 'store#panel=overview', async (flames) => {
  assert.deepEqual(await flames.rows('#activities li'),
      ['65.0% application', '20.0% GC', '6.0% JIT', '5.0% native code', '4.0% rest of the JVM']);
  assert.deepEqual(await flames.rows('#phases li'), ['60.0% remembered-set scan', '40.0% evacuation']);
  assert.deepEqual((await flames.rows('#kinds li')).slice(0, 2), ['40.0% Java C2', '25.0% Java inlined']);
});

pageTest('missing symbols are a warning, which stays when the findings are hidden', 'shop', async (flames, page) => {
  await page.click('#show-findings');
  assert.ok(await page.isHidden('#findings'));
  await flames.choose('#warning-line', '⚠ 2 warnings: 5.0% of the stacks');
  assert.equal((await flames.rows('#warnings li'))[1], '5.0% is in code with no symbol: libz.so.1');
});

pageTest('an activity or a phase filters the graph', 'store#panel=overview', async (flames) => {
  await flames.choose('#activities', 'GC');
  assert.equal(await flames.total('all'), '100.0% total: 20 samples (200.0 ms)');
  await flames.choose('#phases', 'evacuation');
  assert.deepEqual(await flames.texts(),
      ['all', '[+] thread start', 'G1ParScanThreadState::trim_queue', '[+1] Raw<1>::load']);
  assert.equal(await flames.text('#shown'), '8 samples (80.0 ms), 8.0% of all');
  await flames.choose('#filters', 'evacuation');
  assert.equal(await flames.total('all'), '100.0% total: 100 samples (1.00 s)');
});

pageTest('the page switches between the recording\'s events', 'store#panel=overview', async (flames) => {
  assert.deepEqual(await flames.rows('#events button'), ['cpu', 'alloc', 'live', 'lock', 'deopt']);
  for (const [event, title, total] of [['alloc', 'Allocation profile', '4.0 MiB'], ['live', 'Live objects', '1.0 MiB'],
    ['lock', 'Lock profile', '25.0 us'], ['deopt', 'Deoptimizations', '14 events']]) {
    await flames.choose('#events', event);
    assert.deepEqual([await flames.text('h1'), await flames.total('all')], [title, `100.0% total: ${total}`]);
  }
  assert.ok((await flames.rows('#facts div')).includes('Events13 traps, 0 invalidations and 1 running frame'));
});

pageTest('each event has its own facts and labels', 'alloc', async (flames) => {
  assert.deepEqual(await flames.rows('#events button'), ['wall', 'alloc', 'live', 'lock', 'nativemem', 'page-faults']);
  await flames.choose('#tabs', 'Classes');
  assert.deepEqual(await flames.cells(), [['3.0 MiB 75.0%', 'byte[]'], ['1.0 MiB 25.0%', 'java/lang/String']]);
  await flames.choose('#events', 'wall');
  assert.deepEqual(await flames.cells(), [['3 75.0%', '[sleeping]'], ['1 25.0%', '[running]']]);
  await flames.choose('#tabs', 'Overview');
  await flames.choose('#events', 'nativemem');
  assert.equal(await flames.total('malloc'), '100.0% total: 100 B');
  await flames.choose('#events', 'page-faults');
  assert.ok((await flames.rows('#facts div')).includes('Interval1,000 events'));
  assert.equal(await flames.total('all'), '100.0% total: 2 samples (2,000 events)');
});

pageTest('threads and pools filter everything', 'store#panel=functions', async (flames, page) => {
  await page.click('#threads summary');
  await page.waitForSelector('#thread-list label');
  assert.deepEqual(await flames.rows('#thread-list label'), ['40.0% pool-1-thread-* (2 threads)',
    '25.0% pool-1-thread-1 tid=201', '15.0% pool-1-thread-2 tid=202', '34.0% main tid=100',
    '20.0% GC Thread#0 tid=301', '6.0% C2 CompilerThread0 tid=401']);
  await page.click('#thread-list .pool input');
  assert.deepEqual(await flames.rows('#filters button'), ['pool-1-thread-*']);
  assert.deepEqual(await flames.rows('#activities li'), ['87.5% application', '12.5% native code']);
  assert.deepEqual((await flames.cells())[0], ['25 62.5%', '25 62.5%', '25 62.5%', 'Money.get shop']);
  assert.deepEqual(await paintedAt(page, 41, [1.5, 3.5, 4.5, 6.5]), [3.5, 4.5]);
  await page.getByLabel('pool-1-thread-1 tid=201').click();
  await flames.press('Escape');
  assert.ok(await page.isHidden('#thread-list'));
  assert.deepEqual(await flames.rows('#filters button'), ['pool-1-thread-2 tid=202']);
  assert.equal(await flames.total('all'), '100.0% total: 15 samples (150.0 ms)');
});

pageTest('the timeline marks samples, pauses and deoptimizations', 'store', async (flames, page) => {
  assert.deepEqual(await flames.rows('#marks > span'), ['2 GC pauses, 250.0 ms', '13 deoptimizations']);
  const times = [0.5, 2.05, 5.5, 6.65, 7, 9.02];
  assert.deepEqual(await paintedAt(page, 3, times), [6.65, 9.02]);
  assert.deepEqual(await paintedAt(page, 9, times), [2.05, 7]);
  assert.deepEqual(await paintedAt(page, 41, times), [0.5, 6.65]);
  const {x, y, width} = await page.locator('#track').boundingBox();
  await page.mouse.move(x + width * 0.65, y + 30);
  assert.deepEqual(await flames.rows('#tooltip div'),
      ['6.4 to 6.6 s', '12 samples (120.0 ms)', '1 GC pause, 100.0 ms in all, longest 200.0 ms', '0 deoptimizations']);
});

pageTest('dragging on the timeline chooses a range, and a click takes it off', 'store', async (flames) => {
  await flames.drag(8, 4);
  assert.equal(await flames.total('all'), '100.0% total: 35 samples (350.0 ms)');
  assert.deepEqual(await flames.rows('#activities li'), ['57.1% GC', '28.6% application', '14.3% native code']);
  assert.deepEqual(await flames.titles('#marks > span'),
      ['1 GC pause, 200.0 ms in all, longest 200.0 ms', '1 deoptimization']);
  assert.equal(await flames.text('#findings .scope'), 'of the whole recording');
  await flames.drag(5, 6);
  assert.equal(await flames.text('#empty'), 'The filters leave no samples.');
  await flames.drag(2, 2);
  assert.equal(await flames.total('all'), '100.0% total: 100 samples (1.00 s)');
});

pageTest('the keyboard chooses a range too', 'store', async (flames, page) => {
  await flames.press('t', 'ArrowRight');
  assert.deepEqual(await flames.rows('#filters button'), ['0 s to 1 s']);
  await flames.press('ArrowRight', 'Shift+ArrowRight', 'Shift+ArrowRight');
  assert.deepEqual(await flames.rows('#filters button'), ['0.2 s to 1.6 s']);
  assert.equal(await flames.text('#shown'), '30 samples (300.0 ms), 30.0% of all');
  await flames.press('Escape');
  await page.fill('#from', '8.5');
  await flames.press('Enter');
  assert.equal(await flames.text('#shown'), '10 samples (100.0 ms), 10.0% of all');
});

pageTest('crowds of threads and functions lose no sample', 'crowd#panel=functions', async (flames, page) => {
  assert.ok(await page.isHidden('#track'));
  assert.equal((await flames.cells()).length, 200);
  await flames.choose('#panel', 'Show the 50 other rows');
  assert.equal((await flames.cells()).reduce((sum, [, self]) => sum + parseInt(self), 0), 2005);
  await page.fill('#search', '5 more virtual');
  await flames.press('Enter');
  assert.equal(await flames.text('#tooltip .total'), '0.2% total: 5 samples (50.0 ms)');
});
