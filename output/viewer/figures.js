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

/** @param {number} nanoseconds */
function formatTime(nanoseconds) {
  if (nanoseconds >= 1e9) return `${(nanoseconds / 1e9).toFixed(2)} s`;
  if (nanoseconds >= 1e6 || nanoseconds === 0) return `${(nanoseconds / 1e6).toFixed(1)} ms`;
  return nanoseconds < 1e3 ? `${nanoseconds} ns` : `${(nanoseconds / 1e3).toFixed(1)} us`;
}

/** @param {number} bytes */
function formatSize(bytes) {
  const names = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  let unit = 0;
  while (bytes >= 1024 ** (unit + 1) && unit + 1 < names.length) unit++;
  return `${(bytes / 1024 ** unit).toFixed(unit === 0 ? 0 : 1)} ${names[unit]}`;
}

/**
 * @param {number} count
 * @param {{measure: Measure, total: boolean}} units
 */
export function formatAmount(count, {measure: {one, many, unit, unitsPerCount, byAmount}, total}) {
  if (!unit) return formatCount(count, one, many);
  const amount = count * unitsPerCount;
  const exact = formatCount(amount, unit === 'ns' ? unit : unit.slice(0, -1), unit);
  let readable = exact;
  if (unit === 'ns') readable = formatTime(amount);
  if (unit === 'bytes') readable = formatSize(amount);
  if (total) return readable === exact ? exact : `${exact} (${readable})`;
  return byAmount ? readable : `${formatCount(count, one, many)} (${readable})`;
}
