import {NumberReader} from './data.js';

/** @import {EventData} from './data.js' */

/** The samples of one event, a column for each of their properties. */
export class Samples {
  /** @param {EventData} data */
  constructor({sampleCount, samples, works, hasDurations, tick, contexts}) {
    this.length = sampleCount;
    const time = this.time = new Float64Array(sampleCount);
    const thread = this.thread = new Uint32Array(sampleCount);
    const stack = this.stack = new Uint32Array(sampleCount);
    const count = this.count = new Float64Array(sampleCount);
    /** An index of the event's works; 0 if it has none. */
    const work = this.work = new Uint8Array(sampleCount);
    /** A sample's count is spread evenly over so long a time, which ends at its own. Null if none has any. */
    const duration = this.duration = hasDurations ? new Float64Array(sampleCount) : null;
    const numbers = new NumberReader(samples);
    let sum = 0;
    for (let i = 0, at = 0; i < sampleCount; i++) {
      const step = numbers.next();
      at += step >>> 1;
      stack[i] = at;
      time[i] = numbers.next() * tick;
      const differs = (step & 1) === 1;
      thread[i] = differs ? numbers.next() : thread[i - 1];
      count[i] = differs ? numbers.next() : count[i - 1];
      if (works.length > 0) work[i] = differs ? numbers.next() : work[i - 1];
      if (duration) duration[i] = differs ? numbers.next() * tick : duration[i - 1];
      sum += count[i];
    }
    this.sum = sum;
    /** Its set of labels and its innermost span, as in spans.js. Null if no sample has either. */
    const labels = this.labels = contexts ? new Uint32Array(sampleCount) : null;
    const call = this.call = labels && new Uint32Array(sampleCount);
    const more = new NumberReader(contexts);
    for (let i = 0; labels && call && i < sampleCount; i++) {
      labels[i] = more.next();
      call[i] = more.next();
    }
  }

  /**
   * A copy with other stacks, in their order.
   * @param {Uint32Array} stacks  by sample
   * @returns {Samples}
   */
  movedTo(stacks) {
    const order = stacks.map((_, sample) => sample).sort((a, b) => stacks[a] - stacks[b]);
    const {time, thread, count, work, duration, labels, call} = this;
    const columns = Object.entries({time, thread, count, work, duration, labels, call, stack: stacks})
        .map(([name, column]) => [name, column?.map((_, place) => column[order[place]]) ?? null]);
    return Object.assign(Object.create(Samples.prototype), this, Object.fromEntries(columns));
  }

  /**
   * The samples are in the order of their stacks. This is the first of that stack or of a later one.
   * @param {number} stack
   */
  firstFrom(stack) {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.stack[middle] < stack) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * How much of a sample's count lies before a time. It need not be whole.
   * @param {number} sample
   * @param {number} time
   */
  countBefore(sample, time) {
    const after = this.time[sample] - time;
    const duration = this.duration?.[sample] ?? 0;
    if (after >= duration) return 0;
    return after <= 0 ? this.count[sample] : this.count[sample] * (duration - after) / duration;
  }

  /**
   * The whole counts in a range, cut as --from and --to cut them. Ranges that adjoin add up.
   * @param {number} sample
   * @param {number} from
   * @param {number} to
   */
  countWithin(sample, from, to) {
    return Math.round(this.countBefore(sample, to)) - (from > 0 ? Math.round(this.countBefore(sample, from)) : 0);
  }
}
