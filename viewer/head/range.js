// Chooses a range of the timeline: by dragging, with the arrow keys, or by typing its ends.
import {byId} from '../elements.js';
import {formatSeconds, roundStep} from './timeline.js';

/** @import {Go} from '../address.js' */
/** @import {Filter} from '../filter.js' */
/** @import {Tooltip} from '../tooltip.js' */
/** @import {Timeline} from './timeline.js' */

const SHORTEST_DRAG = 3;
const KEY_STEPS = 50;
const KEYED_RANGE = 5;

export class RangeChooser {
  #track = byId('track', HTMLElement);
  #ends = [byId('from', HTMLInputElement), byId('to', HTMLInputElement)];
  #timeline;
  #tooltip;
  #go;
  /** @type {Filter | null} */
  #filter = null;
  /** @type {MouseEvent | null} */
  #dragStart = null;
  #isTyped = false;

  /**
   * @param {Timeline} timeline
   * @param {Tooltip} tooltip
   * @param {Go} go
   */
  constructor(timeline, tooltip, go) {
    this.#timeline = timeline;
    this.#tooltip = tooltip;
    this.#go = go;
    this.#track.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      this.#dragStart = event;
      this.#track.setPointerCapture(event.pointerId);
    });
    this.#track.addEventListener('pointermove', (event) => this.#move(event));
    this.#track.addEventListener('pointerup', (event) => this.#release(event));
    this.#track.addEventListener('pointercancel', () => this.#filter && this.show(this.#filter));
    this.#track.addEventListener('pointerleave', () => tooltip.hide());
    this.#track.addEventListener('keydown', (event) => this.#press(event));
    // The two ends are one choice, which the first alone would often make backwards.
    const ends = byId('ends', HTMLElement);
    ends.addEventListener('keydown', (event) => event.key === 'Enter' && this.#type(true));
    ends.addEventListener('focusout', ({relatedTarget}) =>
      !this.#ends.some((input) => input === relatedTarget) && this.#type(false));
    ends.addEventListener('input', () => {
      this.#isTyped = true;
      this.#ends[1].setCustomValidity('');
    });
  }

  /** @param {Filter} filter */
  show(filter) {
    const {span} = this.#timeline;
    this.#filter = filter;
    this.#dragStart = null;
    this.#isTyped = false;
    this.#ends[1].setCustomValidity('');
    this.#ends[0].value = filter.from > 0 ? formatSeconds(filter.from) : '';
    this.#ends[1].value = filter.to < Infinity ? formatSeconds(filter.to) : '';
    this.#ends[1].placeholder = formatSeconds(Math.ceil(span / 1e3) * 1e3);
    this.#outline(filter.from, filter.to);
    byId('range', HTMLElement).hidden = !filter.hasRange;
  }

  /** @param {MouseEvent} event */
  #timeAt({clientX}) {
    const {left, width} = this.#track.getBoundingClientRect();
    const {span} = this.#timeline;
    const time = span * Math.max(0, Math.min(1, (clientX - left) / width));
    // No more digits than a pixel is worth.
    const grain = 10 ** Math.floor(Math.log10(Math.max(1, span / width)));
    return time === span ? time : Math.round(time / grain) * grain;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #outline(from, to) {
    const {span} = this.#timeline;
    const share = (/** @type {number} */ time) => 100 * Math.max(0, Math.min(1, time / span));
    const range = byId('range', HTMLElement);
    range.hidden = false;
    range.style.left = `${share(from)}%`;
    range.style.right = `${100 - share(to)}%`;
  }

  /**
   * @param {MouseEvent} start
   * @param {MouseEvent} end
   */
  #between(start, end) {
    return [this.#timeAt(start), this.#timeAt(end)].sort((a, b) => a - b);
  }

  /** @param {MouseEvent} event */
  #move(event) {
    if (!this.#dragStart) {
      this.#tooltip.showText(this.#timeline.describe(this.#timeAt(event)), event.clientX, event.clientY);
      return;
    }
    const [from, to] = this.#between(this.#dragStart, event);
    this.#outline(from, to);
    this.#tooltip.showText([`${formatSeconds(from)} to ${formatSeconds(to)} s`], event.clientX, event.clientY);
  }

  /** @param {MouseEvent} event */
  #release(event) {
    const start = this.#dragStart;
    if (!start || !this.#filter) return;
    this.show(this.#filter);
    this.#tooltip.hide();
    const [from, to] = Math.abs(event.clientX - start.clientX) < SHORTEST_DRAG ? [0, Infinity] :
      this.#between(start, event);
    this.#choose(from, to);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (!this.#filter || event.altKey || !['ArrowLeft', 'ArrowRight', 'Escape'].includes(event.key)) return;
    // With no range to take off, Escape goes on to the zoom.
    if (event.key === 'Escape' && !this.#filter.hasRange) return;
    event.preventDefault();
    const {span} = this.#timeline;
    const step = roundStep(span / KEY_STEPS);
    const [from, to] = [this.#filter.from, Math.min(span, this.#filter.to)];
    const move = event.key === 'ArrowLeft' ? -Math.min(step, event.shiftKey ? step : from) :
      Math.min(step, span - to);
    if (event.key === 'Escape') this.#choose(0, Infinity);
    else if (!this.#filter.hasRange) this.#choose(0, KEYED_RANGE * step, 'range');
    else if (!event.shiftKey) this.#choose(from + move, to + move, 'range');
    else if (to + move > from) this.#choose(from, to + move, 'range');
  }

  /** @param {boolean} isEntered  or else left behind */
  #type(isEntered) {
    if (!this.#isTyped || !this.#filter) return;
    const [from, to] = this.#ends.map(({value}) => (value === '' ? NaN : Number(value) * 1e6));
    if (from >= to && isEntered) {
      this.#ends[1].setCustomValidity('The range must end after it begins.');
      this.#ends[1].reportValidity();
    } else if (from >= to) {
      this.show(this.#filter);
    } else {
      this.#isTyped = false;
      this.#choose(from, to);
    }
  }

  /**
   * An end that reaches the recording's is left open, so that the last sample is not lost.
   * @param {number} from
   * @param {number} to
   * @param {string} [gesture]
   */
  #choose(from, to, gesture) {
    const {span} = this.#timeline;
    this.#go({from: from > 0 ? formatSeconds(from) : '', to: to < span ? formatSeconds(to) : ''}, gesture);
  }
}
