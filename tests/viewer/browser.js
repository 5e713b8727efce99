// Opens the pages of write_pages.cpp in Chromium, and sees the canvas as a user does: by its labels and its pixels.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {existsSync, mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, before, test} from 'node:test';
import {pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';

const {WRITE_PAGES, PATH} = process.env;
assert.ok(WRITE_PAGES, 'run these tests with: ctest --test-dir build -L viewer');
const CHROMIUM = PATH.split(':').map((each) => join(each, 'chromium')).find(existsSync);
assert.ok(CHROMIUM, 'chromium is not on PATH: install it, or run scripts/test, which does');

let folder;
let browser;

before(async () => {
  folder = mkdtempSync(join(tmpdir(), 'hotseam-viewer-'));
  execFileSync(WRITE_PAGES, [folder]);
  browser = await chromium.launch({executablePath: CHROMIUM});
});

after(async () => {
  await browser?.close();
  rmSync(folder, {recursive: true, force: true});
});

function recordLabels() {
  const prototype = CanvasRenderingContext2D.prototype;
  const {clearRect, fillText} = prototype;
  prototype.clearRect = function (...area) {
    window.labels = [];
    clearRect.apply(this, area);
  };
  prototype.fillText = function (text, x, y) {
    window.labels.push({text, x, y});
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
      return window.labels.filter(({y}) => y > 0 && y < document.querySelector('canvas').clientHeight);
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
    const canvas = await this.page.locator('canvas').boundingBox();
    await this.page.mouse.move(canvas.x + x + 2, canvas.y + y);
  }

  async click(text) {
    await this.hover(text);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  /** The colour of a frame's box, just left of its label. */
  async colour(text) {
    return this.page.evaluate(({x, y}) => {
      const context = document.querySelector('canvas').getContext('2d');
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

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }
}

/** A test on a fresh page. Any console error, exception or request for something else fails it. */
export function pageTest(title, name, body, options = {}) {
  test(title, async () => {
    const page = await browser.newPage({viewport: {width: 1200, height: 700}, offline: true, ...options});
    const url = pathToFileURL(join(folder, `${name}.html`)).href;
    const problems = [];
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.stack));
    page.on('request', (request) => request.url() !== url && problems.push(`request for ${request.url()}`));
    try {
      await page.addInitScript(recordLabels);
      await page.goto(url);
      await body(new Flames(page), page);
    } finally {
      await page.close();
      assert.deepEqual(problems, []);
    }
  });
}
