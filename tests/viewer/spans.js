// The figures follow from the table in tests/output/spans_recording.hpp.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';

const timeShown = async (flames) => /\((.*)\)/.exec(await flames.total('all'))[1];

pageTest('a page of spans opens with why the slow ones were slow', 'spans', async (flames) => {
  assert.match(await flames.text('#findings'),
      /Slow calls of .*checkout take (49|50)\.\d ms longer.* 80% waiting for the lock Rates/);
  const [lock, safepoint] = await flames.rows('#panel .causes li');
  assert.match(lock, /^80%.*Shop\.java:31.*held by "refresher".*Rates\.java:88/);
  assert.match(safepoint, /^20%.*delayed by "batch-1"/);
});

pageTest('a choice in the histogram filters the graph, in every event', 'spans', async (flames, page) => {
  assert.equal(await timeShown(flames), '900.0 ms');
  const bars = page.locator('.histogram button');
  await bars.first().click();
  assert.equal(await timeShown(flames), '380.0 ms');
  await bars.last().click();
  assert.equal(await timeShown(flames), '520.0 ms');
  await flames.choose('#events', 'span-holders');
  assert.equal(await timeShown(flames), '400.0 ms');
  await flames.choose('#events', 'spans');
  await flames.press('x');
  assert.equal(await timeShown(flames), '900.0 ms');
});

pageTest('slow calls are compared with typical ones', 'spans', async (flames) => {
  await flames.choose('#panel', 'Slow against typical');
  await flames.hover('a/Shop.rate');
  assert.match(await flames.text('#tooltip'), /of a slow call.*of a typical call/s);
  assert.match(await flames.text('#tooltip'), /(39|40)\.\d ms of a slow call/);
});

pageTest('one slow call has its own timeline', 'spans', async (flames, page) => {
  await page.locator('#panel .calls button').first().click();
  assert.equal(await timeShown(flames), '52.0 ms');
  const rows = await flames.rows('#panel .stretches li');
  assert.deepEqual(rows.map((row) => /: (.*) at (\S+)/.exec(row).slice(1).join(' ')),
      ['running Shop.price', 'blocked on a monitor Shop.rate', 'native wait Shop.checkout']);
  assert.equal(await page.locator('#panel .lane.pauses span').count(), 1);
});

pageTest('a label\'s value filters the graph', 'spans#panel=tags', async (flames) => {
  await flames.choose('#panel', 'zenith');
  assert.equal(await timeShown(flames), '380.0 ms');
});
