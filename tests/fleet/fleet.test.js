// push= and hotseam push, against the OpenTelemetry Collector's own receiver.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {
  copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync,
} from 'node:fs';
import {hostname, tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, afterEach, before, beforeEach, test} from 'node:test';
import {gunzipSync} from 'node:zlib';
import {
  AGENT, childrenOf, compileService, endAll, filesIn, HOTSEAM, spoolIn, start, startCollector, startGateway,
  startService, sum, totalOfRecordings, totalsOf, until,
} from './rig.js';

if (!process.env.HOTSEAM_OTLP_RECEIVER) {
  console.log('skipped: HOTSEAM_OTLP_RECEIVER does not name the receiver; scripts/test builds it');
  process.exit(77);
}

const TOKEN = 's3cr3t-t0ken';
const HEADERS = {OTEL_EXPORTER_OTLP_HEADERS: `Authorization=Bearer%20${TOKEN}, X-Scope-OrgID = shop`};
const ON_NFS = {LD_PRELOAD: process.env.MOCK_FILE_SERVER, FILE_SERVER: 'nfs'};
const WITHOUT_LOCKS = {...ON_NFS, FILE_SERVER: 'lockless'};
const SQUASHED = {...ON_NFS, FILE_SERVER: 'squashing'};
const ON_SMB = {...ON_NFS, FILE_SERVER: 'smb'};
const top = mkdtempSync(join(tmpdir(), 'hotseam-fleet-'));
let folder;
let collector;
let gateway;

before(() => compileService(top));
beforeEach(async () => {
  folder = mkdtempSync(join(top, 'run-'));
  collector = await startCollector();
  gateway = await startGateway(collector);
});
afterEach(endAll);
after(() => rmSync(top, {recursive: true}));

const service = (options, variables) => startService(top, folder, `push=${gateway.url},${options}`, variables);
const periods = () => filesIn(folder, '.hsr').length;
const waiting = () => filesIn(spoolIn(folder), '.otlp.gz');
const count = (text, part) => text.split(part).length - 1;
const refuse = (status, headers, body) => (response) => Boolean(response.writeHead(status, headers).end(body));

async function hotseam(words, status, variables) {
  const run = start([HOTSEAM, ...words], folder, variables);
  assert.equal(await run.ended, status, run.said);
  return run.said;
}

async function morePeriods(more) {
  const wanted = periods() + more;
  await until(`${more} more periods`, () => periods() >= wanted);
}

// A sender may outlive its JVM.
async function received() {
  await until('empty spool', () => waiting().length === 0 && collector.requests.length === gateway.passed);
  return totalsOf(collector.requests);
}

async function killedPeriod(variables) {
  const killed = service('interval=1ms,loop=1h,file=a-%n.hsr', variables);
  await until('samples', () => periods() > 0 && statSync(join(folder, 'a-0.hsr')).size > 4000);
  killed.child.kill('SIGKILL');
  await killed.ended;
  return () => collector.requests.some(({resource}) => resource['process.pid'] === killed.child.pid);
}

// A command runs for milliseconds, so this looks for it without a pause.
function signalsCommand(jvm, word) {
  for (const end = Date.now() + 400; Date.now() < end;) {
    try {
      const pid = childrenOf(jvm).find((child) => readFileSync(`/proc/${child}/cmdline`, 'utf8').includes(word));
      if (pid) return ['SIGTERM', 'SIGINT', 'SIGHUP'].every((signal) => process.kill(pid, signal));
    } catch (error) {
      assert.match(error.code, /ENOENT|ESRCH/);
    }
  }
  return false;
}

function oneStack() {
  writeFileSync(join(folder, 'a.collapsed'), 'main;work 7\n');
  return 'a.collapsed';
}

