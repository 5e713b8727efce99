// The spans and labels of a page, and the choice among them that the state makes.
import {NumberReader} from './data.js';

/** @import {State} from './address.js' */
/** @import {PageData, Place} from './data.js' */
/** @import {Samples} from './samples.js' */

/** @typedef {{share: number, text: string, at: Place | null, culpritText: string, culprit: Place | null}} Cause */

/**
 * @typedef {object} SpanName
 * @property {string} name
 * @property {string} durations  these three are sentences, and may be empty
 * @property {string} open
 * @property {string} tail
 * @property {Cause[]} causes
 * @property {[number, number][]} buckets  each with the count of all calls in it
 * @property {number} typicalEnd  the first bucket that is not typical
 * @property {number} slowStart
 */

/**
 * @typedef {object} SpanData
 * @property {SpanName[]} names
 * @property {string} calls  numbers: for each span its place among the names and its parent, both counted from 1; its
 *     end; its length in nanoseconds; and twice its set of labels, with 1 added if it had ended
 */

/** @typedef {{all: [string, string][], sets: number[][]}} LabelData  the first set is empty */

/**
 * One span. A task has the name -1.
 * @typedef {{name: number, parent: number, end: number, ns: number, labels: number, hasEnded: boolean}} Call
 */

/** As in base/latency_buckets.hpp. */
export const BUCKET_COUNT = 1376;
const MOST_PARENTS = 64;

/** @param {number} bucket */
export function bucketStart(bucket) {
  return bucket < 64 ? bucket : (32 + bucket % 32) * 2 ** (Math.floor(bucket / 32) - 1);
}

/** @type {WeakMap<PageData, Call[]>} */
const callsOfPages = new WeakMap();

/**
 * By their numbers, of which 0 is no span.
 * @param {PageData} data
 */
export function callsOf(data) {
  const known = callsOfPages.get(data);
  if (known) return known;
  const calls = [{name: -1, parent: 0, end: 0, ns: 0, labels: 0, hasEnded: false}];
  for (const numbers = new NumberReader(data.spans?.calls ?? ''); !numbers.done;) {
    const [name, parent, end, ns, more] = Array.from({length: 5}, () => numbers.next());
    calls.push({name: name - 1, parent, end, ns, labels: Math.floor(more / 2), hasEnded: more % 2 === 1});
  }
  callsOfPages.set(data, calls);
  return calls;
}

/**
 * @param {string} text
 * @param {number} end
 */
function placeBelow(text, end) {
  return /^\d+$/.test(text) && Number(text) < end ? Number(text) : -1;
}

export class SpanChoice {
  #data;

  /**
   * @param {PageData} data
   * @param {Pick<State, 'span' | 'band' | 'call' | 'label' | 'compare'>} state
   */
  constructor(data, state) {
    this.#data = data;
    const names = data.spans?.names ?? [];
    /** These three are -1 if there is none. */
    this.name = placeBelow(state.span, names.length);
    this.label = placeBelow(state.label, data.labels.all.length);
    this.call = data.spans && state.call !== '0' ? placeBelow(state.call, callsOf(data).length) : -1;
    const [from, to] = state.band.split('.').map((each) => placeBelow(each, BUCKET_COUNT + 1));
    this.compares = state.compare === 'on' && this.name >= 0 && this.call < 0;
    /** The buckets from the first up to but not at the second. Null for all. */
    this.band = this.name >= 0 && from >= 0 && from < to ? [from, to] : null;
    if (this.compares) this.band ??= [names[this.name].slowStart, BUCKET_COUNT];
  }

  /** The same with the typical calls in place of the chosen ones. */
  typical() {
    const band = `0.${this.#data.spans?.names[this.name].typicalEnd}`;
    return new SpanChoice(this.#data, {span: `${this.name}`, band, call: '', label: `${this.label}`, compare: ''});
  }

  /** @param {Call} call */
  hasNameAndLength({name, ns}) {
    const [from, to] = this.band ?? [0, BUCKET_COUNT];
    return name === this.name && ns >= bucketStart(from) && ns < bucketStart(to);
  }

  /** The mean length of the chosen calls, in nanoseconds. */
  get mean() {
    const [from, to] = this.band ?? [0, BUCKET_COUNT];
    let [sum, count] = [0, 0];
    for (const [bucket, calls] of this.#data.spans?.names[this.name].buckets ?? []) {
      if (bucket < from || bucket >= to) continue;
      sum += calls * (bucketStart(bucket) + bucketStart(bucket + 1)) / 2;
      count += calls;
    }
    return count === 0 ? 0 : sum / count;
  }

  /**
   * By sample: 1 if it counts. Null if all do.
   * @param {Samples} samples
   */
  takenOf({length, labels, call}) {
    if (this.name < 0 && this.call < 0 && this.label < 0) return null;
    const calls = callsOf(this.#data);
    const takesCall = Uint8Array.from(calls, (_, number) => Number(this.#takesCall(calls, number)));
    const {sets} = this.#data.labels;
    const takesSet = Uint8Array.from(sets, (set) => Number(this.label < 0 || set.includes(this.label)));
    return new Uint8Array(length).map((_, i) => takesCall[call?.[i] ?? 0] & takesSet[labels?.[i] ?? 0]);
  }

  /**
   * @param {Call[]} calls
   * @param {number} innermost
   */
  #takesCall(calls, innermost) {
    if (this.name < 0 && this.call < 0) return true;
    for (let number = innermost, steps = 0; number !== 0 && steps < MOST_PARENTS; steps++) {
      // A task's time is no part of its span's length.
      if (this.compares && calls[number].name < 0) return false;
      if (this.call >= 0 ? number === this.call : this.hasNameAndLength(calls[number])) return true;
      number = calls[number].parent;
    }
    return false;
  }
}
