import {NumberReader} from './data.js';

/** @import {EventData} from './data.js' */

/** The samples of one event, a column for each of their properties. */
export class Samples {
  /** @param {EventData} data */
  constructor({sampleCount, samples, hasActivities}) {
    this.length = sampleCount;
    const time = this.time = new Float64Array(sampleCount);
    const thread = this.thread = new Uint32Array(sampleCount);
    const stack = this.stack = new Uint32Array(sampleCount);
    const count = this.count = new Float64Array(sampleCount);
    /** An index of `worksOf`; 0 if the event has no activities. */
    const work = this.work = new Uint8Array(sampleCount);
    const numbers = new NumberReader(samples);
    for (let i = 0, now = 0; i < sampleCount; i++) {
      const step = numbers.next();
      now += step % 2 === 0 ? step / 2 : (1 - step) / 2;
      time[i] = now;
      thread[i] = numbers.next();
      stack[i] = numbers.next();
      count[i] = numbers.next();
      if (hasActivities) work[i] = numbers.next();
    }
  }
}
