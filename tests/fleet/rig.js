// A JVM that pushes, the Collector's receiver, and between them a gateway that can misbehave. All is on loopback.
import assert from 'node:assert/strict';
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {readdirSync, readFileSync} from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import {join} from 'node:path';
import {createInterface} from 'node:readline';
import {setTimeout as sleep} from 'node:timers/promises';
import {fileURLToPath} from 'node:url';

const {HOTSEAM_BUILD, HOTSEAM_OTLP_RECEIVER, JAVA_HOME} = process.env;
export const HOTSEAM = `${HOTSEAM_BUILD}/bin/hotseam`;
export const AGENT = `${HOTSEAM_BUILD}/lib/libhotseam.so`;
export const JAR = `${HOTSEAM_BUILD}/lib/hotseam.jar`;
const ENVIRONMENT = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^OTEL_|_proxy$/i.test(name)));

const cleanUps = [];
export function endAll() {
  for (const cleanUp of cleanUps.splice(0)) cleanUp();
}

/** The limit is only there to end a hang. */
export async function until(what, holds) {
  for (const end = Date.now() + 120_000; !holds(); await sleep(20)) assert.ok(Date.now() < end, `no ${what}`);
}

/** `ended` gives the exit status, once the child's streams have closed too. */
export function start(command, cwd, variables = {}) {
  const child = spawn(command[0], command.slice(1), {cwd, env: {...ENVIRONMENT, ...variables}});
  const run = {child, said: '', ended: once(child, 'close').then(([status]) => status)};
  child.stderr.on('data', (text) => {
    run.said += text;
  });
  cleanUps.push(() => child.kill('SIGKILL'));
  return run;
}

export function childrenOf(pid) {
  const lists = readdirSync(`/proc/${pid}/task`).map((tid) => readFileSync(`/proc/${pid}/task/${tid}/children`));
  return lists.join('').split(' ').filter(Boolean).map(Number);
}

export function compileService(classes) {
  execFileSync(`${JAVA_HOME}/bin/javac`, ['-J-XX:TieredStopAtLevel=1', '-cp', JAR, '-d', classes,
    fileURLToPath(new URL('Service.java', import.meta.url))]);
}

export function startService(classes, cwd, options, variables, flags = [], agent = AGENT) {
  const run = start([`${JAVA_HOME}/bin/java`, ...flags, `-agentpath:${agent}=${options}`,
    '-Xmx64m', '-cp', `${JAR}:${classes}`, 'Service'], cwd, variables);
  run.stop = async () => {
    run.child.stdin.end();
    assert.equal(await run.ended, 0, run.said);
  };
  return run;
}

async function listen(server, port = 0) {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** `keep` makes what is remembered of each request. */
export async function startCollector(keep = (request) => request) {
  const probe = http.createServer();
  const port = await listen(probe);
  await once(probe.close(), 'close');
  const collector = {url: `http://127.0.0.1:${port}`, requests: []};
  const lines = createInterface(start([HOTSEAM_OTLP_RECEIVER, `127.0.0.1:${port}`]).child.stdout);
  await once(lines, 'line');
  lines.on('line', (line) => collector.requests.push(keep(JSON.parse(line))));
  return collector;
}

/** Passes requests on, unless `answer` is set and gives true. `tls` has a key and a certificate. */
export async function startGateway(collector, tls) {
  const gateway = {seen: [], passed: 0, answer: () => false};
  const handle = (request, response) => {
    gateway.seen.push({at: Date.now(), headers: request.headers, path: request.url});
    if (gateway.answer(response, request)) return request.resume();
    const onward = http.request(collector.url + request.url, {method: 'POST', headers: request.headers}, (reply) => {
      gateway.passed += reply.statusCode === 200 ? 1 : 0;
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    return request.pipe(onward);
  };
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  const port = await listen(server);
  gateway.url = `${tls ? 'https' : 'http'}://127.0.0.1:${port}`;
  gateway.goDown = () => server.close().closeAllConnections();
  gateway.comeBack = () => listen(server, port);
  cleanUps.push(gateway.goDown);
  return gateway;
}

export const filesIn = (folder, ending) => readdirSync(folder).filter((name) => name.endsWith(ending)).sort();
export const spoolIn = (folder) => join(folder, readdirSync(folder).find((name) => name.startsWith('hotseam-spool-')));
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export function totalsOf(requests) {
  const totals = {};
  for (const {type, samples} of requests.flatMap(({profiles}) => profiles)) {
    totals[type] = (totals[type] ?? 0) + sum(samples.flatMap(({values}) => values));
  }
  return totals;
}

/** By way of collapsed stacks, which share no code with the OTLP writer. */
export function totalOfRecordings(folder, ...flags) {
  const text = execFileSync(HOTSEAM, ['convert', ...filesIn(folder, '.hsr'), '--collapsed', '-f', '-', ...flags],
    {cwd: folder, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 30});
  return sum([...text.matchAll(/ (\d+)$/gm)].map(([, count]) => Number(count)));
}
