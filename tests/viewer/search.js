// The figures follow from mixed_recording.hpp.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';

pageTest('text that a name has finds that name, and the rest is a regex', 'mixed', async (flames, page) => {
  for (const [event, query, result, isRegex = false] of [
    ['cpu', 'HashMap$Node', 'Matched 46.7%'],
    ['cpu', 'java.util.hashmap$node.find', 'Matched 46.7%'],
    ['cpu', 'lambda$main$0', 'Matched 13.3%'],
    ['cpu', 'operator[]', 'Matched 20.0%'],
    ['cpu', 'Row<int>::operator[]', 'Matched 20.0%'],
    ['cpu', 'Row::operator[]', 'Matched 20.0%'],
    ['cpu', 'Store.java:7', 'Matched 26.7%'],
    ['cpu', '[running]', 'No match'],
    ['cpu', 'operator(', 'No match'],
    ['cpu', '^Money|lambda\\$', 'Matched 46.7%', true],
    ['cpu', 'HashMap$Node.*find|operator[]', 'Matched 46.7%', true],
    ['cpu', 'get[A-Z]', 'Matched 33.3%', true],
    ['cpu', 'get$', 'Matched 33.3%', true],
    ['cpu', 'Store.lambda$main$', 'Matched 13.3%'],
    ['cpu', '(Store.main)$', 'Matched 93.3%', true],
    ['wall', '[running]', 'Matched 33.3%'],
    ['alloc', 'byte[]', 'Matched 33.3%'],
    ['lock', 'java.lang.Object', 'Matched 33.3%'],
  ]) {
    await flames.go(`event=${event}&search=${encodeURIComponent(query)}`);
    assert.deepEqual([await flames.text('#matched'), await page.isVisible('#as-regex')], [result, isRegex], query);
  }
});

pageTest('each name in a table finds its own row, with the same figures', 'mixed_lines', async (flames, page) => {
  for (const state of ['panel=functions', 'panel=lines', 'event=wall&panel=labels', 'event=alloc&panel=labels']) {
    await flames.go(state);
    const rows = await flames.cells();
    const names = await page.locator('#panel tbody tr').evaluateAll((all) =>
      all.map((row) => row.querySelector('button').textContent));
    assert.ok(names.length > 1);
    for (const [i, name] of names.entries()) {
      await flames.go(`${state}&search=${encodeURIComponent(name)}`);
      assert.ok((await flames.cells()).some((row) => row.join() === rows[i].join()), `${state}: ${name}`);
    }
  }
});
