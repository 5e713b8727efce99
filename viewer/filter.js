import {decodeNumbers} from './data.js';
import {SpanChoice} from './spans.js';

/** @import {State} from './address.js' */
/** @import {EventData, PageData} from './data.js' */
/** @import {Samples} from './samples.js' */

/**
 * @param {string} seconds
 * @param {number} otherwise
 */
function parseTime(seconds, otherwise) {
  return /^\d{1,10}(\.\d*)?$/.test(seconds) ? Math.round(Number(seconds) * 1e6) : otherwise;
}

/**
 * Wall-clock time opens on the threads that are working.
 * @param {PageData} data
 * @param {EventData} event
 * @param {State} state
 */
function chosenWork({idle}, {id: event, works, hasIdleAndWorking}, state) {
  const key = event === 'wall' ? 'occupation' : 'work';
  const first = hasIdleAndWorking && !idle ? 'working' : '';
  return {key, all: first && 'all', work: works.find(({id}) => id === (state[key] || first))};
}

/** Which samples count. What makes no sense in the state filters nothing. */
export class Filter {
  /**
   * @param {PageData} data
   * @param {EventData} event
   * @param {State} state
   */
  constructor(data, event, state, spans = new SpanChoice(data, state)) {
    this.spans = spans;
    const [from, to] = [parseTime(state.from, 0), parseTime(state.to, Infinity)];
    /** The range holds `from`, and ends before `to`. */
    this.from = from < to ? from : 0;
    this.to = from < to ? to : Infinity;
    this.hasRange = this.from > 0 || this.to < Infinity;

    /** Empty if all count. */
    this.threads = [...new Set(state.threads.split('.').filter((each) => /^\d+$/.test(each)).map(Number))]
        .filter((thread) => thread < data.threads.length);
    this.takesThread = new Uint8Array(data.threads.length).fill(this.threads.length === 0 ? 1 : 0);
    for (const thread of this.threads) this.takesThread[thread] = 1;

    this.works = event.works;
    this.activities = event.works.filter(({id, activity}) => id === activity);
    const {key, all, work} = chosenWork(data, event, state);
    /** The part of the state that chooses among them, and its value for all. */
    this.workKey = key;
    this.allWork = all;
    this.work = work;
    this.takesWork = this.works.length === 0 ? Uint8Array.of(1) :
      Uint8Array.from(this.works, ({id, activity}) => Number(!work || work.id === id || work.id === activity));

    const {deopts} = data;
    const site = event.id === 'deopt' && /^\d+$/.test(state.site) ? Number(state.site) : -1;
    /** The deoptimization site whose events alone count, if any. */
    this.site = deopts?.sites[site];
    /** By sample, or null if there is no such site. A running frame that merely followed is not of the site. */
    this.takesDeopt = deopts && this.site ?
      Uint8Array.from(decodeNumbers(deopts.ofSamples), (number) => Number(number === 2 * site)) : null;
  }

  /**
   * By sample: 1 if its site, its span and its labels let it count. Null if all do.
   * @param {Samples} samples
   */
  takenOf(samples) {
    const {takesDeopt} = this;
    const taken = this.spans.takenOf(samples);
    return taken && takesDeopt ? taken.map((each, i) => each & takesDeopt[i]) : taken ?? takesDeopt;
  }

  /** @param {number} time */
  takesTime(time) {
    return time >= this.from && time < this.to;
  }
}
