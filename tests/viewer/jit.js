// The figures follow from the table in tests/output/jit_recording.hpp.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';

pageTest('a finding about a call leads to its reason, and that to its line', 'jit', async (flames) => {
  await flames.choose('#findings', 'Calling Shape.area');
  assert.match(await flames.text('#panel .chosen'),
      /Shape\.area from Store\.total.*Square 75\.0%.*at most two classes/);
  assert.deepEqual((await flames.cells()).map((cells) => cells.slice(0, -1).join(' ')),
      ['30.0%', '30.0% 22.5%', '30.0% 1.0%']);
  await flames.choose('#panel', 'Store.java:22');
  assert.match(await flames.text('.chosen .marks'), /^30\.0% Store\.price not inlined: too big: 400 bytes/);
  assert.match((await flames.rows('.marks')).at(-1), /stays interpreted: too huge/);
});

pageTest('the code has its samples, its source and its marks', 'jit', async (flames, page) => {
  await flames.press('m');
  assert.equal(await flames.text('#panel option'), '10.0% shop/Store.total, C2, compile id 42');
  assert.deepEqual((await flames.cells()).slice(2, 5), [
    ['', 'Store.total (Store.java:22)step 22;'],
    ['', '30.0%', '1007 call 0x300c ; shop/Store.price; not inlined: too big: 400 bytes of bytecode, over ' +
        'FreqInlineSize=325'],
    ['10.0%', '', '100c test dword ptr [r10], eax ; safepoint poll']]);
  assert.match(await flames.text('#panel .note'), /instruction that was next/);
  await flames.choose('#panel', 'Store.total (Store.java:22)');
  assert.equal(await page.locator('.chosen .number').textContent(), '22');
});

pageTest('markup in a receiver stays text', 'jit_markup#panel=inlining', async (flames, page) => {
  assert.match(await flames.text('#panel'), /receivers <img src=x> 75\.0%/);
  assert.equal(await page.locator('img').count(), 0);
});
