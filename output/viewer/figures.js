// Numbers for people to read, spelled as output/figures.cpp spells them.

/** @import {Measure} from './data.js' */

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function formatCount(count, one, many) {
  return `${count.toLocaleString('en-US')} ${count === 1 ? one : many}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole === 0 ? 0 : 100 * part / whole;
  if (percent > 0 && percent < 0.05) return '<0.1%';
  if (percent >= 99.95 && part < whole) return '>99.9%';
  return `${percent.toFixed(1)}%`;
}

/**
 * @param {number} count
 * @param {{measure: Measure, total: boolean}} units
 */
export function formatAmount(count, {measure: {one, many, unit, unitsPerCount}, total}) {
  const amount = count * unitsPerCount;
  const text = total && unit ? formatCount(amount, unit, unit) : formatCount(count, one, many);
  if (unit !== 'ns') return text;
  return `${text} (${amount >= 1e9 ? `${(amount / 1e9).toFixed(2)} s` : `${(amount / 1e6).toFixed(1)} ms`})`;
}