test('every event of every period arrives, with its labels, ids, lines and build-ids', async () => {
  const run = service('event=cpu,interval=1ms,wall=10ms,alloc=64k,live,lock=0,nativemem=4k,loop=700ms,file=a-%n.hsr', {
    ...HEADERS, OTEL_SERVICE_NAME: 'shop', OTEL_RESOURCE_ATTRIBUTES: 'service.name=other, region=eu%2Cwest,"=größe'});
  await morePeriods(4);
  await run.stop();
  const totals = await received();
  for (const [type, ...flags] of [
    ['samples/count', '-e', 'cpu'], ['wall/nanoseconds', '-e', 'wall', '--total'],
    ['alloc_space/bytes', '-e', 'alloc', '--total'], ['inuse_space/bytes', '-e', 'alloc', '--live', '--total'],
    ['delay/nanoseconds', '-e', 'lock', '--total'], ['holder_delay/nanoseconds', '-e', 'lock', '--blame', '--total'],
    ['native_alloc_space/bytes', '-e', 'nativemem', '--total'], ['span_wall/nanoseconds', '-e', 'spans', '--total'],
    ['deoptimizations/count', '-e', 'deopt'],
  ]) {
    assert.equal(totals[type] ?? 0, totalOfRecordings(folder, ...flags), type);
    assert.ok(totals[type] > 0 || /^(inuse|deopt)/.test(type), `no ${type}`);
  }
  assert.equal(collector.requests.length, periods());

  const [{resource, profiles: [cpu]}] = collector.requests;
  assert.deepEqual([resource['service.name'], resource.region, resource['"'], resource['host.name'],
    resource['process.pid']], ['shop', 'eu,west', 'größe', hostname(), run.child.pid]);
  assert.deepEqual([cpu.type, cpu.periodType, cpu.period], ['samples/count', 'cpu/nanoseconds', 1e6]);
  assert.ok(Math.abs(Number(cpu.time) / 1e6 - Date.now()) < 600_000, cpu.time);
  const [next] = collector.requests[1].profiles;
  assert.ok(Math.abs(Number(next.time) - Number(cpu.time) - cpu.duration) < 1e7, `${cpu.duration}`);
  assert.deepEqual([gateway.seen[0].path, gateway.seen[0].headers.authorization,
    gateway.seen[0].headers['x-scope-orgid']], ['/v1development/profiles', `Bearer ${TOKEN}`, 'shop']);

  const samples = collector.requests.flatMap(({profiles}) => profiles[0].samples);
  const priced = samples.find(({frames}) => frames.includes('Service.price|Service.java:33|jvm|'));
  assert.match(priced.link, /^4bf92f3577b34da6a3ce929d0e0e47360{12}[0-9a-f]{4}$/);
  const {tenant, 'thread.id': tid, ...labels} = priced.labels;
  assert.deepEqual([labels, typeof tid], [{'span': 'checkout', 'thread.name': `worker-${tenant}`}, 'number']);
  const notes = execFileSync('readelf', ['-n', `${process.env.JAVA_HOME}/lib/server/libjvm.so`], {encoding: 'utf8'});
  const [, buildId] = /ID: (\w+)/.exec(notes);
  const inJvm = new RegExp(`^JavaCalls::call_helper\\|.*javaCalls.cpp:[1-9]\\d+\\|native\\|${buildId}$`);
  assert.ok(priced.frames.some((frame) => inJvm.test(frame)), priced.frames.join('\n'));
});

test('a receiver that is busy or down loses no period, also over a restart, and no file has the token', async () => {
  gateway.answer = refuse(429, {'Retry-After': '2'}, `slow down, ${TOKEN}`);
  const first = service('loop=300ms,file=a-%n.hsr,xlog=all=trace:a.log', HEADERS);
  await until('second try', () => gateway.seen.length >= 2);
  assert.ok(gateway.seen[1].at - gateway.seen[0].at >= 1990, 'Retry-After was not obeyed');
  gateway.goDown();
  await first.stop();
  assert.equal(count(first.said, 'status 429 (slow down, ***)'), 1, first.said);
  assert.match(first.said, /has not taken every period yet.*hotseam spool --send/);
  assert.equal(statSync(spoolIn(folder)).mode & 0o777, 0o700);
  assert.ok(waiting().length >= 4);
  const texts = [first.said, ...waiting().map((name) => gunzipSync(readFileSync(join(spoolIn(folder), name)))),
    ...['a.log', ...filesIn(folder, '.hsr')].map((name) => readFileSync(join(folder, name)))];
  assert.deepEqual(texts.filter((text) => text.includes(TOKEN)), []);

  const second = service('loop=300ms,file=a-%n.hsr', HEADERS);
  await until('warning', () => second.said.includes('cannot send to'));
  const statuses = [503];
  gateway.answer = (response) => statuses.length > 0 && refuse(statuses.pop())(response);
  await gateway.comeBack();
  await until('recovery', () => second.said.includes('answers again'));
  await second.stop();
  assert.equal((await received())['samples/count'], totalOfRecordings(folder));
  assert.equal(count(second.said, 'cannot send to'), 1, second.said);
  const times = collector.requests.map(({profiles}) => profiles[0].time);
  assert.deepEqual(times, [...new Set(times)].sort());
});

