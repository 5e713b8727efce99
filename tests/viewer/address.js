// The state in the URL, and the keys that change it.
import assert from 'node:assert/strict';
import {pageTest} from './browser.js';

async function everything(flames, page) {
  return {
    graph: await flames.labels(),
    text: await page.locator('body').innerText(),
    search: await page.inputValue('#search'),
    theme: await page.getAttribute('html', 'data-theme'),
  };
}

pageTest('a URL brings back all that was chosen', 'sources#from=1&to=9&threads=1.2', async (flames, page) => {
  await flames.choose('#activities', 'application');
  await flames.choose('#views', 'Icicle');
  await flames.click('[+2] shop/Money.get');
  await page.fill('#search', 'cents|a&b=#%');
  await flames.choose('#tabs', 'Lines');
  await flames.choose('th', 'Total');
  await page.click('#theme');
  const before = await everything(flames, page);
  assert.match(before.text, /Zoomed to 71\.4%: shop\/Cart\.getTotal/);
  await page.reload();
  assert.deepEqual(await everything(flames, page), before);
});

pageTest('Back and Forward go through the steps, and typing a search is one', 'store', async (flames, page) => {
  const shows = (selector, text) => page.locator(selector).filter({hasText: text}).waitFor({state: 'attached'});
  await flames.click('shop/Worker.run');
  await page.locator('#search').pressSequentially('pri');
  await flames.choose('#events', 'alloc');
  await page.goBack();
  await shows('#matched', /^Matched 35\.0%, 87\.5% of the zoom$/);
  await page.goBack();
  await shows('#matched', /^$/);
  assert.equal(await flames.text('#status'), 'Zoomed to 40.0%: shop/Worker.run');
  await page.goBack();
  await shows('#status', /^$/);
  await page.goForward();
  await shows('#status', /^Zoomed to 40/);
});

pageTest('a damaged URL is harmless', 'sources', async (flames, page) => {
  const keys = ['event', 'view', 'zoom', 'open', 'fold', 'from', 'to', 'threads', 'work', 'sort', 'function', 'file',
    'line', 'site', 'summary', 'theme', 'compiling', 'colours', 'side', 'occupation', 'rows', 'width'];
  const states = ['overview', 'functions', 'callers', 'source', 'deopts', 'constructor'].flatMap((panel) =>
    ['%E0%A4%A', '__proto__', '-1', '1e999', '.', '_'.repeat(400)].map((value) =>
      `panel=${panel}&${keys.map((key) => `${key}=${value}`).join('&')}`));
  const totals = await page.evaluate(async (all) => {
    const seen = new Set();
    for (const state of [...all, 'from=9&to=1', 'threads=77', '&&==&search=(?<']) {
      await new Promise((resolve) => {
        addEventListener('popstate', resolve, {once: true});
        location.replace(`#${state}`);
      });
      seen.add(document.querySelector('#shown').textContent);
    }
    return [...seen];
  }, states);
  assert.deepEqual(totals, ['']);
  assert.equal(await flames.total('all'), '100.0% total: 100 samples (1.00 s)');
});

pageTest('keys switch views, events and panels, and list themselves', 'store', async (flames, page) => {
  for (const [key, group, chosen] of [['2', 'views', 'Icicle'], ['3', 'views', 'Inverted'], ['1', 'views', 'Flame'],
    ['f', 'tabs', 'Functions'], ['l', 'tabs', 'Lines'], ['d', 'tabs', 'Deopts'], ['e', 'events', 'alloc']]) {
    await flames.press(key);
    assert.equal(await flames.text(`#${group} [aria-pressed=true]`), chosen);
  }
  await flames.press('ArrowUp', 'b');
  assert.equal(await flames.text('#panel h2'), 'shop/Store.load');
  await flames.press('?');
  assert.ok(await page.isVisible('#help'));
  await flames.press('Escape');
  assert.ok(await page.isHidden('#help'));
});

pageTest('each drawing is marked for benchmarks', 'store', async (flames, page) => {
  const drawings = () => page.evaluate(() => performance.getEntriesByName('drawn').length);
  const before = await drawings();
  assert.ok(before > 0);
  await flames.click('shop/Worker.run');
  assert.ok(await drawings() > before);
});
