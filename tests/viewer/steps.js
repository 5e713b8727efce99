// What a user does in several steps, in a small window. See crowded_recording in write_pages.cpp.
import assert from 'node:assert/strict';
import {IS_FIREFOX, pageTest} from './browser.js';

function stepsTest(title, state, body) {
  pageTest(title, `crowded#${state}`, async (flames, page) => {
    await page.setViewportSize({width: 1024, height: 700});
    await flames.labels();
    await body(flames, page);
  });
}

const scrollOf = (page) => page.locator('#panel').evaluate(({scrollTop}) => scrollTop);

/** Whether all of each element can be seen: it lies in the window, and nothing covers its corners or cuts them off. */
function areInView(page, selector) {
  return page.locator(selector).evaluateAll((all) => all.length > 0 && all.every((each) => {
    const {left, right, top, bottom} = each.getBoundingClientRect();
    return [[left + 4, (top + bottom) / 2], [right - 4, (top + bottom) / 2], [(left + right) / 2, top + 2],
      [(left + right) / 2, bottom - 2]].every(([x, y]) => each.contains(document.elementFromPoint(x, y)));
  }));
}

stepsTest('the arrows move along a row, past slivers, and never zoom', '', async (flames) => {
  await flames.press('ArrowUp', 'ArrowUp');
  const visited = [];
  for (const key of ['Left', 'Left', 'Left', 'Right', 'Right', 'Right']) {
    await flames.press(`Arrow${key}`);
    visited.push((await flames.text('#tooltip .name')).replace('a/App.', ''));
  }
  assert.deepEqual(visited, ['part3', 'part2', 'part1', 'part2', 'part3', 'steps']);
  await flames.press('ArrowUp', 'ArrowRight', 'ArrowRight');
  assert.deepEqual([await flames.text('#tooltip .name'), await flames.text('#status')], ['a/Steps.step1002', '']);
});

stepsTest('a range leaves the whole timeline in view, and where it was', 'threads=0', async (flames, page) => {
  const before = await page.locator('#track').boundingBox();
  await flames.drag(2, 5);
  assert.ok(await areInView(page, '#track'));
  assert.deepEqual(await page.locator('#track').boundingBox(), before);
  assert.equal(before.height, (await page.locator('#history').boundingBox()).height);
});

stepsTest('the two ends of a range are typed as one', 'from=2&to=5', async (flames, page) => {
  await page.locator('#from').selectText();
  await flames.press('6', 'Tab', '8', 'Enter');
  assert.deepEqual(await flames.rows('#filters button'), ['6 s to 8 s']);
  await flames.back();
  assert.deepEqual(await flames.rows('#filters button'), ['2 s to 5 s']);
});

stepsTest('Escape takes off the range and the zoom', '', async (flames, page) => {
  await flames.click('a/App.steps');
  await flames.drag(2, 5);
  await flames.press('Escape', 'Escape');
  assert.equal(await page.evaluate(() => location.hash), '');
});

stepsTest('Back returns to the earlier search, zoomed, and leaves the theme', '', async (flames, page) => {
  await page.locator('#search').pressSequentially('part');
  await flames.click('a/App.main');
  await page.locator('#search').press('End');
  await page.keyboard.type('1s');
  await page.click('#theme');
  await flames.back();
  assert.deepEqual([await page.inputValue('#search'), await flames.text('#status')],
      ['part', 'Zoomed to 75.0%: a/App.main']);
  await flames.back(2);
  await page.reload();
  assert.deepEqual([await page.inputValue('#search'), await page.getAttribute('html', 'data-theme')], ['', 'dark']);
});

stepsTest('Enter and the buttons go through the matches within the zoom', '', async (flames, page) => {
  await page.fill('#search', 'find');
  assert.equal(await flames.text('#match-count'), '5 matches');
  await flames.click('a/App.main');
  await page.focus('#search');
  await flames.press('Enter', 'Enter');
  assert.deepEqual([await flames.text('#match-count'), await flames.text('#tooltip .name')], ['2 of 3', 'a/Map.find']);
  for (const [id, count] of [['next', '3 of 3'], ['next', '1 of 3'], ['previous', '3 of 3']]) {
    await page.click(`#${id}-match`);
    assert.equal(await flames.text('#match-count'), count);
  }
  assert.equal(await flames.text('#status'), 'Zoomed to 75.0%: a/App.main');
});

stepsTest('a double click zooms to the frame that it met', 'event=deopt&view=icicle', async (flames, page) => {
  const {x, y} = await page.locator('#graph').boundingBox();
  const [clientX, clientY] = [x + 300, y + 10.5 * 17];
  await page.mouse.click(clientX, clientY, {clickCount: IS_FIREFOX ? 1 : 2});
  // Its driver cannot count clicks.
  if (IS_FIREFOX) await page.locator('#graph').dispatchEvent('click', {clientX, clientY, detail: 2});
  assert.equal(await page.evaluate(() => new URLSearchParams(location.hash).get('zoom').length), 10);
});