test('the next run sends the last period of a killed or crashed JVM, once, and none of a live one', async () => {
  const isWritten = (name) => statSync(join(folder, name), {throwIfNoEntry: false})?.size > 4000;
  const notes = () => filesIn(spoolIn(folder), '.unsent').length;
  const live = service('interval=1ms,loop=1h,file=live.hsr');
  const cases = [['loop=1h,file=a-%n.hsr', 'a-0.hsr', 'SIGKILL'], ['file=b.hsr', 'b.hsr', 'SIGKILL'],
    ['file=c.hsr', 'c.hsr', 'SIGILL'], ['file=d.hsr', 'd.hsr', 'SIGKILL', ON_NFS]];
  for (const [options, name, signal, variables] of cases) {
    const killed = service(`interval=1ms,${options}`, variables);
    await until('samples', () => isWritten(name) && isWritten('live.0.hsr'));
    killed.child.kill(signal);
    await killed.ended;
    assert.equal(filesIn(folder, `hs_err_pid${killed.child.pid}.log`).length, signal === 'SIGILL' ? 1 : 0);
    const earlier = collector.requests.length;
    const next = service(`interval=1ms,${options}`, variables);
    await until('the period', () => collector.requests.length > earlier);
    assert.equal(collector.requests[earlier].resource['process.pid'], killed.child.pid);
    await next.stop();
    await received();
    assert.deepEqual([collector.requests.length, notes()], [earlier + 2, 1]);
  }
  await live.stop();
  assert.equal((await received())['samples/count'], totalOfRecordings(folder));
  assert.equal(notes(), 0);
});

test('a period that a kill would leave unsent is warned of, once', async () => {
  await service('file=a.hsr').stop();
  const spool = spoolIn(folder);
  rmSync(spool, {recursive: true});
  writeFileSync(spool, '');
  const run = service('file=b.hsr');
  const warning = /the next run will not send '[^']*b.hsr': '[^']*' is not a folder/g;
  await until('the warning', () => run.said.match(warning));
  await run.stop();
  assert.equal(run.said.match(warning).length, 1);
});

test('two hosts that share a spool send each request once, in order', async () => {
  gateway.goDown();
  const run = service('loop=200ms,file=a-%n.hsr', ON_NFS);
  await morePeriods(8);
  await run.stop();
  await gateway.comeBack();
  const send = () => hotseam(['spool', '--send', gateway.url, spoolIn(folder)], 0, ON_NFS);
  await Promise.all([send(), send()]);
  assert.equal((await received())['samples/count'], totalOfRecordings(folder));
  const times = collector.requests.map(({profiles}) => profiles[0].time);
  assert.deepEqual(times, [...new Set(times)].sort());
});

test('without locks every period is sent, and what needs them says so', async () => {
  const run = service('loop=300ms,file=a-%n.hsr', WITHOUT_LOCKS);
  await morePeriods(3);
  assert.match(await hotseam(['attach', '-d', '1', '-f', '-', String(run.child.pid)], 1, WITHOUT_LOCKS),
    /cannot lock a file in the JVM's \/tmp: No locks available; run hotseam as the JVM's user/);
  await run.stop();
  assert.equal((await received())['samples/count'], totalOfRecordings(folder));
  assert.equal(count(run.said, 'cannot keep a locked file'), 1, run.said);
});

