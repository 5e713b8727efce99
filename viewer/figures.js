// Numbers for people to read, spelled as base/figures.cpp spells them.

/** @import {Units} from './data.js' */

/**
 * "12,345.5". Intl is slow to start, and would hold up the first drawing.
 * @param {number} number
 */
export function formatNumber(number) {
  const [whole, fraction] = number.toFixed(number % 1 === 0 ? 0 : 6).split('.');
  return whole.replace(/\B(?=(\d{3})+$)/g, ',') + (fraction ? `.${fraction}`.replace(/\.?0+$/, '') : '');
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function formatCount(count, one, many) {
  return `${formatNumber(count)} ${count === 1 ? one : many}`;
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

/** @param {number} nanoseconds */
export function formatTime(nanoseconds) {
  if (nanoseconds >= 1e9) return `${(nanoseconds / 1e9).toFixed(2)} s`;
  if (nanoseconds >= 1e6 || nanoseconds === 0) return `${(nanoseconds / 1e6).toFixed(1)} ms`;
  return nanoseconds < 1e3 ? `${nanoseconds} ns` : `${(nanoseconds / 1e3).toFixed(1)} us`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  const names = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  let unit = 0;
  while (bytes >= 1024 ** (unit + 1) && unit + 1 < names.length) unit++;
  return `${(bytes / 1024 ** unit).toFixed(unit === 0 ? 0 : 1)} ${names[unit]}`;
}

/**
 * @param {number} amount
 * @param {string} unit
 */
function formatExactly(amount, unit) {
  return formatCount(amount, unit === 'ns' ? unit : unit.slice(0, -1), unit);
}

/**
 * @param {number} amount
 * @param {string} unit
 */
function formatReadably(amount, unit) {
  if (unit === 'ns') return formatTime(amount);
  return unit === 'bytes' ? formatSize(amount) : formatExactly(amount, unit);
}

/**
 * "50 samples (500.0 ms)"
 * @param {number} scaled
 * @param {Units} units
 */
export function formatAmount(scaled, {measure: {one, many, unit, unitsPerCount, byAmount, decimals}, total}) {
  const count = scaled / 10 ** decimals;
  if (!unit || unitsPerCount === 0) return formatCount(count, one, many);
  const exact = formatExactly(count * unitsPerCount, unit);
  const readable = formatReadably(count * unitsPerCount, unit);
  if (total) return readable === exact ? exact : `${exact} (${readable})`;
  return byAmount ? readable : `${formatCount(count, one, many)} (${readable})`;
}

/**
 * For a table: "50", or "1.2 MiB" where samples count for their amounts.
 * @param {number} scaled
 * @param {Units} units
 */
export function formatBriefly(scaled, {measure: {unit, unitsPerCount, byAmount, decimals}, total}) {
  const count = scaled / 10 ** decimals;
  if (total) return formatNumber(count * (unitsPerCount || 1));
  return byAmount && (unit === 'ns' || unit === 'bytes') ? formatReadably(count, unit) : formatNumber(count);
}
