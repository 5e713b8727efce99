// What a page must not run, and what it must not hold.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {pageTest, pageText} from './browser.js';

const MARKUP = '</script><!--<script><img src=x onerror="document.title=\'run\'">&amp \\" ${1} @PROFILE@';

async function assertNoMarkupRan(page) {
  assert.equal(await page.locator('img, body > :not(dialog) i, :not(#legend li) > b').count(), 0);
  assert.ok((await page.title()).startsWith(MARKUP));
}

pageTest('markup in a title, a fact, a frame or a thread stays text', 'markup', async (flames, page) => {
  await flames.press('v');
  for (const selector of ['h1', '#facts div:first-child dd', '#warnings li']) {
    assert.equal(await flames.text(selector), MARKUP);
  }
  assert.ok((await flames.text('#findings')).includes(MARKUP));
  await flames.press('v');
  for (const label of [`[${MARKUP} tid=1]`, MARKUP, 'Größe.<b>😀\\x0a']) {
    await flames.click(label);
    await flames.hover(label);
    assert.equal(await flames.text('#tooltip .name'), label);
    await assertNoMarkupRan(page);
  }
  assert.deepEqual(await flames.rows('#tooltip .line'), ['100.0% <i>.java:1']);
  await page.click('#threads summary');
  await page.click('#thread-list input');
  assert.deepEqual(await flames.rows('#filters button'), [`${MARKUP} tid=1`]);
  await assertNoMarkupRan(page);
});

pageTest('markup in a table, a source line or the URL stays text', 'markup', async (flames, page) => {
  for (const tab of ['Functions', 'Lines', 'Callers', 'Deopts']) {
    await flames.choose('#tabs', tab);
    assert.ok((await flames.text('#panel')).includes(MARKUP), tab);
    await assertNoMarkupRan(page);
  }
  await flames.choose('#panel', 'Store.java:21');
  assert.equal(await flames.text('.chosen .code'), `${MARKUP}1 × trap: ${MARKUP}`);
  await assertNoMarkupRan(page);
  await page.evaluate((text) => location.replace(`#panel=callers&function=${text}&focus=${text}x`),
      encodeURIComponent(MARKUP));
  await page.waitForSelector('#filters button');
  assert.equal(await flames.text('#panel h2'), MARKUP);
  await assertNoMarkupRan(page);
});

test('a page holds source text only if asked, and nothing that was filtered out', () => {
  const texts = [
    'step 20;', 'step 31;', 'Store.price', 'getCents', 'Money.java', 'unstable_if', 'Store.load', '/built/'];
  const heldBy = (name) => texts.filter((text) => pageText(name).includes(text));
  assert.deepEqual(heldBy('sources'), texts.slice(0, -1));
  assert.deepEqual(heldBy('store'), texts.slice(2, -1));
  assert.deepEqual(heldBy('filtered'), ['step 20;', 'Store.load']);
});
