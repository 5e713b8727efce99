// The real readers of pprof, speedscope and SVG files. Each gives stacks as collapsed stacks spell them.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {existsSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath, pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';

function program(name, remedy, ...folders) {
  const found = [...folders, ...process.env.PATH.split(':')].map((each) => join(each, name)).find(existsSync);
  assert.ok(found, `${name} is missing: install ${remedy}, or run scripts/test, which does`);
  return found;
}

export function add(sums, key, value) {
  sums[key] = (sums[key] ?? 0) + value;
}

export function pprof(file, ...flags) {
  return execFileSync(program('go', 'golang-1.19-go', '/usr/lib/go-1.19/bin'),
    ['tool', 'pprof', '-symbolize=none', ...flags, file],
    {encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe', env: {...process.env, GOPROXY: 'off'}});
}

/** The types of the values, and by stack those of one type, or of the default one. */
export function pprofStacks(file, type) {
  const [, samples, locations] = pprof(file, '-raw').split(/^(?:Samples:|Locations|Mappings)\n/m);
  const names = new Map();
  let inlined;
  for (const [, id, name] of locations.matchAll(/^ +(?:(\d+): 0x\w+ M=\d+ )?(.*) \S*:\d+ s=0.*$/gm)) {
    if (id) names.set(id, inlined = []);
    inlined.push(name);
  }
  const stacks = {};
  const types = samples.split('\n')[0];
  const column = types.split(' ').findIndex((name) => type ? name.startsWith(`${type}/`) : name.endsWith('[dflt]'));
  for (const [, values, ids] of samples.matchAll(/^ *([\d ]+): ([\d ]+)$/gm)) {
    const value = Number(values.split(/ +/)[column]);
    if (value !== 0) add(stacks, ids.trim().split(' ').flatMap((id) => names.get(id)).reverse().join(';'), value);
  }
  return {types: types.replace('[dflt]', ''), stacks};
}

export function launchChromium() {
  return chromium.launch({executablePath: program('chromium', 'chromium')});
}

/** Loads a file into speedscope as its own command does, and has it export what it understood. */
async function throughSpeedscope(page, file) {
  const app = fileURLToPath(new URL('../../node_modules/speedscope/dist/release/index.html', import.meta.url));
  assert.ok(existsSync(app), 'speedscope is missing: run npm ci, or scripts/test, which does');
  writeFileSync(`${file}.js`, `speedscope.loadFileFromBase64('a.speedscope.json', '${readFileSync(file, 'base64')}')`);
  await page.goto('about:blank');
  await page.goto(`${pathToFileURL(app)}#localProfilePath=${encodeURIComponent(`${file}.js`)}`);
  const button = page.getByText(/^\W*Export$/);
  const [download] = await Promise.all([page.waitForEvent('download'), button.dispatchEvent('click')]);
  return JSON.parse(readFileSync(await download.path(), 'utf8'));
}

export async function readSpeedscope(page, file) {
  const {name, shared: {frames}, profiles} = await throughSpeedscope(page, file);
  const stacks = {};
  const threads = profiles.map((profile) => {
    const open = [];
    const leaves = [];
    let last = 0;
    for (const {type, frame, at} of profile.events) {
      if (at > last) {
        add(stacks, open.join(';'), at - last);
        leaves.push(open.at(-1));
      }
      last = at;
      if (type === 'O') open.push(frames[frame].name);
      else open.pop();
    }
    return {name: profile.name, unit: profile.unit, total: profile.endValue, leaves};
  });
  return {name, frames, threads, stacks};
}

/** What Chromium draws. It fails on XML that is not well formed, and on any script. */
export async function readSvg(page, file) {
  await page.goto(pathToFileURL(file).href);
  const svg = await page.evaluate(() => ({
    problems: [...document.querySelectorAll('parsererror, script')].map((each) => each.textContent),
    header: [...document.querySelectorAll('svg > text')].map((each) => each.textContent),
    boxes: [...document.querySelectorAll('g')].map((group) => {
      const rect = group.querySelector('rect');
      const {x, y, width} = rect.getBBox();
      const [name, figures] = group.querySelector('title').textContent.split('\n');
      const text = group.querySelector('text');
      const overflows = text !== null && text.getBBox().x + text.getBBox().width > x + width;
      return {name, figures, x, y, width, fill: rect.getAttribute('fill'), label: text?.textContent, overflows};
    }),
  }));
  assert.deepEqual(svg.problems, []);
  assert.deepEqual(svg.boxes.filter(({overflows}) => overflows), []);
  return {...svg, box: (name) => svg.boxes.find((box) => box.name === name) ?? assert.fail(`no box is ${name}`)};
}
