// The samples over time, under the JVM's pauses and the deoptimizations.
import {byId, element, refill, swatch, titled} from '../elements.js';
import {formatAmount, formatCount} from '../figures.js';
import {followPixelRatio, Palette, sizeCanvas} from '../palette.js';
import {PAUSE_PARTS, Pauses} from './pauses.js';

/** @import {PageData} from '../data.js' */
/** @import {Scene} from '../scene.js' */

const LANE = 8;
const BARS = 26;
const LOWEST_PAUSE = 2;
const AXIS = 14;
const NARROWEST_BIN = 3;
const SAMPLES_FOR_A_BIN = 4;
const FEWEST_BINS = 50;
const TICK_DISTANCE = 90;

/** @param {number} microseconds */
export function formatSeconds(microseconds) {
  return String(Math.round(microseconds) / 1e6);
}

/**
 * The least of 1, 2, 5, 10, 20 and so on that is no less.
 * @param {number} length
 */
export function roundStep(length) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, length)));
  return power * ([1, 2, 5].find((factor) => factor * power >= length) ?? 10);
}

/**
 * Of the chosen threads and site.
 * @param {Scene} scene
 */
function deoptTimes({incidents, slice: {filter}}) {
  return incidents.filter(({thread, site}) => filter.takesThread[thread] && site === (filter.site ?? site))
      .map(({time}) => time);
}

/**
 * By activity, of which an event that has none has one.
 * @param {Scene} scene
 */
function coloursOf({slice: {filter: {activities}}}) {
  return activities.length === 0 ? ['amount'] : activities.map(({id}) => `work-${id}`);
}

export class Timeline {
  #track = byId('track', HTMLElement);
  #context = /** @type {CanvasRenderingContext2D} */ (byId('history', HTMLCanvasElement).getContext('2d'));
  #pauses;
  /** @type {Scene | null} */
  #scene = null;
  #width = 0;
  #binLength = 1;
  /** By bin, and then by activity. */
  #bins = new Float64Array();

