import {byId} from './elements.js';
import {LabelFitter} from './labels.js';
import {Palette} from './palette.js';
import {ROOT} from './tree.js';

/** @import {Search} from './search.js' */
/** @import {Tree} from './tree.js' */
/** @typedef {{x: number, y: number, width: number, height: number}} Box  in CSS pixels from the canvas's corner */

const ROW = 17;
const FONT = '12px system-ui, sans-serif';
const PADDING = 3;
const NARROWEST_DRAWN = 0.25;
const NARROWEST_LABELLED = 24;
const CALLERS_KEPT_IN_VIEW = 3;

/** The flame graph. The canvas is as large as the window and draws the rows scrolled into it, however deep the tree. */
export class Graph {
  #scroller = byId('scroller', HTMLElement);
  #extent = byId('extent', HTMLElement);
  #canvas = byId('graph', HTMLCanvasElement);
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext('2d'));
  #fitter = new LabelFitter((text) => this.#context.measureText(text).width);
  #tree;
  #rootOnTop;
  #width = 0;
  #height = 0;
  #scrollRange = 0;
  /** The offset at the last drawing. A resize moves the scroll position before it is reported. */
  #lastOffset = 0;

  /** The node that fills the width. */
  zoomed = ROOT;
  /** @type {number | null} */
  selected = null;
  /** @type {Search | null} */
  search = null;

  /**
   * @param {Tree} tree
   * @param {boolean} rootOnTop
   */
  constructor(tree, rootOnTop) {
    this.#tree = tree;
    this.#rootOnTop = rootOnTop;
    this.#layOut(0);
    this.#scroller.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.#layOut(this.#lastOffset)).observe(this.#scroller);
    this.#followPixelRatio();
  }

  get rootOnTop() {
    return this.#rootOnTop;
  }

  flip() {
    const offset = this.#offset;
    this.#rootOnTop = !this.#rootOnTop;
    this.#layOut(offset);
  }

  /** @param {number} node */
  zoom(node) {
    this.zoomed = node;
    this.#layOut((this.#tree.depth[node] - CALLERS_KEPT_IN_VIEW) * ROW);
  }

  /**
   * Selects a node, and zooms and scrolls as far as it takes to show it.
   * @param {number} node
   */
  reveal(node) {
    const tree = this.#tree;
    this.selected = node;
    if (!tree.contains(this.zoomed, node) && !tree.contains(node, this.zoomed)) this.zoom(ROOT);
    if (this.box(node).width < 2) {
      let around = node;
      const mostSamples = tree.total[node] * this.#width / NARROWEST_LABELLED;
      while (around !== ROOT && tree.total[tree.parent[around]] <= mostSamples) around = tree.parent[around];
      this.zoom(around);
    }
    const near = tree.depth[node] * ROW;
    this.#scrollTo(Math.max(near + 2 * ROW - this.#height, Math.min(near - ROW, this.#offset)));
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  nodeAt(x, y) {
    if (x < 0 || x >= this.#width) return null;
    const depth = Math.floor((this.#offset + (this.#rootOnTop ? y : this.#height - y)) / ROW);
    return this.#tree.nodeAt(depth, this.#tree.start[this.zoomed] + x / this.#scale);
  }

  /**
   * @param {number} node
   * @param {number} offset
   * @returns {Box}
   */
  box(node, offset = this.#offset) {
    const {start, total, depth} = this.#tree;
    const near = depth[node] * ROW - offset;
    return {
      x: Math.max(0, (start[node] - start[this.zoomed]) * this.#scale),
      y: this.#rootOnTop ? near : this.#height - near - ROW,
      width: Math.min(this.#width, total[node] * this.#scale),
      height: ROW,
    };
  }

  draw() {
    const tree = this.#tree;
    const offset = this.#lastOffset = this.#offset;
    const firstRow = Math.floor(offset / ROW);
    const lastRow = Math.floor((offset + this.#height) / ROW);
    const palette = new Palette();
    this.#context.clearRect(0, 0, this.#width + 1, this.#height + 1);
    if (tree.total[ROOT] === 0) return;

    for (let node = this.zoomed; node !== ROOT;) {
      node = tree.parent[node];
      if (tree.depth[node] >= firstRow && tree.depth[node] <= lastRow) this.#drawNode(node, offset, palette);
    }
    // Of the frames that share a pixel, one is drawn: a gap would read as time spent in the caller itself.
    const drawnUpTo = new Float64Array(lastRow - firstRow + 1).fill(-1);
    this.#visit(lastRow, (node) => {
      const row = tree.depth[node] - firstRow;
      if (row < 0) return;
      const right = Math.ceil((tree.start[node] + tree.total[node]) * this.#scale * devicePixelRatio);
      if (right > drawnUpTo[row] || this.search?.matches(node)) this.#drawNode(node, offset, palette);
      drawnUpTo[row] = right;
    });
    if (this.selected !== null) this.#outline(this.box(this.selected), palette);
  }

  /** How far the view is scrolled away from the root. */
  get #offset() {
    return this.#rootOnTop ? this.#scroller.scrollTop : this.#scrollRange - this.#scroller.scrollTop;
  }

  /** Pixels for a sample. */
  get #scale() {
    return this.#width / this.#tree.total[this.zoomed];
  }

  /**
   * Visits the zoomed node and its descendants, but not the descendants of one that is too narrow to see.
   * @param {number} lastRow
   * @param {(node: number) => void} action
   */
  #visit(lastRow, action) {
    const {total, depth, end} = this.#tree;
    const fewestSamples = NARROWEST_DRAWN / this.#scale;
    for (let node = this.zoomed; node < end[this.zoomed] && depth[node] <= lastRow;) {
      action(node);
      node = total[node] < fewestSamples || depth[node] === lastRow ? end[node] : node + 1;
    }
  }

  /** @param {number} offset */
  #layOut(offset) {
    this.#width = this.#scroller.clientWidth;
    this.#height = this.#scroller.clientHeight;
    let deepest = 0;
    this.#visit(Infinity, (node) => {
      deepest = Math.max(deepest, this.#tree.depth[node]);
    });
    this.#scrollRange = Math.max(0, (deepest + 2) * ROW - this.#height);
    this.#extent.style.height = `${this.#height + this.#scrollRange}px`;

    this.#canvas.width = Math.round(this.#width * devicePixelRatio);
    this.#canvas.height = Math.round(this.#height * devicePixelRatio);
    this.#canvas.style.width = `${this.#canvas.width / devicePixelRatio}px`;
    this.#canvas.style.height = `${this.#canvas.height / devicePixelRatio}px`;
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    this.#context.font = FONT;
    this.#context.textBaseline = 'middle';
    this.#scrollTo(offset);
  }

  /** @param {number} offset */
  #scrollTo(offset) {
    this.#scroller.scrollTop = this.#rootOnTop ? offset : this.#scrollRange - offset;
    this.draw();
  }

  /** A window that moves to another screen keeps its size and changes its pixels. */
  #followPixelRatio() {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', () => {
      this.#layOut(this.#lastOffset);
      this.#followPixelRatio();
    }, {once: true});
  }

  /**
   * @param {number} node
   * @param {number} offset
   * @param {Palette} palette
   */
  #drawNode(node, offset, palette) {
    const context = this.#context;
    const frame = this.#tree.frame(node);
    const matched = this.search?.matches(node) ?? false;
    const faded = !matched && (this.search !== null || node < this.zoomed);
    const {fill, ink} = palette.paint(matched ? 'match' : frame.kind.id);
    const {x, y, width} = this.box(node, offset);
    const ratio = devicePixelRatio;
    const snap = (/** @type {number} */ at) => Math.round(at * ratio) / ratio;
    const gap = width > 4 ? 1 : 0;

    context.globalAlpha = faded ? 0.3 : 1;
    context.fillStyle = fill;
    context.fillRect(snap(x), snap(y), Math.max(1 / ratio, snap(x + width - gap) - snap(x)), snap(ROW - 1));
    context.globalAlpha = 1;
    const label = width < NARROWEST_LABELLED ? '' : this.#fitter.fit(frame, width - 2 * PADDING);
    if (label === '') return;
    context.fillStyle = faded ? palette.paint('text').fill : ink;
    context.fillText(label, snap(x + PADDING), snap(y + ROW / 2));
  }

  /**
   * @param {Box} box
   * @param {Palette} palette
   */
  #outline({x, y, width, height}, palette) {
    this.#context.strokeStyle = palette.paint('text').fill;
    this.#context.lineWidth = 2;
    this.#context.strokeRect(Math.round(x), Math.round(y), Math.max(1, Math.round(width) - 1), height - 1);
  }
}
