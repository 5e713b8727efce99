// The methods that the JIT was compiling, which are part of a sample and not of its stack.
import {NumberReader} from './data.js';
import {byName} from './slice.js';
import {EMPTY_STACK, Stacks} from './stacks.js';

/** @import {EventData} from './data.js' */
/** @import {Samples} from './samples.js' */
/** @import {Slice, Tally} from './slice.js' */

/**
 * By frame: the samples that have it for their task, in order.
 * @param {EventData} event
 */
function samplesByTask({compileTasks}) {
  /** @type {Map<number, number[]>} */
  const byTask = new Map();
  let sample = 0;
  for (const numbers = new NumberReader(compileTasks); !numbers.done; sample++) {
    const number = numbers.next();
    if (number & 1) sample += numbers.next();
    if (!byTask.get(number >> 1)?.push(sample)) byTask.set(number >> 1, [sample]);
  }
  return byTask;
}

/**
 * By method, with only their totals.
 * @param {EventData} event
 * @param {Slice} slice  of the event's own stacks
 * @returns {Tally[]}
 */
export function tallyTasks(event, slice) {
  /** @type {Map<number, Tally>} */
  const tallies = new Map();
  for (const [task, samples] of samplesByTask(event)) {
    const frame = slice.stacks.frames[task];
    const earlier = tallies.get(frame.functionId)?.total ?? 0;
    const total = samples.reduce((sum, sample) => sum + slice.countOf(sample), earlier);
    if (total > 0) tallies.set(frame.functionId, {frame, total, self: 0, charged: 0});
  }
  return [...tallies.values()].sort(byName);
}

/**
 * A stack's frames from the root, with the task after those of the thread and of its start.
 * @param {Stacks} stacks
 * @param {number} stack
 * @param {number} task
 */
function framesWithTask({parent, frameOf, frames, inLauncher}, stack, task) {
  const path = [];
  let at = stack;
  for (; at !== EMPTY_STACK && !inLauncher[at] && frames[frameOf[at]].kind.id !== 'thread'; at = parent[at]) {
    path.push(frameOf[at]);
  }
  for (path.push(task); at !== EMPTY_STACK; at = parent[at]) path.push(frameOf[at]);
  return path.reverse();
}

/**
 * The same samples, on stacks that have their tasks. Those stacks come after the others, and a tree merges them.
 * @param {EventData} event
 * @param {{stacks: Stacks, samples: Samples}} decoded
 */
export function groupByTask(event, {stacks, samples}) {
  /** @type {[number[], number[]]} */
  const [parents, frames] = [[], []];
  const stackOf = samples.stack.slice();
  /** @type {number[]} The stacks on the way to the last one that was added. */
  const open = [];
  for (const [task, ofTask] of samplesByTask(event)) {
    for (const sample of ofTask) {
      framesWithTask(stacks, samples.stack[sample], task).forEach((frame, depth) => {
        if (depth >= open.length || frames[open[depth] - stacks.size] !== frame) {
          open.splice(depth, Infinity, stacks.size + frames.push(frame) - 1);
          parents.push(open[depth - 1] ?? EMPTY_STACK);
        }
        stackOf[sample] = open[depth];
      });
    }
  }
  const joined = (/** @type {Uint32Array} */ old, /** @type {number[]} */ added) => {
    const all = new Uint32Array(old.length + added.length);
    all.set(old);
    all.set(added, old.length);
    return all;
  };
  const parent = joined(stacks.parent, parents);
  const end = joined(stacks.end, frames.map((_, i) => stacks.size + i + 1));
  for (let stack = end.length - 1; stack >= stacks.size; stack--) {
    end[parent[stack]] = Math.max(end[parent[stack]], end[stack]);
  }
  const links = {parent, end, frameOf: joined(stacks.frameOf, frames)};
  return {
    stacks: new Stacks({...event, stackCount: end.length}, stacks.frames.slice(0, -1), links),
    samples: samples.movedTo(stackOf),
  };
}