  /** @param {PageData} data */
  constructor(data) {
    this.#pauses = new Pauses(data.pauses);
    this.span = data.end;
    for (const id of ['track', 'marks', 'ends']) byId(id, HTMLElement).hidden = this.span === 0;
    new ResizeObserver(() => this.#width !== this.#track.clientWidth && this.#draw()).observe(this.#track);
    followPixelRatio(() => this.#draw());
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    const {from, to} = scene.slice.filter;
    refill('marks', this.#describeMarks(scene, from, to).map(({colour, brief, text}) =>
      titled(element('span', '', swatch(colour), brief), text)));
    this.#draw();
  }

  /**
   * What lies under the pointer.
   * @param {number} time
   */
  describe(time) {
    if (!this.#scene) return [];
    const bin = Math.floor(time / this.#binLength);
    const from = bin * this.#binLength;
    const kinds = coloursOf(this.#scene).length;
    const count = this.#bins.subarray(bin * kinds, (bin + 1) * kinds).reduce((a, b) => a + b, 0);
    const to = from + this.#binLength;
    return [`${formatSeconds(from)} to ${formatSeconds(to)} s`, formatAmount(Math.round(count), this.#scene.units),
      ...this.#describeMarks(this.#scene, from, to).map(({text}) => text)];
  }

  /**
   * @param {Scene} scene
   * @param {number} from
   * @param {number} to
   */
  #describeMarks(scene, from, to) {
    const deopts = deoptTimes(scene).filter((time) => time >= from && time < to);
    const deoptCount = formatCount(deopts.length, 'deoptimization', 'deoptimizations');
    const text = scene.data.whyNoDeopts ? 'deoptimizations not captured' : deoptCount;
    return [...this.#pauses.describe(from, to), {colour: 'deopt', brief: text, text}];
  }

  /** @param {number} time */
  #x(time) {
    return time * this.#width / this.span;
  }

  #draw() {
    this.#width = this.#track.clientWidth;
    if (!this.#scene || this.#width === 0) return;
    const palette = new Palette();
    sizeCanvas(this.#context, this.#width, 2 * LANE + BARS + AXIS);
    this.#context.clearRect(0, 0, this.#width + 1, 2 * LANE + BARS + AXIS + 1);
    this.#fillBins(this.#scene);
    this.#drawBars(this.#scene, palette);
    this.#drawPauses(palette);
    this.#drawDeopts(this.#scene, palette);
    this.#drawAxis(palette);
  }

  /** @param {Scene} scene */
  #fillBins(scene) {
    const {samples, filter, takesSample} = scene.slice;
    const activities = coloursOf(scene);
    const wanted = Math.min(this.#width / NARROWEST_BIN, Math.max(FEWEST_BINS, samples.length / SAMPLES_FOR_A_BIN));
    const length = this.#binLength = roundStep(this.span / wanted);
    const bins = this.#bins = new Float64Array((Math.floor(this.span / length) + 1) * activities.length);
    const activityOf = [...filter.works.map(({activity}) => activities.indexOf(`work-${activity}`)), 0];
    const {time, duration, thread, work} = samples;
    const {takesThread, takesWork} = filter;
    for (let i = 0; i < samples.length; i++) {
      if (!takesThread[thread[i]] || !takesWork[work[i]] || takesSample?.[i] === 0) continue;
      // The parts are not rounded, or idle threads would all have their counts in the same bins.
      const first = Math.max(0, Math.floor((time[i] - (duration?.[i] ?? 0)) / length));
      for (let bin = first, before = 0; bin * length <= time[i]; bin++) {
        const upToEnd = samples.countBefore(i, (bin + 1) * length);
        bins[bin * activities.length + activityOf[work[i]]] += upToEnd - before;
        before = upToEnd;
      }
    }
  }

  /**
   * @param {Scene} scene
   * @param {Palette} palette
   */
  #drawBars(scene, palette) {
    const activities = coloursOf(scene);
    const tops = new Float64Array(this.#bins.length / activities.length);
    this.#bins.forEach((count, i) => {
      tops[Math.floor(i / activities.length)] += count;
    });
    const scale = BARS / Math.max(...tops);
    const edge = (/** @type {number} */ bin) =>
      Math.round(this.#x(bin * this.#binLength) * devicePixelRatio) / devicePixelRatio;
    for (let activity = activities.length - 1; activity >= 0; activity--) {
      this.#context.fillStyle = palette.paint(activities[activity]).fill;
      tops.forEach((top, bin) => {
        const count = this.#bins[bin * activities.length + activity];
        if (count === 0) return;
        this.#context.fillRect(edge(bin), 2 * LANE + BARS - top * scale, edge(bin + 1) - edge(bin), count * scale);
        tops[bin] -= count;
      });
    }
  }

  /**
   * A column is as high as the share of its time for which threads were stopped, so that many short pauses do not
   * look like one long one.
   * @param {Palette} palette
   */
  #drawPauses(palette) {
    this.#pauses.sharesOfColumns(this.span / this.#width).forEach((shares, x) => {
      const stopped = shares.reduce((a, b) => a + b, 0);
      const height = Math.max(LOWEST_PAUSE, Math.min(1, stopped) * (LANE - 1));
      let top = LANE - 1 - height;
      shares.forEach((share, part) => {
        this.#context.fillStyle = palette.paint(PAUSE_PARTS[part]).fill;
        this.#context.fillRect(x, top, 1, height * share / stopped);
        top += height * share / stopped;
      });
    });
  }

  /**
   * @param {Scene} scene
   * @param {Palette} palette
   */
  #drawDeopts(scene, palette) {
    const context = this.#context;
    context.fillStyle = palette.paint('deopt').fill;
    const places = deoptTimes(scene).map((time) => this.#x(time));
    for (const x of new Set(places.map(Math.round))) {
      context.beginPath();
      context.moveTo(x - 3, LANE);
      context.lineTo(x + 3, LANE);
      context.lineTo(x, 2 * LANE - 1);
      context.fill();
    }
  }

  /** @param {Palette} palette */
  #drawAxis(palette) {
    const context = this.#context;
    const step = roundStep(this.span * TICK_DISTANCE / this.#width);
    context.font = '11px system-ui, sans-serif';
    context.fillStyle = palette.paint('faint').fill;
    for (let time = 0; time < this.span; time += step) {
      const x = Math.round(this.#x(time));
      context.fillRect(x, 2 * LANE + BARS, 1, AXIS - 3);
      context.fillText(`${formatSeconds(time)} s`, x + 4, 2 * LANE + BARS + AXIS - 3);
    }
  }
}
