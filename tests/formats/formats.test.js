// The files of write_formats.cpp and of a real run, as other tools read them. jtreg/formats/ has the same for JFR.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, before, test} from 'node:test';
import {fileURLToPath} from 'node:url';
import {add, launchChromium, pprof, pprofStacks, readSpeedscope, readSvg} from './readers.js';

const {WRITE_FORMATS, HOTSEAM, JAVA} = process.env;
assert.ok(WRITE_FORMATS, 'run these tests with: ctest --test-dir build -R formats');

const MS = 1e6;
const MAIN = 'start_thread;call_stub;com/acme/Shop.main';
const SHOP = {
  [`${MAIN};com/acme/Shop.price;java/util/HashMap.get`]: 400 * MS,
  [`${MAIN};com/acme/Shop.price`]: 100 * MS,
  [`${MAIN};com/acme/Zip.pack;Java_Zip_pack;mix`]: 250 * MS,
  'start_thread;G1RemSet::scan_heap_roots;Queue<Task>::pop': 200 * MS,
  '[broken: no unwind rule];libz.so.1+0x1a2b': 50 * MS,
};
const ODD = {
  'pkg/Größe.计算😀': 10 * MS,
  [`pkg/Größe.${'x'.repeat(10000)}`]: 20 * MS,
  'pkg/Größe.</title><script>alert("&amp")</script>\\x01\uffff': 40 * MS,
};

const folder = mkdtempSync(join(tmpdir(), 'hotseam-formats-'));
const path = (name) => join(folder, name);
const real = {};  // nanoseconds by stack
let browser;
let page;

before(async () => {
  execFileSync(WRITE_FORMATS, [folder, '.pb.gz', '.speedscope.json', '.svg']);
  const hotseam = (...words) => execFileSync(HOTSEAM, words, {cwd: folder, stdio: 'pipe'});
  // With no compiler, since pprof may have a compile task a few frames from where collapsed stacks have it.
  hotseam('run', '-i', '1ms', '-f', 'real.pb.gz', '--', JAVA, '-Xint', '-Xshare:off', '-version');
  hotseam('convert', 'real.hsr', '-f', 'real.speedscope.json');
  hotseam('convert', 'real.hsr', '-f', 'real.svg');
  hotseam('convert', 'real.hsr', '--total', '-f', 'real.collapsed');
  for (const [, stack, value] of readFileSync(path('real.collapsed'), 'utf8').matchAll(/^(.*) (\d+)$/gm)) {
    add(real, stack, Number(value));
  }
  assert.ok(Object.keys(real).length >= 3, `the real run has only ${JSON.stringify(real)}`);
  browser = await launchChromium();
  page = await browser.newPage({viewport: {width: 800, height: 120}, offline: true});
});

after(async () => {
  await browser?.close();
  rmSync(folder, {recursive: true, force: true});
});

const speedscope = (name) => readSpeedscope(page, path(`${name}.speedscope.json`));
const sum = (values) => values.reduce((total, value) => total + value, 0);

function assertHas(text, ...parts) {
  const plain = text.replace(/\s+/g, ' ');
  for (const part of parts) assert.ok(plain.includes(part), `${part} is not in:\n${text}`);
}

function convertReleased(name, ...flags) {
  const recording = fileURLToPath(new URL('../recording/released-version2.hsr', import.meta.url));
  execFileSync(HOTSEAM, ['convert', recording, '-f', path(name), ...flags], {stdio: 'pipe'});
  return path(name);
}

test('pprof has kernel frames, but no address of theirs', () => {
  const raw = pprof(convertReleased('kernel.pb.gz', '-e', 'cpu'), '-raw');
  assertHas(raw, 'handle_mm_fault', '[kernel]');
  assert.doesNotMatch(raw, /0xffff[0-9a-f]{12}/);
});

test('a window of a sleeping thread holds its length', () => {
  const flags = ['-e', 'wall', '--thread', 'sleeper', '--from', '630ms', '--to', '930ms'];
  assert.equal(sum(Object.values(pprofStacks(convertReleased('nap.pb.gz', ...flags)).stacks)), 300 * MS);
  const {profiles} = JSON.parse(readFileSync(convertReleased('nap.speedscope.json', ...flags), 'utf8'));
  assert.deepEqual(profiles.map((profile) => sum(profile.weights)), [300 * MS]);
  assertHas(readFileSync(convertReleased('nap.svg', ...flags), 'utf8'), 'all 3 samples');
});

test('pprof has every stack with its time', () => {
  assert.deepEqual(pprofStacks(path('shop.pb.gz')), {types: 'samples/count cpu/nanoseconds', stacks: SHOP});
  assert.deepEqual(pprofStacks(path('odd.pb.gz')).stacks, ODD);
  assert.deepEqual(pprofStacks(path('empty.pb.gz')).stacks, {});
  assert.deepEqual(pprofStacks(path('real.pb.gz')).stacks, real);
  assertHas(pprof(path('deep.pb.gz'), '-top'), 'of 9s total', '9s 100% Deep.down');
});

