// The samples that a filter leaves, and the sums that the summary and the panels are made of.
import {EMPTY_STACK} from './stacks.js';

/** @import {Frame} from './data.js' */
/** @import {Filter} from './filter.js' */
/** @import {Samples} from './samples.js' */
/** @import {Stacks, Weights} from './stacks.js' */

/** @typedef {{frame: Frame, self: number, total: number, charged: number}} Tally  `frame` is the hottest */
/** @typedef {(frame: Frame) => number | string | null} Grouping  equal keys join frames, and null leaves one out */

/**
 * The order in which tallies are made, and so that of a table's equal rows.
 * @type {(a: Tally, b: Tally) => number}
 */
export const byName = (a, b) => a.frame.labelId - b.frame.labelId || a.frame.line - b.frame.line;

const LOWEST_JAVA_RANK = 4;

/** @param {Frame} frame */
function isCode({kind: {id}}) {
  return id !== 'label' && id !== 'thread' && id !== 'root';
}

/**
 * A number where it can be exact, since a text for every frame would hold up the first drawing.
 * @param {Frame} frame
 */
function lineKey({functionId, file, line}) {
  const fits = functionId < 2 ** 20 && file < 2 ** 16 && line < 2 ** 17;
  return fits ? (functionId * 2 ** 16 + file) * 2 ** 17 + line : `${functionId} ${file} ${line}`;
}

/** @type {Grouping} */
export const BY_FUNCTION = (frame) => (isCode(frame) ? frame.functionId : null);
/** @type {Grouping} */
export const BY_LINE = (frame) => (isCode(frame) ? lineKey(frame) : null);
/** @type {Grouping} */
export const BY_LABEL = (frame) => (frame.kind.id === 'label' ? frame.functionId : null);

export class Slice {
  /** @type {Weights | null} */
  #self = null;
  /** @type {Float64Array | null} */
  #charged = null;

  /**
   * @param {Stacks} stacks
   * @param {Samples} samples
   * @param {Filter} filter
   */
  constructor(stacks, samples, filter) {
    this.stacks = stacks;
    this.samples = samples;
    this.filter = filter;
    this.takesSample = filter.takenOf(samples);
    /** By stack. Memory that is read before it is first written is faulted in twice, which filling it spares. */
    this.totals = new (samples.sum < 2 ** 32 ? Uint32Array : Float64Array)(stacks.size).fill(0);
    /** These two ignore their own part of the filter, since they offer its choices. */
    this.byWork = new Float64Array(filter.takesWork.length);
    this.byThread = new Float64Array(filter.takesThread.length);
    /** A label's time is also its caller's. */
    this.selfByFrame = new Float64Array(stacks.frames.length);
    this.unfiltered = samples.sum;
    this.#addSamples();
    this.total = stacks.sumUp(this.totals)[EMPTY_STACK];
  }

