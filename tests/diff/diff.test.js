// The page of a comparison, and a comparison of two real runs. write_pages.sh makes them.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {pageTest, pageText} from '../viewer/browser.js';
import {colourDistance, VISIONS} from '../viewer/colour_vision.js';

const legendColours = (page) => page.locator('#legend .swatch')
    .evaluateAll((swatches) => swatches.map((each) => window.getComputedStyle(each).backgroundColor));

pageTest('frames have the legend\'s colours, which all eyes tell apart', 'shop', async (flames, page) => {
  const inSvg = (await legendColours(page))
      .map((colour) => `#${colour.match(/\d+/g).map((byte) => Number(byte).toString(16).padStart(2, '0')).join('')}`);
  for (const colour of inSvg) assert.ok(pageText('shop-svg').includes(colour), `the SVG lacks ${colour}`);
  const seen = new Set();
  for (const theme of ['light', 'dark']) {
    const colours = await legendColours(page);
    const [more, , noise, , less] = colours;
    assert.deepEqual([await flames.colour('grown'), await flames.colour('same'), await flames.colour('lost')],
        [more, noise, less]);
    for (const [name, vision] of Object.entries(VISIONS)) {
      colours.forEach((first, i) => colours.slice(0, i).forEach((second) => {
        const distance = colourDistance(first, second, vision);
        assert.ok(distance > 20, `${theme}, ${name}: ${first} and ${second} are ${distance} apart`);
      }));
    }
    seen.add(noise);
    await page.click('#theme');
  }
  assert.equal(seen.size, 2);
});

pageTest('widths come from both sides or from one, and the address keeps the choice', 'shop', async (flames, page) => {
  assert.deepEqual(await flames.texts(), ['all', 'main', 'grown', 'lost', 'new', 'same']);
  await flames.press('w');
  assert.deepEqual(await flames.texts(), ['all', 'main', 'grown', 'lost', 'same']);
  await flames.choose('#widths', /^B$/);
  assert.deepEqual(await flames.texts(), ['all', 'main', 'grown', 'new', 'same']);
  await flames.click('grown');
  await page.reload();
  assert.deepEqual((await flames.texts()).sort(), ['all', 'grown', 'main']);
  assert.equal(await flames.text('#widths [aria-pressed=true]'), 'B');
  await flames.hover('grown');
  assert.deepEqual(await flames.rows('#tooltip .side'),
      ['1,000 in A, 1,000 samples', '3,000 in B, 3,000 samples']);
  // Six frames share 1%, which takes 3.14 times the root of 4,000.
  assert.match(await flames.text('#tooltip .change'), /^\+2,000 change, with a margin of 19\d$/);
  assert.equal(await flames.text('#tooltip .verdict'), 'more: beyond its margin');
});

pageTest('tables sort, and a name searches the graph', 'shop#panel=functions', async (flames, page) => {
  const names = async () => (await flames.cells()).map((cells) => cells.at(-1));
  assert.deepEqual(await names(), ['grown', 'lost', 'new', 'same']);
  assert.deepEqual((await flames.cells())[1].toSpliced(4, 1), ['less', '1,000', '0', '-1,000', 'gone', 'lost']);
  await flames.choose('#panel', 'Change');
  assert.deepEqual(await names(), ['grown', 'new', 'same', 'lost']);
  const before = await flames.colour('lost');
  await flames.choose('#panel', 'lost');
  assert.equal(await flames.text('#matched'), 'Matched 1,000 in A and 0 in B');
  assert.notEqual(await flames.colour('lost'), before);
  await page.fill('#search', 'main|grown');
  assert.equal(await flames.text('#matched'), 'Matched 4,000 in A and 6,000 in B');
});

pageTest('shares that only made room are pale', 'shares#panel=about', async (flames, page) => {
  const [more, , , maybeLess] = await legendColours(page);
  assert.deepEqual([await flames.colour('hot'), await flames.colour('three')], [more, maybeLess]);
  assert.ok((await flames.find('all')).y < (await flames.find('hot')).y, 'a reversed graph hangs from the top');
  assert.match(await flames.text('#basis'), /^Compared as shares/);
  assert.match(await flames.text('#panel'), /changed by one factor, 0\.50/);
});

pageTest('markup stays text', 'markup#panel=functions', async (flames, page) => {
  const name = '</script><img src=x onerror=alert(1)>';
  await flames.hover(name);
  assert.equal(await flames.text('#tooltip .name'), name);
  assert.equal((await flames.cells())[0].at(-1), name);
  assert.match(await flames.text('#title'), /^<i>t<\/i>: from <b>\.folded/);
  await flames.choose('#tabs', 'About');
  assert.equal(await page.locator('img, i, b:not(#tooltip b)').count(), 0);
});

pageTest('the page of two real runs shows the method that was given more work', 'planted', async (flames, page) => {
  assert.equal(await flames.colour('Planted.price'), (await legendColours(page))[0]);
});

// A busy machine runs the program by fits and starts. That widens the margins of amounts, but not those of shares.
test('of three methods in a real run, only the one that was given 1.2 s more has grown', () => {
  const rowsOf = (name) => ['parse', 'price', 'render']
      .map((method) => JSON.parse(pageText(name)).tables.totals.find((row) => row.name === `Planted.${method}`));
  const [parse, price, render] = rowsOf('planted-amounts');
  const seen = JSON.stringify([parse, price, render, rowsOf('planted-shares')]);
  assert.equal(rowsOf('planted-shares')[1].verdict, 'more', seen);
  assert.ok(Math.abs(price.change - 1200e6) < 400e6, seen);
  for (const {verdict} of [parse, render]) assert.match(verdict, /noise|unsure/, seen);
});
