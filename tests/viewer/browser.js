// Opens the pages of write_pages.cpp in Chromium, or in the TEST_BROWSER firefox-esr, and sees the canvas as a user
// does: by its labels and its pixels.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {existsSync, mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, before, test} from 'node:test';
import {pathToFileURL} from 'node:url';
import playwright from 'playwright-core';

const {WRITE_PAGES, PATH, TEST_BROWSER = 'chromium'} = process.env;
assert.ok(WRITE_PAGES, 'run these tests with: ctest --test-dir build -L viewer');
const executablePath = PATH.split(':').map((each) => join(each, TEST_BROWSER)).find(existsSync);
assert.ok(executablePath, `${TEST_BROWSER} is not on PATH: install it, or run scripts/test, which does`);
export const IS_FIREFOX = TEST_BROWSER.startsWith('firefox');

let folder;
let browser;
const moreBrowsers = [];
/** Opening a page takes longer than most tests, so those that need no options share one. */
let sharedPage;

/** Playwright drives a Firefox that it has not patched only through WebDriver BiDi, which emulates less. */
function launch(colorScheme) {
  const firefoxUserPrefs = {
    'dom.events.testing.asyncClipboard': true,
    'layout.css.prefers-color-scheme.content-override': colorScheme === 'dark' ? 0 : 1,
  };
  return IS_FIREFOX ? playwright._bidiFirefox.launch({executablePath, channel: 'moz-firefox', firefoxUserPrefs}) :
    playwright.chromium.launch({executablePath});
}

before(async () => {
  folder = mkdtempSync(join(tmpdir(), 'hotseam-viewer-'));
  execFileSync(WRITE_PAGES, [folder]);
  browser = await launch();
});

after(async () => {
  for (const each of [browser, ...moreBrowsers]) await each?.close();
  rmSync(folder, {recursive: true, force: true});
});

function recordLabels() {
  const prototype = CanvasRenderingContext2D.prototype;
  const {clearRect, fillText} = prototype;
  prototype.clearRect = function (...area) {
    if (this.canvas.id === 'graph') window.labels = [];
    clearRect.apply(this, area);
  };
  prototype.fillText = function (text, x, y) {
    if (this.canvas.id === 'graph') window.labels.push({text, x, y});
    fillText.call(this, text, x, y);
  };
}

class Flames {
  constructor(page) {
    this.page = page;
  }

  /** The labels in view, in canvas coordinates, once the browser has handled resizing and scrolling. */
  labels() {
    return this.page.evaluate(async () => {
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      return window.labels.filter(({y}) => y > 0 && y < document.querySelector('#graph').clientHeight);
    });
  }

  async texts() {
    return (await this.labels()).map(({text}) => text);
  }

  async find(text) {
    const labels = await this.labels();
    const found = labels.find((label) => label.text === text);
    assert.ok(found, `${text} is not among ${labels.map((label) => label.text).join(', ')}`);
    return found;
  }

  async hover(text) {
    const {x, y} = await this.find(text);
    const canvas = await this.page.locator('#graph').boundingBox();
    // Firefox reports no move to where the pointer is already.
    for (const across of [3, 2]) await this.page.mouse.move(canvas.x + x + across, canvas.y + y);
  }

  async click(text) {
    await this.hover(text);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  /** The colour of a frame's box, just left of its label. */
  async colour(text) {
    return this.page.evaluate(({x, y}) => {
      const context = document.querySelector('#graph').getContext('2d');
      const [red, green, blue] = context.getImageData((x - 2) * devicePixelRatio, y * devicePixelRatio, 1, 1).data;
      return `rgb(${red}, ${green}, ${blue})`;
    }, await this.find(text));
  }

  text(selector) {
    return this.page.locator(selector).textContent();
  }

  rows(selector) {
    return this.page.locator(selector).allTextContents();
  }

  /** The texts of a table's cells, row by row. */
  cells(selector = '#panel') {
    return this.page.locator(`${selector} tbody tr`).evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
  }

  titles(selector) {
    return this.page.locator(selector).evaluateAll((all) => all.map(({title}) => title));
  }

  /** Drags along a timeline of 10 s. */
  async drag(fromSeconds, toSeconds) {
    const {x, y, width} = await this.page.locator('#track').boundingBox();
    await this.page.mouse.move(x + width * fromSeconds / 10, y + 30);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width * toSeconds / 10, y + 30);
    await this.page.mouse.up();
  }

