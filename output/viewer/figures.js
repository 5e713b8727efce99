// Numbers for people to read, spelled as output/figures.cpp spells them.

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
 * @param {{intervalNs: number, total: boolean}} units
 */
export function formatAmount(count, {intervalNs, total}) {
  const ns = count * intervalNs;
  const time = ns >= 1e9 ? `${(ns / 1e9).toFixed(2)} s` : `${(ns / 1e6).toFixed(1)} ms`;
  return `${total ? formatCount(ns, 'ns', 'ns') : formatCount(count, 'sample', 'samples')} (${time})`;
}