  /** By stack. It is large and a first drawing can do without, so it is worked out when it is asked for. */
  get self() {
    if (this.#self) return this.#self;
    const {totals, stacks: {parent}} = this;
    const self = this.#self = totals.slice();
    for (let stack = 1; stack < totals.length; stack++) self[parent[stack]] -= totals[stack];
    return self;
  }

  /**
   * By frame: the samples in which it is the innermost of the highest rank, as in profile/ownership.hpp. Beside Java
   * code, the JVM's own threads are charged to nobody, or they would crowd it out of the tables.
   */
  get chargedByFrame() {
    if (this.#charged) return this.#charged;
    const {totals, stacks: {frames, frameOf, end, size}} = this;
    const charged = this.#charged = new Float64Array(frames.length);
    const ranks = Uint8Array.from(frames, ({rank}) => rank);
    /** @type {number[]} The callers that would be charged if they called nothing. */
    const holders = [];
    for (let stack = 1; stack < size; stack = totals[stack] === 0 ? end[stack] : stack + 1) {
      while (holders.length > 0 && end[holders[holders.length - 1]] <= stack) holders.pop();
      const holder = holders.length > 0 ? frameOf[holders[holders.length - 1]] : -1;
      if (ranks[frameOf[stack]] < (holder < 0 ? 1 : ranks[holder])) continue;
      charged[frameOf[stack]] += totals[stack];
      if (holder >= 0) charged[holder] -= totals[stack];
      holders.push(stack);
    }
    if (charged.some((count, frame) => count > 0 && ranks[frame] >= LOWEST_JAVA_RANK)) {
      for (let frame = 0; frame < ranks.length; frame++) if (ranks[frame] < LOWEST_JAVA_RANK) charged[frame] = 0;
    }
    return charged;
  }

  /**
   * What the filter leaves of a sample.
   * @param {number} sample
   */
  countOf(sample) {
    const {samples, filter: {from, to, takesThread, takesWork}} = this;
    const isTaken = takesThread[samples.thread[sample]] && takesWork[samples.work[sample]];
    return isTaken && this.takesSample?.[sample] !== 0 ? samples.countWithin(sample, from, to) : 0;
  }

  /**
   * The groups that have samples. A sample counts once for a total, however many of its frames are in the group.
   * @param {Grouping} grouping
   */
  tally(grouping) {
    const {tallies, groupOf} = this.#groups(grouping);
    const {frameOf} = this.stacks;
    return this.#addTotals(tallies, (stack) => groupOf[frameOf[stack]]);
  }

  /**
   * The functions that call one, or that it calls, each with the samples in such calls as its total.
   * @param {string} functionName
   * @param {'callers' | 'callees'} side
   */
  neighbours(functionName, side) {
    const {frames, frameOf, parent} = this.stacks;
    const {tallies, groupOf} = this.#groups((frame) => (frame.kind.id === 'root' ? null : frame.functionId));
    const isIt = Uint8Array.from(frames, (frame) => Number(frame.functionName === functionName));
    return this.#addTotals(tallies, side === 'callers' ?
      (stack) => (isIt[frameOf[stack]] ? groupOf[frameOf[parent[stack]]] : -1) :
      (stack) => (isIt[frameOf[parent[stack]]] ? groupOf[frameOf[stack]] : -1));
  }

  #addSamples() {
    const {totals, byWork, byThread, selfByFrame} = this;
    const {frames, frameOf, parent} = this.stacks;
    const {samples, takesSample} = this;
    const {thread, stack, work, length} = samples;
    const {from, to, hasRange, takesThread, takesWork} = this.filter;
    const isLabel = new Uint8Array(frames.map(({kind}) => Number(kind.id === 'label')));
    for (let i = 0; i < length; i++) {
      const count = hasRange ? samples.countWithin(i, from, to) : samples.count[i];
      if (count === 0 || takesSample?.[i] === 0) continue;
      if (takesWork[work[i]]) byThread[thread[i]] += count;
      if (!takesThread[thread[i]]) continue;
      byWork[work[i]] += count;
      if (!takesWork[work[i]]) continue;
      totals[stack[i]] += count;
      let code = stack[i];
      while (isLabel[frameOf[code]]) code = parent[code];
      selfByFrame[frameOf[code]] += count;
      if (code !== stack[i]) selfByFrame[frameOf[stack[i]]] += count;
    }
  }

  /** @param {Grouping} grouping */
  #groups(grouping) {
    const {chargedByFrame, stacks: {frames}} = this;
    /** @type {Tally[]} */
    const tallies = [];
    const groupOf = new Int32Array(frames.length).fill(-1);
    /** @type {Map<number | string, number>} */
    const groups = new Map();
    /** @type {number[]} */
    const hottest = [];
    for (let i = 0; i < frames.length; i++) {
      const frame = frames[i];
      const key = grouping(frame);
      if (key === null) continue;
      const group = groups.get(key) ?? tallies.push({frame, self: 0, total: 0, charged: 0}) - 1;
      groups.set(key, group);
      groupOf[i] = group;
      tallies[group].self += this.selfByFrame[i];
      tallies[group].charged += chargedByFrame[i];
      const heat = Math.max(this.selfByFrame[i], chargedByFrame[i]);
      if (heat <= (hottest[group] ?? -1)) continue;
      hottest[group] = heat;
      tallies[group].frame = frame;
    }
    return {tallies, groupOf};
  }

  /**
   * @param {Tally[]} tallies
   * @param {(stack: number) => number} groupAt  -1 for none
   */
  #addTotals(tallies, groupAt) {
    const {totals} = this;
    const {end, size} = this.stacks;
    const countedUpTo = new Uint32Array(tallies.length);
    for (let stack = 1; stack < size; stack = totals[stack] === 0 ? end[stack] : stack + 1) {
      const group = groupAt(stack);
      if (group < 0 || stack < countedUpTo[group]) continue;
      countedUpTo[group] = end[stack];
      tallies[group].total += totals[stack];
    }
    return tallies.filter(({total}) => total > 0).sort(byName);
  }
}