test('where a file server gives the files another owner, periods are still sent and bounded', async () => {
  const wasSent = await killedPeriod(SQUASHED);
  const next = service('interval=1ms,loop=300ms,file=a-%n.hsr', SQUASHED);
  await until('the period', wasSent);
  await next.stop();
  assert.equal((await received())['samples/count'], totalOfRecordings(folder));
  await service('interval=1ms,loop=1h,maxsize=1k,file=a-%n.hsr', SQUASHED).stop();
  await received();
  assert.deepEqual([periods(), readdirSync(folder).length, readdirSync(spoolIn(folder))], [1, 2, []]);
});

test('where a deleted file has no status, the periods leave no descriptors open', async () => {
  const run = service('loop=200ms,file=a-%n.hsr', ON_SMB);
  await until('six periods', () => collector.requests.length >= 6);
  const open = execFileSync('sh', ['-c', `ls -l /proc/${run.child.pid}/fd || true`], {encoding: 'utf8', stdio: 'pipe'});
  await run.stop();
  assert.match(open, /\.hsr/);
  assert.ok(count(open, '.unsent (deleted)') <= 1, open);
});

test('a period that could not be spooled is tried once more, and only eight wait for that', async () => {
  const failing = join(folder, 'failing');
  copyFileSync(AGENT, join(folder, 'libhotseam.so'));
  writeFileSync(join(folder, 'hotseam'),
    `#!/bin/sh\ncase "$*" in *--add=*) [ ! -e ${failing} ] || exit 1;; esac\nexec ${HOTSEAM} "$@"\n`, {mode: 0o755});
  writeFileSync(failing, '');
  const run = startService(top, folder, `push=${gateway.url},interval=1ms,loop=200ms,file=a-%n.hsr`, {}, [],
    join(folder, 'libhotseam.so'));
  await until('a period that is given up', () => run.said.includes('. Send the period with'));
  rmSync(failing);
  await until('the eight and a later one', () => collector.requests.length >= 9);
  await until('no old note', () => filesIn(spoolIn(folder), '.unsent').length <= 3);
  await run.stop();
  assert.equal(count(run.said, 'tries once more'), 8, run.said);
  for (const [, path] of run.said.matchAll(/\. Send the period with: .* (\S+)$/gm)) rmSync(path);
  assert.equal((await received())['samples/count'], totalOfRecordings(folder));
});

test('a quiet loop does not repeat a warning in each period, and each output has it', async () => {
  const warning = 'DebugNonSafepoints is off';
  const run = startService(top, folder, 'loop=200ms,quiet,file=a-%n.txt', {},
    ['-XX:+UnlockDiagnosticVMOptions', '-XX:-DebugNonSafepoints']);
  await until('the first output', () => filesIn(folder, '.txt').length >= 2);
  const atFirst = count(run.said, warning);
  await until('more outputs', () => filesIn(folder, '.txt').length >= 6);
  assert.ok(atFirst > 0 && count(run.said, warning) === atFirst, run.said);
  await run.stop();
  for (const name of filesIn(folder, '.txt')) assert.ok(readFileSync(join(folder, name)).includes(warning), name);
});

test('a receiver that takes 11 s gets each request once', async () => {
  gateway.answer = (response) => Boolean(setTimeout(() => response.end(), 11_000));
  await hotseam(['push', '--retry=0', gateway.url, oneStack()], 0);
  assert.equal(gateway.seen.length, 1);
  assert.match(await hotseam(['push', '--retry=0', gateway.url, oneStack()], 1, {OTEL_EXPORTER_OTLP_TIMEOUT: '50'}),
    /timed out/);
});

test('the signals that stop a service do not cost the period that is being converted or spooled', async () => {
  const run = service('interval=1ms,loop=300ms,file=a-%n.txt');
  for (const word of ['\0convert\0', '\0--add=']) await until(word, () => signalsCommand(run.child.pid, word));
  await run.stop();
  assert.equal(filesIn(folder, '.txt').length, periods(), run.said);
  assert.equal((await received())['samples/count'], totalOfRecordings(folder), run.said);
});