test('pprof has lines, inlining, addresses, mappings, threads and caveats', () => {
  assertHas(pprof(path('shop.pb.gz'), '-raw'),
    'PeriodType: cpu nanoseconds Period: 10000000 Time: 2023-11-1', 'Duration: 2.5s', 'Caveat: the ring was full',
    '0x7020 M=3 mix /src/mix.h:7 s=0(mix(int)) Java_Zip_pack /src/zip.cpp:34',
    '3: 0x7000/0x9000/0x0 /opt/libzip.so 01ab [FN][FL][LN][IN]',
    '20 200000000:', 'thread_id:[101] thread_name:[GC Thread#0]');
  assertHas(pprof(path('shop.pb.gz'), '-top', '-lines'), 'java/util/HashMap.get java/util/HashMap.java:556 (inline)',
    'com/acme/Shop.price com/acme/Shop.java:33');
  assertHas(pprof(path('real.pb.gz'), '-raw'), 'libjvm.so');
});

test('pprof follows the naming options and filters, and keeps a compile task', () => {
  assert.deepEqual(pprofStacks(path('named.pb.gz')).stacks, {
    '[main tid=100];start_thread;call_stub;Shop.main;Shop.price;HashMap.get': 400 * MS,
    '[main tid=100];start_thread;call_stub;Shop.main;Shop.price': 100 * MS,
    '[GC Thread#0 tid=101];[broken: no unwind rule];libz.so.1+0x1a2b': 50 * MS,
  });
  assert.deepEqual(pprofStacks(path('jvm.pb.gz')).stacks, {
    'CompileBroker::invoke_compiler_on_method;inner;[compiling Shop.price];Compile::Compile': 20 * MS,
    '[truncated];Shop.load': 10 * MS,
  });
});

test('pprof has types of its own for each event, and labels in place of leaves', () => {
  const [fill, load] = ['com/acme/Shop.fill', 'com/acme/Shop.load'];
  for (const [name, types, stacks] of [
    ['wall', 'wall_samples/count wall/nanoseconds', {[fill]: 50 * MS, [load]: 150 * MS}],
    ['alloc', 'alloc_samples/count alloc_space/bytes', {[fill]: 1 << 20, [load]: 3 << 20}],
    ['live', 'inuse_samples/count inuse_space/bytes', {[fill]: 1 << 19}],
    ['lock', 'lock_samples/count delay/nanoseconds', {[fill]: 25000}],
    ['nativemem', 'native_alloc_samples/count native_alloc_space/bytes', {[load]: 100}],
    ['perf', 'page_faults_samples/count page_faults/count', {[load]: 2000}],
    ['deopt', 'deoptimizations/count', {'Shop.load;Shop.price': 2}],
    ['fractions', 'samples/e-2', {first: 125, second: 250}],
  ]) assert.deepEqual(pprofStacks(path(`${name}.pb.gz`)), {types, stacks});
  assertHas(pprof(path('alloc.pb.gz'), '-raw'), 'Period: 524288', '2 1048576:', 'class:[java/lang/String]');
  assertHas(pprof(path('wall.pb.gz'), '-raw'), '3 150000000:', 'state:[sleeping]');
  assertHas(pprof(path('spans.pb.gz'), '-raw'), 'span_samples/count span_wall/nanoseconds', '190 380000000:',
      'tenant:[zenith]');
});

test('pprof holds every event unless one is picked', () => {
  for (const [name, type] of Object.entries({wall: 'wall', alloc: 'alloc_space', live: 'inuse_space', lock: 'delay',
    nativemem: 'native_alloc_space', perf: 'page_faults'})) {
    assert.deepEqual(pprofStacks(path('events.pb.gz'), type).stacks, pprofStacks(path(`${name}.pb.gz`)).stacks);
  }
  assertHas(pprof(path('events.pb.gz'), '-top'), 'Type: delay');
  assert.equal(pprofStacks(path('real.pb.gz')).types, 'samples/count cpu/nanoseconds deoptimizations/count');
});

