// A comparison as output/diff/page.cpp writes it into the page, and its figures as output/diff/wording.cpp spells them.
import {NumberReader} from '../data.js';
import {formatSize, formatTime} from '../figures.js';

/** @import {Overview, StackData} from '../data.js' */

/** @typedef {Overview & {step: number}} Side  amounts are counted in steps */
/** @typedef {{id: string, title: string, column: string, names: string[], changes: string}} TableData */

/**
 * @typedef {object} Basis
 * @property {'share' | 'absolute' | 'per-second'} id
 * @property {number[]} scales  by side: what makes a value of an amount, or 0 if nothing does
 * @property {string[]} explanations  the first two are about the basis and about what one run a side shows
 */

/**
 * @typedef {object} ComparisonMembers
 * @property {string} title
 * @property {string[]} caveats
 * @property {Basis[]} bases  in the order of the ids above
 * @property {string} firstBasis  the one to open on
 * @property {string} unit  of the amounts: ns, bytes, events, or empty if they are only counts
 * @property {boolean} lines  whether each source line has its own frame
 * @property {boolean} reverse  whether the stacks run from the leaf to the root
 * @property {boolean} inverted
 * @property {Side[]} sides  A and B
 * @property {TableData[]} tables
 * @property {string} changes  numbers, for each stack in the order that Figures reads them
 */

/** @typedef {ComparisonMembers & StackData} ComparisonData */
/** @typedef {ComparisonData & {basis: Basis}} Compared  on the basis that was chosen */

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
export const VERDICTS = ['changed', 'share-only', 'follows', 'unsure', 'untested', 'noise', 'few'];

const NUMBERS_IN_CHANGE = 7;
const VERDICT_CODES = 8;

/** The changes of a table's rows or of the stacks. There may be millions, so each becomes an object on demand. */
export class Figures {
  #numbers;

  /**
   * @param {string} encoded  for each side its steps and its samples, then for each basis one number that holds the
   *     margin's logarithm and the verdict
   * @param {number} count
   */
  constructor(encoded, count) {
    const reader = new NumberReader(encoded);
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
   * @param {Compared} data
   * @param {number} index
   * @returns {Change}
   */
  change({sides, bases, basis}, index) {
    const numbers = this.#numbers.subarray(index * NUMBERS_IN_CHANGE);
    const judgement = numbers[2 * sides.length + bases.indexOf(basis)];
    const margin = Math.floor(judgement / VERDICT_CODES);
    const amounts = sides.map(({step}, side) => this.steps(index, side) * step);
    const values = amounts.map((amount, side) => amount * basis.scales[side]);
    const difference = values[1] - values[0];
    return {
      amounts, values, samples: [numbers[1], numbers[3]], verdict: VERDICTS[judgement % VERDICT_CODES],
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
 * @param {Compared} data
 * @param {number} value
 * @param {Basis} basis
 */
export function valueText(data, value, {id} = data.basis) {
  if (id === 'share') return `${(100 * value).toFixed(2)}%`;
  return amountText(data, value) + (id === 'per-second' && value !== 0 ? '/s' : '');
}

/**
 * A side's value and then its amount and its share, unless that is the value: ['12.00%', '1.20 s']
 * @param {Compared} data
 * @param {number} amount
 * @param {number} side
 */
export function sideTexts(data, amount, side) {
  const [share, absolute] = data.bases;
  return [...new Set([data.basis, absolute, share])].map((each) => valueText(data, amount * each.scales[side], each));
}

/**
 * "12.00% (1.20 s) in A and 6.00% (1.10 s) in B"
 * @param {Compared} data
 * @param {number[]} amounts
 */
export function bothSidesText(data, amounts) {
  return SIDE_NAMES.map((name, side) => {
    const [value, ...others] = sideTexts(data, amounts[side], side);
    return `${value} (${others.join(', ')}) in ${name}`;
  }).join(' and ');
}

/**
 * @param {Compared} data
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
  if (verdict === 'changed') return `${difference > 0 ? 'higher' : 'lower'} in this run`;
  return verdict === 'follows' ? 'with the rest' : verdict.replace('-', ' ');
}

/** @type {Record<string, string>} */
export const VERDICT_MEANINGS = {
  'changed': 'beyond sampling noise, though another run may differ as much',
  'share-only': 'its amount stayed, or went the other way',
  'follows': 'its share only moved with most others',
  'unsure': 'beyond sampling noise, but it comes too unevenly to tell',
  'untested': 'the number of samples is not known',
  'noise': 'within its margin',
  'few': 'too few samples to test',
};

/**
 * The name of a colour of the style sheet.
 * @param {Compared} data
 * @param {Change} change
 */
export function colourOfChange({basis}, {verdict, difference, amounts: [a, b]}) {
  if (verdict === 'noise' || verdict === 'few' || difference === 0) return 'noise';
  const direction = difference > 0 ? 'more' : 'less';
  if (verdict === 'changed') return direction;
  const amountDiffers = basis.id === 'share' && difference * (b - a) <= 0;
  return verdict === 'share-only' || verdict === 'follows' || amountDiffers ? 'share-only' : `maybe-${direction}`;
}