test('a receiver that never answers holds up neither the periods nor the exit', async () => {
  let isOpen = false;
  gateway.answer = (response) => {
    response.on('close', () => isOpen = false);
    return isOpen = true;
  };
  const run = service('loop=300ms,file=a-%n.hsr', HEADERS);
  await until('request', () => isOpen);
  await morePeriods(3);
  const children = readdirSync(`/proc/${run.child.pid}/task`).flatMap((tid) => {
    const path = `/proc/${run.child.pid}/task/${tid}`;
    const isPusher = execFileSync('sh', ['-c', `cat ${path}/comm || true`], {stdio: 'pipe'}).includes('hotseam push');
    return isPusher ? readFileSync(`${path}/children`, 'utf8').trim() : [];
  });
  assert.match(readFileSync(`/proc/${children[0]}/cmdline`, 'utf8'), new RegExp(`^(?!.*${TOKEN}).*--send=`));
  assert.doesNotMatch(readFileSync(`/proc/${run.child.pid}/maps`, 'utf8'), /libcurl|libssl/);
  await run.stop();
  assert.ok(isOpen, 'the exit waited for the request');

  gateway.goDown();
  gateway.answer = () => false;
  await gateway.comeBack();
  await hotseam(['spool', '--send', gateway.url, spoolIn(folder)], 0);
  assert.equal((await received())['samples/count'], totalOfRecordings(folder));
});

test('a refusal is reported once with its reason, counted, and not sent again', async () => {
  gateway.answer = refuse(401, {'Content-Type': 'application/x-protobuf'},
    Buffer.from(`\x08\x10\x12\x18bad token: ${TOKEN}\n`));
  const run = service('interval=1ms,loop=300ms,file=a-%n.hsr', HEADERS);
  await until('three requests', () => gateway.seen.length >= 4);
  await run.stop();
  await received();
  assert.equal(count(run.said, 'status 401 (bad token: ***); check OTEL_EXPORTER_OTLP_HEADERS'), 1, run.said);
  assert.match(run.said, /has refused \d+ requests in all/);
  assert.equal(gateway.seen.length, periods());
});

test('a full spool drops its oldest and says so, and a run with no loop is sent at its end', async () => {
  gateway.goDown();
  const run = service('interval=1ms,loop=300ms,spool=1k,file=a-%n.hsr');
  await morePeriods(3);
  await run.stop();
  assert.equal(waiting().length, 1);
  assert.equal(count(run.said, 'its oldest 1 request will not be sent'), periods() - 1, run.said);

  await gateway.comeBack();
  mkdirSync(folder = join(folder, 'single'));
  await service('interval=1ms,file=a.html').stop();
  assert.equal((await received())['samples/count'], totalOfRecordings(folder));
  assert.equal(collector.requests[0].resource['service.name'], 'Service');
});

test('maxsize bounds the files of this run and of earlier ones, and each period is sent before it goes', async () => {
  writeFileSync(join(folder, 'a-notes.txt'), 'mine');
  const first = service('interval=1ms,loop=300ms,file=a-%n.txt');
  await morePeriods(3);
  await first.stop();
  const second = service('interval=1ms,loop=300ms,maxsize=1k,file=a-%n.txt');
  await until('three more periods', () => count(second.said, '.txt\n') >= 3);
  await second.stop();
  await received();
  const written = [...(first.said + second.said).matchAll(/wrote .*(a-\d+)\.txt/g)].map(([, stem]) => stem);
  assert.equal(collector.requests.length, written.length);
  const left = [...filesIn(folder, '.hsr'), ...filesIn(folder, '.txt')];
  assert.ok(left.length === 3 && left[1] === left[0].replace('.hsr', '.txt') && left[2] === 'a-notes.txt', `${left}`);
});

test('maxsize spares the last period of a killed JVM until it is sent', async () => {
  const wasSent = await killedPeriod();
  const next = service('loop=1h,maxsize=1k,file=a-%n.hsr');
  await until('the period', () => wasSent() || next.said.includes('warning'));
  await next.stop();
  assert.ok(wasSent(), next.said);
  assert.equal(periods(), 1);
});

