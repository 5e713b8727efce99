// A comparison as output/diff/page.cpp writes it into the page, and its figures as output/diff/wording.cpp spells them.
import {NumberReader} from '../data.js';
import {formatSize, formatTime} from '../figures.js';

/** @import {Overview, StackData} from '../data.js' */

/** @typedef {Overview & {scale: number, step: number}} Side  amounts are counted in steps; scale makes them values */
/** @typedef {{id: string, title: string, column: string, names: string[], changes: string}} TableData */

/**
 * @typedef {object} ComparisonMembers
 * @property {string} title
 * @property {string[]} caveats
 * @property {string[]} explanations  the first is about the basis
 * @property {'share' | 'absolute' | 'per-second'} basis
 * @property {string} unit  of the amounts: ns, bytes, events, or empty if they are only counts
 * @property {boolean} reverse  whether the stacks run from the leaf to the root
 * @property {boolean} inverted
 * @property {Side[]} sides  A and B
 * @property {TableData[]} tables
 * @property {string} changes  numbers, for each stack in the order that Figures reads them
 */

/** @typedef {ComparisonMembers & StackData} ComparisonData */

/**
 * @typedef {object} Change
 * @property {number[]} amounts  these three by side
 * @property {number[]} values
 * @property {number[]} samples
 * @property {number} difference
 * @property {number} margin  0 unless it was tested
 * @property {string} verdict
 */

export const SIDE_NAMES = ['A', 'B'];
/** From the most to the least worth a look. */
export const VERDICTS = ['changed', 'follows', 'unsure', 'untested', 'noise', 'few'];

const NUMBERS_IN_CHANGE = 6;

/** The changes of a table's rows or of the stacks. There may be millions, so each becomes an object on demand. */
export class Figures {
  #sides;
  #numbers;

  /**
   * @param {Side[]} sides
   * @param {string} encoded  for each side its steps and its samples, then the margin's logarithm and the verdict
   * @param {number} count
   */
  constructor(sides, encoded, count) {
    const reader = new NumberReader(encoded);
    this.#sides = sides;
    this.#numbers = new Float64Array(count * NUMBERS_IN_CHANGE);
    for (let i = 0; i < this.#numbers.length; i++) this.#numbers[i] = reader.next();
  }

  /**
   * @param {number} index
   * @param {number} side
   */
  steps(index, side) {
    return this.#numbers[index * NUMBERS_IN_CHANGE + 2 * side];
  }

  /**
   * @param {number} index
   * @returns {Change}
   */
  change(index) {
    const [, samplesA, , samplesB, margin, verdict] = this.#numbers.subarray(index * NUMBERS_IN_CHANGE);
    const amounts = this.#sides.map(({step}, side) => this.steps(index, side) * step);
    const values = this.#sides.map(({scale}, side) => amounts[side] * scale);
    const difference = values[1] - values[0];
    return {
      amounts, values, samples: [samplesA, samplesB], verdict: VERDICTS[verdict],
      difference: Math.abs(difference) <= 1e-9 * values[0] ? 0 : difference,
      margin: margin === 0 ? 0 : 2 ** (margin / 1024 - 200),
    };
  }
}

/**
 * @param {ComparisonData} data
 * @param {number} amount
 */
export function amountText({unit}, amount) {
  if (amount === 0) return '0';
  if (unit === 'ns') return formatTime(Math.round(amount));
  if (unit === 'bytes') return formatSize(amount);
  return (amount < 100 ? Number(amount.toPrecision(3)) : Math.round(amount))
      .toLocaleString('en-US', {maximumFractionDigits: 12});
}

/**
 * @param {ComparisonData} data
 * @param {number} value
 */
export function valueText(data, value) {
  if (data.basis === 'share') return `${(100 * value).toFixed(2)}%`;
  return amountText(data, value) + (data.basis === 'per-second' && value !== 0 ? '/s' : '');
}

/**
 * @param {ComparisonData} data
 * @param {number} difference
 */
export function differenceText(data, difference) {
  const size = valueText(data, Math.abs(difference));
  return size === valueText(data, 0) ? size : `${difference > 0 ? '+' : '-'}${size}`;
}

/** @param {Change} change */
export function ratioText({values: [a, b]}) {
  if (a === 0) return 'new';
  return b === 0 ? 'gone' : (b / a).toFixed(b / a < 10 ? 2 : 0);
}

/** @param {Change} change */
export function verdictText({verdict, difference}) {
  const direction = difference > 0 ? 'more' : 'less';
  if (verdict === 'follows') return `(${direction})`;
  return verdict === 'changed' ? direction : verdict;
}

/** @type {Record<string, string>} */
export const VERDICT_MEANINGS = {
  changed: 'beyond its margin',
  follows: 'its share only moved with most others',
  unsure: 'beyond sampling noise, but it comes too unevenly to tell',
  untested: 'the number of samples is not known',
  noise: 'within its margin',
  few: 'too few samples to test',
};

/**
 * The name of a colour of the style sheet.
 * @param {Change} change
 */
export function colourOfChange({verdict, difference}) {
  if (verdict === 'noise' || verdict === 'few' || difference === 0) return 'noise';
  return `${verdict === 'changed' ? '' : 'maybe-'}${difference > 0 ? 'more' : 'less'}`;
}