stepsTest('a deoptimization site shows its stack, and the table stays', 'panel=deopts', async (flames, page) => {
  const link = page.locator('#panel button', {hasText: 'Store.trap1150'});
  await link.scrollIntoViewIfNeeded();
  const place = await scrollOf(page);
  await link.click();
  await flames.find('shop/Store.trap1150');
  assert.ok(place > 1000 && await scrollOf(page) === place && await areInView(page, '.chosen'));
});

stepsTest('Callers and Source follow the zoom', 'panel=callers&function=a/Map.find', async (flames) => {
  await flames.choose('#tabs', 'Functions');
  await flames.click('a/App.steps');
  await flames.choose('#tabs', 'Callers');
  assert.equal(await flames.text('#panel h2'), 'a/App.steps');
  await flames.choose('#tabs', 'Source');
  assert.equal(await flames.text('.chosen .code'), 'App.steps');
});

stepsTest('taking off a graph of callers brings back the view and its zoom', 'view=icicle', async (flames) => {
  await flames.click('a/App.steps');
  await flames.press('b');
  await flames.choose('#callers', 'graph of all its callers');
  assert.equal(await flames.text('#views [aria-pressed=true]'), 'Inverted');
  await flames.choose('#filters', 'callers of');
  assert.deepEqual([await flames.text('#views [aria-pressed=true]'), await flames.text('#status')],
      ['Icicle', 'Zoomed to 37.5%: a/App.steps']);
});

stepsTest('Source keeps marks and line numbers in view, and can be widened', 'panel=deopts', async (flames, page) => {
  await flames.choose('#panel', 'Store.java:21');
  assert.ok(await areInView(page, '.chosen :is(.number, .chip)'));
  assert.ok(await page.locator('.scrolling').evaluate((listing) => listing.scrollWidth <= listing.clientWidth));
  const {x, y} = await page.locator('#splitter').boundingBox();
  await page.mouse.move(x + 3, y + 50);
  await page.mouse.down();
  await page.mouse.move(256, y + 50);
  await page.mouse.up();
  await page.locator('#splitter').press('ArrowRight');
  assert.equal(Math.round((await page.locator('#panel').boundingBox()).width / 10.24), 70);
});

stepsTest('a search narrows the deoptimizations', 'panel=deopts', async (flames, page) => {
  for (const [query, rows] of [['trap1249', 1], ['trap124[0-3]', 4], ['Store.java:21', 1], ['bimorphic', 200]]) {
    await page.fill('#search', query);
    assert.equal((await flames.cells()).length, rows, query);
  }
});

stepsTest('Back returns to my place in a table, and sorting to its top', 'panel=functions', async (flames, page) => {
  await flames.choose('#panel', 'other rows');
  const link = page.locator('#panel button', {hasText: 'Steps.step1280'});
  await link.scrollIntoViewIfNeeded();
  const place = await scrollOf(page);
  await link.click();
  await flames.back();
  assert.ok(place > 3000 && await scrollOf(page) === place);
  await flames.choose('th', 'Total');
  assert.equal(await scrollOf(page), 0);
});

stepsTest('typing in the list of files picks one', 'panel=source', async (flames, page) => {
  await page.focus('#panel select');
  await page.keyboard.type('ste', {delay: 30});
  assert.equal(await flames.text('#panel option:checked'), 'Steps.java (a)');
  assert.deepEqual(await flames.rows(':is(#events, #tabs) [aria-pressed=true]'), ['cpu', 'Source']);
});

stepsTest('no two functions of a table read the same', 'panel=functions&search=find', async (flames, page) => {
  assert.deepEqual((await flames.cells()).map((cells) => cells.at(-1)),
      ['Map.find a', 'Table<Key, 1>::find libjvm.so', 'Table<Key, 2>::find libjvm.so']);
  assert.ok(await areInView(page, 'td.name button'));
});

pageTest('a zoom and filters outlast folds and events', 'store#work=application&to=9', async (flames, page) => {
  await flames.click('shop/Worker.run');
  const shown = async () => [await flames.text('#status'), await flames.rows('#filters button')];
  const before = await shown();
  assert.match(before[0], /Worker\.run$/);
  await page.click('#fold');
  assert.deepEqual(await shown(), before);
  await flames.click('shop/Store.price');
  await page.click('#fold');
  await flames.click('shop/Worker.run');
  await flames.choose('#events', 'alloc');
  await flames.click('shop/Store.load');
  await flames.choose('#events', 'cpu');
  assert.deepEqual(await shown(), before);
});

stepsTest('keys choose threads and activities, and take filters off', '', async (flames, page) => {
  await flames.press('h');
  await page.waitForSelector('#thread-list input');
  await flames.press('ArrowDown', 'ArrowDown', 'Space', 'Escape', 'a');
  assert.deepEqual(await flames.rows('#filters button'), ['JIT', 'C2 CompilerThread0 tid=101']);
  await flames.press('x');
  assert.deepEqual(await flames.rows('#filters button'), ['JIT']);
});
