// One call on a timeline of its own.
import {element, swatch, titled} from '../elements.js';
import {formatCount, formatTime} from '../figures.js';
import {Pauses} from '../head/pauses.js';
import {briefName} from '../labels.js';
import {callsOf} from '../spans.js';
import {positionLink} from './table.js';

/** @import {Frame, PageData} from '../data.js' */
/** @import {Scene} from '../scene.js' */
/** @import {Call} from '../spans.js' */

/** @typedef {{from: number, to: number, state: string, frame: Frame, count: number}} Stretch  in microseconds */

const STATE_COLOURS = new Map([['[running]', 'application'], ['[no core]', 'marker'], ['[native I/O]', 'native'],
  ['[sleeping]', 'jdk']]);

/**
 * @param {PageData} data
 * @param {Call} call
 */
export function describeLabels({labels: {all, sets}}, {labels}) {
  return sets[labels].map((label) => all[label].join('=')).join(', ');
}

/**
 * Samples in a row that are in one state at one line, by the innermost span.
 * @param {Scene} scene
 * @param {number} begin
 * @param {number} end
 */
function stretchesOf({slice: {samples, stacks, takesSample}}, begin, end) {
  const calls = samples.call ?? [];
  const taken = [...takesSample?.keys() ?? []].filter((i) => takesSample?.[i])
      .sort((a, b) => samples.time[a] - samples.time[b]);
  /** @type {Map<number, Stretch[]>} */
  const lanes = new Map();
  for (const i of taken) {
    const state = stacks.frame(samples.stack[i]);
    let frame = state;
    for (let stack = samples.stack[i]; stack !== 0; stack = stacks.parent[stack]) {
      if (stacks.frame(stack).rank > frame.rank) frame = stacks.frame(stack);
    }
    const lane = lanes.get(calls[i]) ?? [];
    lanes.set(calls[i], lane);
    const time = Math.min(Math.max(samples.time[i], begin), end);
    const last = lane.at(-1);
    if (last?.state === state.label && last.frame.labelId === frame.labelId && last.frame.line === frame.line) {
      Object.assign(last, {to: time, count: last.count + 1});
    } else {
      lane.push({from: time, to: time, state: state.label, frame, count: 1});
    }
  }
  return lanes;
}

/** @param {Scene} scene */
export function callTimeline(scene) {
  const {data, event, slice: {filter: {spans}}} = scene;
  const call = callsOf(data)[spans.call];
  const [begin, length] = [call.end - call.ns / 1e3, Math.max(call.ns / 1e3, 1)];
  if (event.id !== 'spans') return [element('p', 'note', 'The event spans has its timeline.')];

  const box = (/** @type {number} */ from, /** @type {number} */ to, /** @type {string} */ colour) => {
    const made = element('span', '');
    Object.assign(made.style, {
      left: `${100 * (from - begin) / length}%`, width: `${100 * (to - from) / length}%`,
      background: `var(--${colour})`,
    });
    return made;
  };
  const colourOf = (/** @type {Stretch} */ {state}) => STATE_COLOURS.get(state) ?? 'jvm';
  const lanes = [...stretchesOf(scene, begin, call.end).values()];
  const pauses = new Pauses(data.pauses).within(begin, call.end).map(({start, end, collects}) => titled(
      box(Math.max(start, begin), Math.min(end, call.end), collects ? 'work-gc' : 'reaching'),
      collects ? 'GC pause' : 'Safepoint'));
  const rows = lanes.flat().sort((a, b) => a.from - b.from).map((stretch) => element('li', '',
      swatch(colourOf(stretch)),
      `from ${formatTime(Math.round((stretch.from - begin) * 1e3))}: ${stretch.state.slice(1, -1)}`,
      ...(stretch.frame.rank > 0 ? [` at ${briefName(stretch.frame)} `, positionLink(scene, stretch.frame)] : []),
      element('span', 'faint', ` ${formatCount(stretch.count, 'sample', 'samples')}`)));
  return [
    ...lanes.map((lane) => element('div', 'lane', ...lane.map((stretch) =>
      titled(box(stretch.from, stretch.to, colourOf(stretch)), `${stretch.state} ${stretch.frame.label}`)))),
    ...(pauses.length > 0 ? [element('div', 'lane pauses', ...pauses)] : []),
    element('div', 'axis', element('span', '', '0'), element('span', '', formatTime(call.ns))),
    element('ul', 'stretches', ...rows)];
}