test('nothing is sent unless push asks for it', async () => {
  await startService(top, folder, 'file=a.otlp', {OTEL_EXPORTER_OTLP_ENDPOINT: gateway.url}).stop();
  assert.deepEqual([gateway.seen, readdirSync(folder).sort()], [[], ['a.hsr', 'a.otlp']]);
  await hotseam(['push', `${gateway.url}/`, 'a.otlp', 'a.hsr'], 0);
  await until('two requests', () => collector.requests.length === 2);
  const [file, recording] = collector.requests.map((request) => totalsOf([request]));
  assert.deepEqual([file, file['samples/count']], [recording, totalOfRecordings(folder)]);
});

test('a large profile goes in parts that stores take', async () => {
  const lines = Array.from({length: 40_000}, (_, i) => `main;f${i % 200};g${Math.floor(i / 200)} 3\n`);
  writeFileSync(join(folder, 'a.collapsed'), lines.join(''));
  await hotseam(['push', gateway.url, 'a.collapsed'], 0);
  await until('three requests', () => collector.requests.length === 3);
  const parts = collector.requests.map(({profiles: [{samples}]}) => samples);
  assert.deepEqual(parts.map(({length}) => length), [15_000, 15_000, 10_000]);
  assert.equal(sum(parts.flat().flatMap(({values}) => values)), 120_000);
  assert.equal(new Set(parts.flat().map(({frames}) => frames.join())).size, 40_000);
});

test('certificates are checked', async () => {
  execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj',
    '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', 'key', '-out', 'cert'],
  {cwd: folder, stdio: 'pipe'});
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name)));
  const secure = await startGateway(collector, {key, cert, ca: cert, requestCert: true});
  const push = (url, status, variables) => hotseam(['push', '--retry=0', url, oneStack()], status, variables);
  assert.match(await push(secure.url, 1), /self.signed certificate.*OTEL_EXPORTER_OTLP_CERTIFICATE/);
  const trusting = {OTEL_EXPORTER_OTLP_PROFILES_CERTIFICATE: 'cert'};
  const known = {...trusting, OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: 'cert', OTEL_EXPORTER_OTLP_CLIENT_KEY: 'key'};
  assert.match(await push(secure.url.replace('127.0.0.1', 'localhost'), 1, known), /localhost/);
  await push(secure.url, 1, trusting);
  assert.deepEqual(secure.seen, []);
  await push(secure.url, 0, known);
  assert.equal(secure.passed, 1);
});

test('hotseam push names the cause of each failure, and never a credential', async () => {
  const push = (variables, url = gateway.url, file = oneStack()) => hotseam(['push', url, file, file], 1, variables);
  for (const [answer, reason] of [
    [refuse(200, {'Content-Type': 'text/html'}, '<p>'), /no OTLP receiver.*Not sent either: the 1 later input/],
    [refuse(200, {}, Buffer.from('\x0a\x0b\x08\x01\x12\x07too old')), /took only a part: too old/],
    [refuse(307, {Location: collector.url}), /redirects are not followed/],
    [refuse(500, {}, 'a\x1b[2Jb'), /status 500 \(a\\x1b\[2Jb\)/],
  ]) {
    gateway.answer = answer;
    assert.match(await push(), reason);
  }
  assert.equal(gateway.seen.length, 4);
  assert.match(await push({}, `${collector.url}/elsewhere`), /status 404.*pipeline for profiles/);
  writeFileSync(join(folder, 'cut.otlp'), '\x0a\x7fcut');
  assert.match(await push({}, collector.url, 'cut.otlp'), /refused it: status 400 \(\w/);

  for (const said of [
    await push({OTEL_EXPORTER_OTLP_HEADERS: `Authorization: Bearer ${TOKEN}`}),
    await push({OTEL_EXPORTER_OTLP_HEADERS: `Authorization: Basic ${TOKEN}==`}),
    await push({OTEL_EXPORTER_OTLP_HEADERS: `A=${TOKEN}%0D%0AB: c`}),
    await push({}, `http://me:${TOKEN}@127.0.0.1`),
    await hotseam(['run', `--push=${gateway.url}?key=${TOKEN}`, '--', 'true'], 1),
  ]) assert.ok(said.includes('OTEL_EXPORTER_OTLP_HEADERS') && !said.includes(TOKEN), said);
  assert.equal(gateway.seen.length, 4);
});