test('speedscope has a profile for each thread in order of time, with files and lines', async () => {
  const {stacks, threads, frames} = await speedscope('shop');
  assert.deepEqual(stacks, SHOP);
  assert.deepEqual(threads, [
    {name: 'main tid=100', unit: 'nanoseconds', total: 750 * MS,
      leaves: ['mix', 'com/acme/Shop.price', 'java/util/HashMap.get']},
    {name: 'GC Thread#0 tid=101', unit: 'nanoseconds', total: 250 * MS,
      leaves: ['libz.so.1+0x1a2b', 'Queue<Task>::pop']}]);
  assert.deepEqual(frames.filter(({name}) => /price|mix/.test(name)), [
    {name: 'mix', file: '/src/mix.h', line: 7}, {name: 'com/acme/Shop.price', file: 'com/acme/Shop.java', line: 31}]);

  const named = await speedscope('named');
  assert.deepEqual(named.threads.map(({leaves}) => leaves),
    [['Shop.price (Shop.java:33)', 'HashMap.get (HashMap.java:556)'], ['libz.so.1+0x1a2b']]);
});

test('speedscope reads odd names, bytes, fractions, nothing and a real run', async () => {
  const odd = await speedscope('odd');
  assert.deepEqual([odd.name, odd.threads[0].name, odd.stacks], ['<i>title</i>', '<b>"th\\read"\\x0a tid=100', ODD]);
  assert.deepEqual((await speedscope('live')).threads,
    [{name: 'main tid=100', unit: 'bytes', total: 1 << 19, leaves: ['java/lang/String']}]);
  assert.deepEqual((await speedscope('fractions')).stacks, {first: 1.25, second: 2.5});
  assert.deepEqual((await speedscope('empty')).threads,
    [{name: 'no samples', unit: 'nanoseconds', total: 0, leaves: []}]);
  assert.deepEqual((await speedscope('real')).stacks, real);
});

test('the SVG has true widths, the page\'s colours, a legend and the caveats', async () => {
  const svg = await readSvg(page, path('shop.svg'));
  const [all, price, get] = ['all', 'com/acme/Shop.price', 'java/util/HashMap.get'].map(svg.box);
  assert.equal(all.figures, '100 samples (100.0%)');
  assert.equal(price.figures, '50 samples (50.0%), self 10 samples (10.0%)');
  assert.deepEqual([price.width / all.width, get.width / all.width, get.x], [0.5, 0.4, price.x]);
  assert.ok(get.y < price.y && price.y < all.y);
  assert.equal(svg.box('[broken: no unwind rule]').figures, '5 samples (5.0%)');
  assertHas(svg.header.join(' '), 'CPU profile', 'Caveat: the ring was full', 'JDK and runtime', 'incomplete stack');

  const css = readFileSync(new URL('../../viewer/viewer.css', import.meta.url), 'utf8');
  for (const [colour, names] of Object.entries({
    application: ['com/acme/Shop.main', price.name], jdk: [get.name], native: ['Java_Zip_pack', 'mix'],
    jvm: ['G1RemSet::scan_heap_roots', 'Queue<Task>::pop', 'call_stub'], marker: ['[broken: no unwind rule]'],
  })) {
    for (const name of names) assert.equal(svg.box(name).fill, new RegExp(`--${colour}: (#\\w+)`).exec(css)[1], name);
  }
});

test('the SVG turns over for inverted, and begins at the leaves for reverse', async () => {
  const inverted = await readSvg(page, path('inverted.svg'));
  assert.ok(inverted.box('all').y < inverted.box('start_thread').y);
  const reversed = await readSvg(page, path('reversed.svg'));
  assert.equal(reversed.box('mix').y - reversed.box('all').y, 16);
});

test('the SVG keeps the method in a label, and fills the place of narrow frames', async () => {
  const {boxes, box} = await readSvg(page, path('narrow.svg'));
  assert.deepEqual(boxes.map(({label}) => label), ['all', 'Wide.main', 'gc::Queue::pop', 'sum', undefined]);
  const rest = box('200 frames too narrow to draw');
  assert.deepEqual([rest.figures, rest.y, rest.x, rest.width], ['1,000 samples (10.0%)', boxes[2].y, 482, 118]);
});

test('the SVG keeps odd names as text, and has the totals of bytes, fractions, nothing and a real run', async () => {
  const odd = await readSvg(page, path('odd.svg'));
  assert.equal(odd.header[0], '<i>title</i>');
  assert.deepEqual(odd.boxes.slice(1).map(({name}) => name).sort(),
    Object.keys(ODD).map((name) => name.replace('\uffff', '\ufffd')).sort());
  assert.equal((await readSvg(page, path('alloc.svg'))).box('byte[]').figures, '3.0 MiB (75.0%), self 3.0 MiB (75.0%)');
  assert.equal((await readSvg(page, path('fractions.svg'))).box('all').figures, '3.75 samples (100.0%)');
  assertHas((await readSvg(page, path('empty.svg'))).header.join(' '), 'There are no samples');
  assert.equal((await readSvg(page, path('real.svg'))).box('all').figures,
    `${(sum(Object.values(real)) / MS).toLocaleString('en-US')} samples (100.0%)`);
});
