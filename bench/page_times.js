// node page_times.js PAGE prints three times in milliseconds: from opening the page to its first draw, and the median
// and the longest from a click on a frame, or the Esc that undoes it, to the draw of the zoom.
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';

const LONGEST_WAIT_MS = 120_000;
const FEWEST_ZOOMS = 10;

// Runs in the page, before the page's own listeners.
function noteInputs() {
  for (const type of ['click', 'keydown']) {
    window.addEventListener(type, () => {
      performance.clearMarks('drawn');
      window.inputAt = performance.now();
    }, {capture: true});
  }
}

// The time that `act` took to be drawn, or null if it left the graph as it was.
async function timeOf(page, act) {
  const look = () => page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const drawn = performance.getEntriesByName('drawn').at(-1);
    return {hash: location.hash, ms: drawn ? drawn.startTime - window.inputAt : null};
  });
  const before = await look();
  await act();
  const after = await look();
  return after.hash === before.hash ? null : after.ms;
}

async function zoomTimes(page) {
  const times = [];
  const box = await page.locator('#graph').boundingBox();
  for (const down of [0.2, 0.4, 0.6, 0.8]) {
    for (const across of [0.1, 0.3, 0.5, 0.7, 0.9]) {
      const zoom = await timeOf(page, () => page.mouse.click(box.x + box.width * across, box.y + box.height * down));
      // Esc has nothing to undo where the click was on no frame, or did not zoom.
      const back = await timeOf(page, () => page.keyboard.press('Escape'));
      times.push(...[zoom, back].filter((ms) => ms !== null));
    }
  }
  if (times.length < FEWEST_ZOOMS) throw new Error(`the page does not zoom: [${times}]`);
  return times.sort((a, b) => a - b);
}

const executablePath = process.env.PATH.split(':').map((each) => join(each, 'chromium')).find(existsSync);
if (!executablePath) throw new Error('chromium is not on PATH: install it, or run scripts/test, which does');
const browser = await chromium.launch({executablePath});
try {
  const page = await browser.newPage({viewport: {width: 1600, height: 1000}});
  page.setDefaultTimeout(LONGEST_WAIT_MS);
  page.on('pageerror', (error) => {
    throw error;
  });
  await page.addInitScript(noteInputs);
  await page.goto(pathToFileURL(process.argv[2]).href);
  const first = await page.waitForFunction(() => performance.getEntriesByName('drawn')[0]?.startTime);
  const firstMs = await first.jsonValue();
  const zooms = await zoomTimes(page);
  console.log([firstMs, zooms[zooms.length >> 1], zooms.at(-1)].map((ms) => ms.toFixed(1)).join(' '));
} finally {
  await browser.close();
}