  /** Goes back by one step, or forward, and waits for the page to show it. */
  back(steps = 1) {
    return this.page.evaluate((distance) => new Promise((resolve) => {
      addEventListener('popstate', () => resolve(), {once: true});
      history.go(distance);
    }), -steps);
  }

  /** Clicks the button within `selector` whose text holds `text`. */
  choose(selector, text) {
    return this.page.locator(`${selector} button`, {hasText: text}).first().click();
  }

  /** What the tooltip gives as a frame's total. */
  async total(text) {
    await this.hover(text);
    return this.text('#tooltip .total');
  }

  /** Points at every box that has a label, and gives the texts of the rows of each one's tooltip by their class. */
  async tooltips() {
    return this.page.evaluate((labels) => {
      const canvas = document.querySelector('#graph');
      const {left, top} = canvas.getBoundingClientRect();
      return labels.map(({x, y}) => {
        canvas.dispatchEvent(new MouseEvent('mousemove', {clientX: left + x + 2, clientY: top + y}));
        return Object.fromEntries([...document.querySelector('#tooltip').children]
            .map(({classList, textContent}) => [[...classList].at(-1), textContent]));
      });
    }, await this.labels());
  }

  /** Goes to a state, as a link to the same page would. */
  go(state) {
    return this.page.evaluate((hash) => location.hash === hash.replace(/#$/, '') || new Promise((resolve) => {
      addEventListener('popstate', () => resolve(), {once: true});
      location.replace(hash);
    }), `#${state}`);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }
}

const VIEWPORT = {width: 1200, height: 800};

async function openPage(options) {
  const own = IS_FIREFOX && options?.colorScheme ? await launch(options.colorScheme) : browser;
  if (own !== browser) moreBrowsers.push(own);
  const page = await own.newPage(
      {viewport: VIEWPORT, offline: true, ...options, ...(IS_FIREFOX && {permissions: undefined})});
  page.setDefaultTimeout(15_000);
  await page.addInitScript(recordLabels);
  return page;
}

export function pageText(name, ending = 'html') {
  return readFileSync(join(folder, `${name}.${ending}`), 'utf8');
}

/**
 * A test on a freshly loaded page, given as NAME or NAME#STATE. Any console error, exception or request for something
 * else fails it.
 */
export function pageTest(title, address, body, options) {
  test(title, async () => {
    const page = options ? await openPage(options) : sharedPage ??= await openPage();
    const [name, state] = address.split('#');
    const url = pathToFileURL(join(folder, `${name}.html`)).href;
    const problems = [];
    // A blob is a script that the page has made in its own memory.
    const isOwn = (wanted) => wanted.split(/[?#]/)[0] === url || wanted.startsWith('blob:');
    const watchers = Object.entries({
      console: (message) => message.type() === 'error' && problems.push(message.text()),
      pageerror: (error) => problems.push(error.stack),
      request: (request) => !isOwn(request.url()) && problems.push(`request for ${request.url()}`),
    });
    for (const [event, watcher] of watchers) page.on(event, watcher);
    try {
      await page.setViewportSize(VIEWPORT);
      await page.mouse.move(0, 0);
      // With the query, no two tests have the same URL, so each loads its page anew.
      await page.goto(`${url}?${encodeURIComponent(title)}${state ? `#${state}` : ''}`);
      await body(new Flames(page), page);
    } finally {
      await (options ? page.close() : page.evaluate(() => 'all earlier reports have arrived'));
      for (const [event, watcher] of watchers) page.off(event, watcher);
      assert.deepEqual(problems, []);
    }
  });
}
