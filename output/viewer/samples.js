import {NumberReader} from './data.js';

/** @import {EventData} from './data.js' */

/** The samples of one event, a column for each of their properties. */
export class Samples {
  /** @param {EventData} data */
  constructor({sampleCount, samples, hasActivities, tick}) {
    this.length = sampleCount;
    const time = this.time = new Float64Array(sampleCount);
    const thread = this.thread = new Uint32Array(sampleCount);
    const stack = this.stack = new Uint32Array(sampleCount);
    const count = this.count = new Float64Array(sampleCount);
    /** An index of `worksOf`; 0 if the event has no activities. */
    const work = this.work = new Uint8Array(sampleCount);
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
      if (hasActivities) work[i] = differs ? numbers.next() : work[i - 1];
      sum += count[i];
    }
    this.sum = sum;
  }
}
