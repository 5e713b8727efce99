// Samples that last, and pauses. The figures follow from idle_recording in mixed_recording.hpp.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {pageTest, pageText} from './browser.js';

/** The timeline's colours at this height and these times. */
function coloursAt(page, y, times) {
  return page.locator('#history').evaluate((canvas, place) => place.times.map((seconds) =>
    canvas.getContext('2d').getImageData(canvas.width * seconds / 10, place.y, 1, 1).data.join()), {y, times});
}

const NO_PAINT = '0,0,0,0';

pageTest('any 300 ms of a sleeping thread hold 300 ms', 'idle', async (flames) => {
  for (const from of [0, 0.1, 0.37, 0.45, 4.92, 9.7]) {
    await flames.go(`from=${from}&to=${(from + 0.3).toFixed(3)}`);
    assert.equal(await flames.text('#shown'), '6 samples (300.0 ms), 3.0% of all', `from ${from}`);
  }
});

pageTest('a range has its own part of a wait for a lock', 'idle#event=lock&from=1&to=2.75', async (flames, page) => {
  assert.equal(await flames.text('#shown'), '750.0 ms, 25.0% of all');
  const painted = (await coloursAt(page, 20, [1.9, 2.1, 3.5, 4.9, 5.1])).map((colour) => colour !== NO_PAINT);
  assert.deepEqual(painted, [false, true, true, true, false]);
});

pageTest('idle threads make a level timeline', 'idle_crowd', async (flames, page) => {
  const times = Array.from({length: 200}, (_, i) => (i + 0.5) / 20);
  assert.ok(!(await coloursAt(page, 17, times)).includes(NO_PAINT));
  const {x, y, width} = await page.locator('#track').boundingBox();
  await page.mouse.move(x + width * 0.312, y + 30);
  assert.deepEqual((await flames.rows('#tooltip div')).slice(0, 2), ['3.1 to 3.15 s', '2,000 samples (100.00 s)']);
});

test('a page has one sample for a thread that was idle throughout', () => {
  assert.equal(/"id":"wall".*?"sampleCount":(\d+)/.exec(pageText('idle_crowd'))[1], '2000');
});

pageTest('a range has what --from and --to give', 'restless', async (flames) => {
  for (const from of [0, 333300, 1010500, 2765400]) {
    await flames.go(`panel=functions&from=${from / 1e6}&to=${(from + 300100) / 1e6}`);
    const rows = (await flames.cells()).map(([, self, , name]) => `${name} ${parseInt(self)}`);
    assert.deepEqual(rows.sort(), pageText(`from${from}`, 'collapsed').trim().split('\n'), `from ${from} us`);
  }
});

pageTest('pauses are told apart by operation, with the time to reach them', 'idle', async (flames, page) => {
  const marks = async () => (await flames.titles('#marks > span')).slice(0, 3);
  assert.deepEqual(await marks(), ['1 GC pause, 200.0 ms in all, longest 200.0 ms',
    '1 other pause, 1.00 s in all, longest 1.00 s', '900.0 ms of these went on reaching safepoints']);
  const keys = await page.locator('#marks .swatch').evaluateAll((swatches) => swatches.slice(0, 3).map((swatch) =>
    `${getComputedStyle(swatch).backgroundColor.match(/\d+/g)},255`));
  assert.equal(new Set(keys).size, 3);
  assert.deepEqual(await coloursAt(page, 3, [1.1, 6.95, 6.5, 8]), [...keys, NO_PAINT]);
  await flames.go('from=6.5');
  assert.deepEqual(await marks(), ['0 GC pauses', '1 other pause, 500.0 ms in all, longest 1.00 s',
    '400.0 ms of these went on reaching safepoints']);
});
