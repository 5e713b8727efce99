// A JVM of an ordinary user that forbids itself to start programs.
import assert from 'node:assert/strict';
import {once} from 'node:events';
import {chmodSync, copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {basename, join} from 'node:path';
import {after, afterEach, before, beforeEach, test} from 'node:test';
import {
  AGENT, childrenOf, compileService, endAll, filesIn, HOTSEAM, JAR, spoolIn, start, startCollector, startGateway,
  totalOfRecordings, totalsOf, until,
} from './rig.js';

if (!process.env.HOTSEAM_OTLP_RECEIVER) {
  console.log('skipped: HOTSEAM_OTLP_RECEIVER does not name the receiver; scripts/test builds it');
  process.exit(77);
}

const IS_ROOT = process.getuid() === 0;
const AS_USER = IS_ROOT ? ['setpriv', '--reuid=61235', '--regid=61235', '--clear-groups'] : [];
const top = mkdtempSync(join(tmpdir(), 'hotseam-sandbox-'));
const VARIABLES = {HOTSEAM_CACHE: join(top, 'cache')};
let folder;

before(() => {
  chmodSync(top, 0o777);
  compileService(top);
  for (const file of [AGENT, HOTSEAM, JAR, process.env.FORBID_PROGRAMS]) copyFileSync(file, join(top, basename(file)));
});
beforeEach(() => chmodSync(folder = mkdtempSync(join(top, 'run-')), 0o777));
afterEach(endAll);
after(() => rmSync(top, {recursive: true}));

function service(options, forbidden = 'vfork', asUser = AS_USER) {
  return start([...asUser, `${process.env.JAVA_HOME}/bin/java`, '-XX:-UsePerfData', '-Xmx64m',
    `-agentpath:${top}/libhotseam.so=interval=1ms,${options}`, `-agentpath:${top}/libforbid_programs.so=${forbidden}`,
    '-cp', `${top}/hotseam.jar:${top}`, 'Service'], folder, VARIABLES);
}

async function hotseam(...words) {
  const run = start([...AS_USER, join(top, 'hotseam'), ...words], folder, VARIABLES);
  assert.equal(await run.ended, 0, run.said);
}

async function stop(run) {
  run.child.stdin.end();
  assert.equal(await run.ended, 0, run.said);
}

function textOf(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    assert.match(error.code, /ENOENT|ESRCH/);
    return '';
  }
}

const isSpawner = (pid) => textOf(`/proc/${pid}/cmdline`).includes('\0spawner\0');
const spawnersOf = (run) => childrenOf(run.child.pid).filter(isSpawner);
const outputs = () => filesIn(folder, '.txt');

for (const forbidden of ['vfork', 'exec']) {
  test(`without ${forbidden}, each period is converted and sent, also after SIGTERM to all`, async () => {
    const collector = await startCollector();
    const gateway = await startGateway(collector);
    const run = service(`loop=300ms,file=a-%n.txt,push=${gateway.url}`, forbidden);
    await until('two periods', () => collector.requests.length >= 2 || run.said.includes('cannot'));
    const [spawner] = spawnersOf(run);
    for (const pid of [spawner, run.child.pid]) process.kill(pid, 'SIGTERM');
    assert.equal(await run.ended, 143);
    await until('the end of the spawner', () => !isSpawner(spawner));
    await until('empty spool', () => filesIn(spoolIn(folder), '.gz').length === 0 &&
      collector.requests.length === gateway.passed);
    assert.equal(outputs().length, filesIn(folder, '.hsr').length);
    assert.match(run.said, /wrote .*a-0\.txt/);
    assert.equal(totalsOf(collector.requests)['samples/count'], totalOfRecordings(folder));
  });
}

test('a sender that waits holds open none of the streams of a JVM that is killed', async () => {
  const gateway = await startGateway(await startCollector());
  let isOpen = false;
  gateway.answer = (response) => {
    once(response, 'close').then(() => isOpen = false);
    return isOpen = true;
  };
  const run = service(`loop=300ms,file=a-%n.hsr,push=${gateway.url}`);
  await until('request', () => isOpen);
  run.child.kill('SIGKILL');
  await run.ended;
  assert.ok(isOpen);
});

test('stop ends the spawner, and for a later run dump and stop convert by themselves', async () => {
  const run = service('loop=300ms,file=a-%n.txt');
  const pid = String(run.child.pid);
  await until('an output', () => outputs().length > 0);
  assert.equal(spawnersOf(run).length, 1);
  await hotseam('stop', pid);
  await until('no child', () => childrenOf(run.child.pid).length === 0);

  await hotseam('start', '-i', '1ms', '--collapsed', '-f', 'b.txt', pid);
  await until('samples', () => textOf(join(folder, 'b.hsr')).includes('price'));
  await hotseam('dump', '-f', 'so-far.html', pid);
  assert.match(textOf(join(folder, 'so-far.html')), /^<!DOCTYPE html>/);
  assert.ok(!existsSync(join(folder, 'b.txt')));
  await hotseam('stop', pid);
  assert.match(textOf(join(folder, 'b.txt')), /JavaCalls::call_helper;.*Service.price.* \d+$/m);
  await stop(run);
  assert.match(run.said, /a seccomp filter may forbid/);
});

test('root gets no spawner', {skip: !IS_ROOT}, async () => {
  const run = service('loop=300ms,file=a-%n.txt', 'exec', []);
  await until('the warning', () => run.said.includes('cannot run the hotseam command'));
  assert.deepEqual([spawnersOf(run), outputs()], [[], []]);
  await stop(run);
});
