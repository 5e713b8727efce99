// The samples that a filter leaves, and the sums that the summary and the panels are made of.
import {EMPTY_STACK} from './stacks.js';

/** @import {Frame} from './data.js' */
/** @import {Filter} from './filter.js' */
/** @import {Samples} from './samples.js' */
/** @import {Stacks} from './stacks.js' */

/** @typedef {{frame: Frame, self: number, total: number}} Tally  of some frames, for which `frame` speaks */
/** @typedef {(frame: Frame) => number | null} Grouping  equal numbers join frames, and null leaves one out */

/** @param {Frame} frame */
function isCode({kind: {id}}) {
  return id !== 'label' && id !== 'thread' && id !== 'root';
}

/** @type {Grouping} */
export const BY_FUNCTION = (frame) => (isCode(frame) ? frame.functionId : null);
/** @type {Grouping} */
export const BY_LINE = (frame) => (isCode(frame) ? frame.functionId * 2 ** 26 + frame.positionId : null);
/** @type {Grouping} */
export const BY_LABEL = (frame) => (frame.kind.id === 'label' ? frame.functionId : null);

export class Slice {
  /** @type {Float64Array | null} */
  #self = null;

  /**
   * @param {Stacks} stacks
   * @param {Samples} samples
   * @param {Filter} filter
   */
  constructor(stacks, samples, filter) {
    this.stacks = stacks;
    this.samples = samples;
    this.filter = filter;
    /** By stack. */
    this.totals = new Float64Array(stacks.size);
    /** These two ignore their own part of the filter, since they offer its choices. */
    this.byWork = new Float64Array(filter.takesWork.length);
    this.byThread = new Float64Array(filter.takesThread.length);
    /** A label's time is also its caller's. */
    this.selfByFrame = new Float64Array(stacks.frames.length);
    this.unfiltered = this.#addSamples();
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
   * The groups that have self time, the largest first. This is quick, and their totals are left 0.
   * @param {Grouping} grouping
   */
  hottest(grouping) {
    const {tallies} = this.#groups((frame, i) => (this.selfByFrame[i] > 0 ? grouping(frame) : null));
    return tallies.sort((a, b) => b.self - a.self);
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
    const {time, thread, stack, count, work, length} = this.samples;
    const {from, to, takesThread, takesWork} = this.filter;
    const isLabel = new Uint8Array(frames.map(({kind}) => Number(kind.id === 'label')));
    let all = 0;
    for (let i = 0; i < length; i++) {
      all += count[i];
      if (time[i] < from || time[i] >= to) continue;
      if (takesWork[work[i]]) byThread[thread[i]] += count[i];
      if (!takesThread[thread[i]]) continue;
      byWork[work[i]] += count[i];
      if (!takesWork[work[i]]) continue;
      totals[stack[i]] += count[i];
      let code = stack[i];
      while (isLabel[frameOf[code]]) code = parent[code];
      selfByFrame[frameOf[code]] += count[i];
      if (code !== stack[i]) selfByFrame[frameOf[stack[i]]] += count[i];
    }
    return all;
  }

  /** @param {(frame: Frame, index: number) => number | null} grouping */
  #groups(grouping) {
    const {frames} = this.stacks;
    /** @type {Tally[]} */
    const tallies = [];
    const groupOf = new Int32Array(frames.length).fill(-1);
    /** @type {Map<number, number>} */
    const groups = new Map();
    /** @type {number[]} */
    const hottestSelf = [];
    frames.forEach((frame, i) => {
      const key = grouping(frame, i);
      if (key === null) return;
      const group = groups.get(key) ?? tallies.push({frame, self: 0, total: 0}) - 1;
      groups.set(key, group);
      groupOf[i] = group;
      tallies[group].self += this.selfByFrame[i];
      if (this.selfByFrame[i] <= (hottestSelf[group] ?? -1)) return;
      hottestSelf[group] = this.selfByFrame[i];
      tallies[group].frame = frame;
    });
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
    return tallies.filter(({total}) => total > 0);
  }
}
