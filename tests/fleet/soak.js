// node tests/fleet/soak.js [MINUTES]: a JVM loops and pushes while its receiver comes and goes. It takes the variables
// of fleet.test.js. At the end the receiver must have each sample once, and the JVM must not have grown.
import assert from 'node:assert/strict';
import {mkdtempSync, readdirSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir, userInfo} from 'node:os';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {
  childrenOf, compileService, endAll, filesIn, spoolIn, startCollector, startGateway, startService, sum,
  totalOfRecordings, totalsOf, until,
} from './rig.js';

const minutes = Number(process.argv[2] ?? 30);
const folder = mkdtempSync(join(tmpdir(), 'hotseam-soak-'));
process.on('exit', endAll);
compileService(folder);
const collector = await startCollector((request) => totalsOf([request]));
const gateway = await startGateway(collector);
const run = startService(folder, folder,
  `push=${gateway.url},event=cpu,alloc,lock,trace=Service.price,loop=10s,maxsize=1g,maxage=1d,file=a-%t.hsr`,
  {OTEL_EXPORTER_OTLP_TIMEOUT: '10000'},
  ['-Dpause=80', '-Xms64m', '-XX:+AlwaysPreTouch']);

function footprint() {
  const proc = `/proc/${run.child.pid}`;
  return {megabytes: Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`${proc}/status`, 'utf8'))[1]) / 1024,
    descriptors: readdirSync(`${proc}/fd`).length, threads: readdirSync(`${proc}/task`).length,
    children: childrenOf(run.child.pid).length};
}

const refuse = (status, headers) => (response) => Boolean(response.writeHead(status, headers).end());
const troubles = [null, refuse(429, {'Retry-After': '7'}), () => true, refuse(503)];
const footprints = [];
for (let minute = 0; minute < minutes; minute += 2) {
  const trouble = troubles[minute / 2 % troubles.length];
  // Between two requests: one that is cut off after it has arrived is rightly sent again.
  gateway.answer = () => true;
  await sleep(1000);
  if (trouble) gateway.answer = trouble;
  else gateway.goDown();
  await sleep(49_000);
  gateway.answer = () => false;
  if (!trouble) await gateway.comeBack();
  await sleep(70_000);
  footprints.push(footprint());
}
await run.stop();
await until('empty spool', () => filesIn(spoolIn(folder), '.gz').length === 0 &&
  collector.requests.length === gateway.passed);

console.log(run.said.split('\n').filter((line) => !line.includes('hotseam: wrote')).join('\n'));
console.table(footprints);
console.log(`as ${userInfo().username}: ${filesIn(folder, '.hsr').length} periods, ${gateway.passed} taken in ` +
  `${gateway.seen.length} tries that connected`);
for (const [type, ...flags] of [['samples/count', '-e', 'cpu'], ['alloc_space/bytes', '-e', 'alloc', '--total'],
  ['delay/nanoseconds', '-e', 'lock', '--total'], ['span_wall/nanoseconds', '-e', 'spans', '--total']]) {
  const received = sum(collector.requests.map((totals) => totals[type] ?? 0));
  console.log(type, received);
  assert.equal(received, totalOfRecordings(folder, ...flags));
}
const [early, last] = [footprints[Math.floor(footprints.length / 3)], footprints.at(-1)];
assert.ok(last.megabytes < early.megabytes + 8 && last.descriptors <= early.descriptors + 6 &&
  last.threads <= early.threads + 2 && last.children <= 2, 'the JVM has grown');
rmSync(folder, {recursive: true});
process.exit(0);
