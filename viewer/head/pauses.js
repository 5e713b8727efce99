// The times for which the JVM had the application stopped.
import {NumberReader} from '../data.js';
import {formatCount, formatTime} from '../figures.js';

/** @typedef {{start: number, reached: number, end: number, collects: boolean}} Pause  `reached` is the safepoint */

/** The colours of collecting, of any other operation, and of waiting for threads to stop. */
export const PAUSE_PARTS = ['work-gc', 'work-jvm', 'reaching'];

/**
 * @param {number} start
 * @param {number} end
 * @param {number} from
 * @param {number} to
 */
function overlap(start, end, from, to) {
  return Math.max(0, Math.min(end, to) - Math.max(start, from));
}

/** @param {number} microseconds */
function formatLength(microseconds) {
  return formatTime(Math.round(microseconds * 1e3));
}

export class Pauses {
  /** @type {Pause[]} */
  #all = [];

  /** @param {string} encoded  as in PageData */
  constructor(encoded) {
    for (const numbers = new NumberReader(encoded); !numbers.done;) {
      const [start, length, more] = [numbers.next(), numbers.next(), numbers.next()];
      this.#all.push(
          {start, reached: start + Math.floor(more / 2) / 1e3, end: start + length / 1e3, collects: more % 2 === 1});
    }
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  within(from, to) {
    return this.#all.filter(({start, end}) => start < to && end > from);
  }

  /**
   * A text for each of the parts that the recording has, and a shorter one.
   * @param {number} from
   * @param {number} to
   */
  describe(from, to) {
    const all = this.#all;
    if (all.length === 0) return [{colour: PAUSE_PARTS[0], brief: 'no pause recorded', text: 'no pause recorded'}];
    const within = this.within(from, to);
    const sumUp = (/** @type {boolean} */ collects, /** @type {string} */ name) => {
      const pauses = within.filter((pause) => pause.collects === collects);
      const sum = pauses.reduce((time, {start, end}) => time + overlap(start, end, from, to), 0);
      const longest = pauses.reduce((most, {start, end}) => Math.max(most, end - start), 0);
      const count = formatCount(pauses.length, name, `${name}s`);
      return pauses.length === 0 ? {brief: count, text: count} : {
        brief: `${count}, ${formatLength(sum)}`,
        text: `${count}, ${formatLength(sum)} in all, longest ${formatLength(longest)}`,
      };
    };
    const reaching = within.reduce((time, {start, reached}) => time + overlap(start, reached, from, to), 0);
    return [
      sumUp(true, 'GC pause'),
      all.some(({collects}) => !collects) && sumUp(false, 'other pause'),
      reaching > 0 &&
          {brief: 'stopping threads', text: `${formatLength(reaching)} of these went on reaching safepoints`},
    ].flatMap((words, part) => (words ? [{colour: PAUSE_PARTS[part], ...words}] : []));
  }

  /**
   * By column, for those that have a pause: the share of its time that each of the parts took.
   * @param {number} width  the time of one column
   */
  sharesOfColumns(width) {
    /** @type {Map<number, number[]>} */
    const columns = new Map();
    for (const {start, reached, end, collects} of this.#all) {
      for (let column = Math.floor(start / width); column * width < end; column++) {
        const [from, to] = [column * width, (column + 1) * width];
        const shares = columns.get(column) ?? PAUSE_PARTS.map(() => 0);
        shares[collects ? 0 : 1] += overlap(reached, end, from, to) / width;
        shares[2] += overlap(start, reached, from, to) / width;
        columns.set(column, shares);
      }
    }
    return columns;
  }
}
