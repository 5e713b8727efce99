// The lengths of all calls of one name. A click or a drag chooses a range of them.
import {button, element, pressed, titled} from '../elements.js';
import {formatCount, formatTime} from '../figures.js';
import {bucketStart} from '../spans.js';

/** @import {Scene} from '../scene.js' */
/** @import {SpanName} from '../spans.js' */

const MOST_BARS = 48;

/** @param {number[]} band */
export function describeBand([from, to]) {
  const start = formatTime(bucketStart(from));
  return bucketStart(to) > 1e14 ? `${start} or more` : `${start} to ${formatTime(bucketStart(to))}`;
}

/** @param {SpanName} span */
function barsOf({buckets}) {
  const [first, end] = [buckets[0][0], buckets[buckets.length - 1][0] + 1];
  const step = Math.ceil((end - first) / MOST_BARS);
  const bars = Array.from({length: Math.ceil((end - first) / step)},
      (_, i) => ({from: first + i * step, to: Math.min(first + (i + 1) * step, end), count: 0}));
  for (const [bucket, count] of buckets) bars[Math.floor((bucket - first) / step)].count += count;
  return bars;
}

/**
 * Both axes are logarithmic, or a few slow calls would not show beside many typical ones.
 * @param {Scene} scene
 * @param {number} name
 * @param {SpanName} span
 */
export function histogram({go, slice: {filter: {spans}}}, name, span) {
  if (span.buckets.length === 0) return [];
  const bars = barsOf(span);
  const most = Math.max(...bars.map(({count}) => count));
  const band = spans.name === name ? spans.band : null;
  const choose = (/** @type {number} */ from, /** @type {number} */ to) =>
    go({span: String(name), band: `${from}.${to}`, call: ''});
  let dragged = -1;
  const buttons = bars.map(({from, to, count}, i) => {
    const text = `${describeBand([from, to])}: ${formatCount(count, 'call', 'calls')}`;
    const isSlow = to > span.slowStart && span.causes.length > 0;
    const bar = button(isSlow ? 'slow' : '', `bar ${from}`, () => choose(from, to));
    bar.style.setProperty('--share', `${100 * Math.log1p(count) / Math.log1p(most)}%`);
    bar.setAttribute('aria-label', text);
    bar.addEventListener('pointerdown', () => (dragged = i));
    bar.addEventListener('pointerup', () => {
      if (dragged >= 0 && dragged !== i) choose(bars[Math.min(dragged, i)].from, bars[Math.max(dragged, i)].to);
      dragged = -1;
    });
    // With Shift, a key can widen the range as a drag does.
    bar.addEventListener('click', (event) => {
      if (event.shiftKey && band) choose(Math.min(from, band[0]), Math.max(to, band[1]));
    });
    return pressed(titled(bar, text), band !== null && to > band[0] && from < band[1]);
  });
  const marks = [bars[0].from, bars[bars.length >> 1].from, bars[bars.length - 1].to];
  return [element('div', 'histogram', ...buttons),
    element('div', 'axis', ...marks.map((bucket) => element('span', '', formatTime(bucketStart(bucket)))))];
}
