// The page of a comparison, and a comparison of two real runs. write_pages.sh makes them.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {pageTest, pageText} from '../viewer/browser.js';
import {colourDistance, VISIONS} from '../viewer/colour_vision.js';

const legendColours = (page) => page.locator('#legend .swatch')
    .evaluateAll((swatches) => swatches.map((each) => window.getComputedStyle(each).backgroundColor));

pageTest('frames have the legend\'s colours, which all eyes tell apart', 'even', async (flames, page) => {
  const inSvg = (await legendColours(page))
      .map((colour) => `#${colour.match(/\d+/g).map((byte) => Number(byte).toString(16).padStart(2, '0')).join('')}`);
  for (const colour of inSvg) assert.ok(pageText('even-svg').includes(colour), `the SVG lacks ${colour}`);
  const seen = new Set();
  for (const theme of ['light', 'dark']) {
    const colours = await legendColours(page);
    const [more, , noise, , less] = colours;
    assert.equal(colours.length, 6);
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
      ['1,000 in A, 25.00%, 1,000 samples', '3,000 in B, 50.00%, 3,000 samples']);
  // Six frames share 1%, which takes 3.14 times the root of 4,000.
  assert.match(await flames.text('#tooltip .change'), /^\+2,000 change, with a margin of 19\d$/);
  assert.match(await flames.text('#tooltip .verdict'), /^higher in this run: .*another run may differ as much$/);
});

pageTest('tables sort, and a name searches the graph', 'shop#panel=functions', async (flames, page) => {
  const names = async () => (await flames.cells()).map((cells) => cells.at(-1));
  assert.deepEqual(await names(), ['grown', 'lost', 'new', 'same']);
  assert.deepEqual((await flames.cells())[1].toSpliced(4, 1),
      ['lower in this run', '1,00025.00%', '00.00%', '-1,000', 'gone', 'lost']);
  await flames.choose('#panel', 'Change');
  assert.deepEqual(await names(), ['grown', 'new', 'same', 'lost']);
  const before = await flames.colour('lost');
  await flames.choose('#panel', 'lost');
  assert.equal(await flames.text('#matched'), 'Self 1,000 (25.00%) in A and 0 (0.00%) in B');
  assert.notEqual(await flames.colour('lost'), before);
  await page.fill('#search', 'main|grown');
  assert.equal(await flames.text('#matched'), 'Matched 4,000 (100.00%) in A and 6,000 (100.00%) in B');
});

pageTest('shares that only made room are grey', 'shares#panel=about', async (flames, page) => {
  const [more, , , , , shareOnly] = await legendColours(page);
  assert.deepEqual([await flames.colour('hot'), await flames.colour('three')], [more, shareOnly]);
  assert.ok((await flames.find('all')).y < (await flames.find('hot')).y, 'a reversed graph hangs from the top');
  assert.match(await flames.text('#basis'), /^Compared as shares/);
  assert.match(await flames.text('#panel'), /changed by one factor, 0\.50/);
});

pageTest('the page switches between shares and amounts, with the verdicts of each', 'fell', async (flames, page) => {
  const [, , , , less, shareOnly] = await legendColours(page);
  const app = async () => (await flames.cells()).find((cells) => cells.at(-1) === 'app').slice(0, 4);
  await flames.choose('#tabs', 'Self');
  assert.deepEqual(await flames.rows('#bases button'), ['Shares', 'Amounts']);
  assert.equal(await flames.colour('app'), shareOnly);
  assert.deepEqual(await app(), ['share only', '40.28%6,070', '82.07%4,120', '+41.79%']);
  await flames.choose('#bases', 'Amounts');
  await page.reload();
  assert.equal(await flames.colour('app'), less);
  assert.deepEqual(await app(), ['lower in this run', '6,07040.28%', '4,12082.07%', '-1,950']);
  assert.match(await flames.text('#basis'), /^Compared as absolute amounts.*Two runs of the same program differ too/);
  await flames.press('a');
  assert.equal(await flames.text('#bases [aria-pressed=true]'), 'Shares');
});

for (const name of ['links', 'links-lines', 'links-reverse']) {
  pageTest(`every link shows the figures of its row: ${name}`, name, async (flames, page) => {
    for (const [panel, kind, count] of [['functions', 'Self', 3], ['totals', 'Total', 4], ['lines', 'Self', 4]]) {
      await flames.go(`panel=${panel}`);
      const rows = await page.locator('#panel tbody tr').evaluateAll((all) => all.map((row) => {
        row.querySelector('button').click();
        const [a, b] = [1, 2].map((cell) => [...row.cells[cell].childNodes].map((each) => each.textContent));
        return [document.querySelector('#matched').textContent, `${a[0]} (${a[1]}) in A and ${b[0]} (${b[1]}) in B`];
      }));
      assert.equal(rows.length, count);
      for (const [shown, figures] of rows) assert.ok(shown.startsWith(`${kind} ${figures}`), `${shown}: ${figures}`);
    }
  });
}

pageTest('search takes names and lines as text, and tooltips have self', 'links', async (flames, page) => {
  for (const [query, result] of [
    ['HashMap$Node', 'Matched 700 (70.00%) in A and 600 (30.00%) in B'],
    ['operator[]', 'Matched 400 (40.00%) in A and 300 (15.00%) in B'],
    ['[running]', 'No match'],
    ['HashMap.java:7', 'Self 200 (20.00%) in A and 100 (5.00%) in B, within the marked frames'],
  ]) {
    await page.fill('#search', query);
    assert.equal(await flames.text('#matched'), result);
  }
  await flames.hover('java/util/HashMap$Node.find');
  assert.equal(await flames.text('#tooltip .self'), 'self: 300 (30.00%) in A and 300 (15.00%) in B');
});

pageTest('a reversed comparison does not call self total', 'links-reverse', async (flames) => {
  const widths = (await flames.tooltips()).filter(({name}) => name.endsWith('.find')).map(({width}) => width);
  assert.deepEqual(widths.sort(), ['part of the self of Row::operator[]', 'self']);
});

pageTest('a row of self marks only the boxes that have some', 'links-reverse#panel=functions', async (flames) => {
  await flames.choose('#panel', 'find');
  await flames.press('n');
  assert.equal(await flames.text('#tooltip .width'), 'self');
  await flames.press('n');
  assert.equal(await flames.text('#tooltip .width'), 'self');
});

pageTest('a search narrows a table, and names are legible at 960 px', 'many#panel=functions', async (flames, page) => {
  await page.setViewportSize({width: 960, height: 700});
  await page.fill('#search', 'reconcile399');
  assert.equal((await flames.cells()).length, 10);
  const {height, width} = await page.locator('td.name button').first().boundingBox();
  assert.ok(height < 20 && width > 250, `a name is ${width} by ${height}`);
  await flames.choose('#panel', 'reconcile3993');
  assert.equal((await flames.cells()).length, 10);
  assert.match(await flames.text('#matched'), /^Self 0\.03% \(10\) in A and 0\.05% \(13\) in B/);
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
