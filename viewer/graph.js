import {soon} from './deferring.js';
import {byId} from './elements.js';
import {LabelFitter} from './labels.js';
import {followPixelRatio, Palette, sizeCanvas} from './palette.js';

/** @import {Search} from './search.js' */
/** @import {Tree, TreeNode} from './tree.js' */
/** @typedef {{x: number, y: number, width: number, height: number}} Box  in CSS pixels from the canvas's corner */

const ROW = 17;
const FONT = '12px system-ui, sans-serif';
const PADDING = 3;
const NARROWEST_OPENED = 0.5;
const NARROWEST_SEEN = 2;
const NARROWEST_MEASURED = 8;
const NARROWEST_LABELLED = 24;
const NARROWEST_TAGGED = 10;
const WIDEST_TAGGED = 40;
const LONGEST_TAG = 220;
const CALLERS_KEPT_IN_VIEW = 3;
const FADED = 0.3;

/** The flame graph. The canvas is as large as the window and draws the rows scrolled into it, however deep the tree. */
export class Graph {
  #scroller = byId('scroller', HTMLElement);
  #extent = byId('extent', HTMLElement);
  #canvas = byId('graph', HTMLCanvasElement);
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext('2d'));
  #fitter = new LabelFitter((text) => this.#context.measureText(text).width);
  #width = 0;
  #height = 0;
  #scrollRange = 0;
  /** How far the view is scrolled away from the root. */
  #offset = 0;
  /** The scroll position that goes with the offset. A resize moves the real one before it is reported. */
  #scrollTop = 0;

  /** @type {TreeNode | null} */
  selected = null;
  /** @type {Search | null} */
  search = null;
  rootOnTop = false;

  /**
   * Nothing is drawn until `show` is called.
   * @param {Tree} tree
   * @param {(node: TreeNode) => string} colourOf  gives #rrggbb, or the name of a colour of the style sheet
   */
  constructor(tree, colourOf = (node) => node.frame.colour.id) {
    this.tree = tree;
    /** The node that fills the width. */
    this.zoomed = tree.root;
    this.colourOf = colourOf;
    this.#scroller.addEventListener('scroll', () => this.#scrolled());
    new ResizeObserver(() => this.#isResized && this.#layOut(this.#offset)).observe(this.#scroller);
    followPixelRatio(() => this.#layOut(this.#offset));
  }

  /**
   * The view stays where it is unless the zoom goes to another row.
   * @param {Tree} tree
   * @param {TreeNode} zoomed
   */
  show(tree, zoomed = tree.root) {
    const stays = zoomed.depth === this.zoomed.depth && tree.stacks === this.tree.stacks &&
        tree.leafFirst === this.tree.leafFirst;
    const {selected} = this;
    const isInView = selected && (zoomed.contains(selected) || selected.contains(zoomed));
    if (tree !== this.tree || !isInView) this.selected = null;
    this.tree = tree;
    this.zoomed = zoomed;
    this.#layOut(stays ? this.#offset : (zoomed.depth - CALLERS_KEPT_IN_VIEW) * ROW);
  }

  /** How far it is scrolled away from the root. */
  get offset() {
    return this.#offset;
  }

  set offset(offset) {
    this.#scrollRange = Math.max(this.#scrollRange, offset);
    this.#scrollTo(offset);
    this.draw();
  }

  /** The samples that a node needs to be seen in the present zoom. */
  get fewestSeen() {
    return NARROWEST_SEEN / this.#scale;
  }

  /**
   * `scope` if a node within it is wide enough to see there, and else a zoom nearer to the node.
   * @param {TreeNode} node
   * @param {TreeNode} scope
   */
  zoomFor(node, scope) {
    if (node.total * this.#width / scope.total >= NARROWEST_SEEN) return scope;
    let around = node;
    const mostSamples = node.total * this.#width / NARROWEST_LABELLED;
    while (around.parent && around.parent.total <= mostSamples) around = around.parent;
    return around;
  }

  /**
   * Selects a node within the zoom, and scrolls as far as it takes to show it.
   * @param {TreeNode} node
   */
  select(node) {
    this.selected = node;
    const near = node.depth * ROW;
    this.#scrollRange = Math.max(this.#scrollRange, near + 2 * ROW - this.#height);
    this.#scrollTo(Math.max(near + 2 * ROW - this.#height, Math.min(near - ROW, this.#offset)));
    this.draw();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  nodeAt(x, y) {
    if (x < 0 || x >= this.#width) return null;
    const depth = Math.floor((this.#offset + (this.rootOnTop ? y : this.#height - y)) / ROW);
    return this.tree.nodeAt(depth, this.zoomed.start + x / this.#scale);
  }

  /**
   * @param {TreeNode} node
   * @returns {Box}
   */
  box({start, total, depth}) {
    const near = depth * ROW - this.#offset;
    return {
      x: Math.max(0, (start - this.zoomed.start) * this.#scale),
      y: this.rootOnTop ? near : this.#height - near - ROW,
      width: Math.min(this.#width, total * this.#scale),
      height: ROW,
    };
  }

  draw() {
    this.#context.clearRect(0, 0, this.#width + 1, this.#height + 1);
    if (this.zoomed.total > 0) {
      const palette = new Palette();
      const lastRow = Math.floor((this.#offset + this.#height) / ROW);
      const nodes = this.#nodesInRows(Math.floor(this.#offset / ROW), lastRow);
      this.#drawBoxes(nodes, palette);
      for (const node of nodes) {
        if (node.total * this.#scale >= NARROWEST_LABELLED) this.#drawLabel(node, palette);
      }
      if (this.tree.leafFirst) this.#drawTags(nodes, palette);
      if (this.selected) this.#outline(this.box(this.selected), palette);
      // Thin towers are not measured beforehand, so there may be more to scroll to than was known.
      if (this.#offset + ROW > this.#scrollRange && nodes.some(({depth}) => depth === lastRow)) {
        this.#scrollRange += this.#height;
        this.#scrollTo(this.#offset);
      }
    }
    performance.mark('drawn');
  }

  /** Pixels for a sample. */
  get #scale() {
    return this.#width / this.zoomed.total;
  }

  get #isResized() {
    return this.#width !== this.#scroller.clientWidth || this.#height !== this.#scroller.clientHeight;
  }

  #scrolled() {
    const {scrollTop} = this.#scroller;
    if (scrollTop === this.#scrollTop || this.#isResized) return;
    this.#scrollTop = scrollTop;
    this.#offset = Math.max(0, this.rootOnTop ? scrollTop : this.#scrollRange - scrollTop);
    this.draw();
  }

  /**
   * Visits the zoomed node and its descendants from left to right, but not the descendants of a narrow one.
   * @param {number} lastRow
   * @param {number} narrowest  in pixels
   * @param {(node: TreeNode) => void} action
   */
  #visit(lastRow, narrowest, action) {
    const fewestSamples = narrowest / this.#scale;
    const pending = this.zoomed.depth <= lastRow ? [this.zoomed] : [];
    for (let node = pending.pop(); node; node = pending.pop()) {
      action(node);
      if (node.total < fewestSamples || node.depth === lastRow) continue;
      const children = this.tree.children(node);
      for (let i = children.length - 1; i >= 0; i--) pending.push(children[i]);
    }
  }

  /**
   * @param {number} firstRow
   * @param {number} lastRow
   */
  #nodesInRows(firstRow, lastRow) {
    /** @type {TreeNode[]} */
    const nodes = [];
    for (let node = this.zoomed.parent; node && node.depth >= firstRow; node = node.parent) {
      if (node.depth <= lastRow) nodes.push(node);
    }
    // Of the frames that share a pixel, one is drawn: a gap would read as time spent in the caller itself.
    const drawnUpTo = new Float64Array(lastRow - firstRow + 1).fill(-1);
    const pixels = this.#scale * devicePixelRatio;
    this.#visit(lastRow, NARROWEST_OPENED, (node) => {
      const row = node.depth - firstRow;
      if (row < 0) return;
      const right = Math.ceil((node.start + node.total) * pixels);
      if (right > drawnUpTo[row] || this.search?.matches(node)) nodes.push(node);
      drawnUpTo[row] = right;
    });
    return nodes;
  }

  /** @param {number} offset */
  #layOut(offset) {
    this.#width = this.#scroller.clientWidth;
    this.#height = this.#scroller.clientHeight;
    sizeCanvas(this.#context, this.#width, this.#height);
    this.#context.font = FONT;
    this.#context.textBaseline = 'middle';
    this.#scrollRange = Math.max(0, offset);
    this.#scrollTo(offset);
    soon(this.tree.stacks, () => this.#measureDepth() && this.draw());
    this.draw();
  }

  /** Sets how far there is to scroll, and tells whether that has moved the view. */
  #measureDepth() {
    const offset = this.#offset;
    let deepest = this.selected?.depth ?? 0;
    this.#visit(Infinity, NARROWEST_MEASURED, ({depth}) => {
      deepest = Math.max(deepest, depth);
    });
    this.#scrollRange = Math.max(0, (deepest + 2) * ROW - this.#height);
    this.#scrollTo(offset);
    return this.#offset !== offset;
  }

  /** @param {number} offset */
  #scrollTo(offset) {
    this.#offset = Math.max(0, Math.min(offset, this.#scrollRange));
    this.#extent.style.height = `${this.#height + this.#scrollRange}px`;
    this.#scroller.scrollTop = this.rootOnTop ? this.#offset : this.#scrollRange - this.#offset;
    this.#scrollTop = this.#scroller.scrollTop;
  }

  /** @param {TreeNode} node */
  #look(node) {
    if (this.search?.matches(node)) return {colour: 'match', faded: false};
    return {colour: this.colourOf(node), faded: this.search !== null || node.depth < this.zoomed.depth};
  }

  /**
   * Changing the colour costs more than filling a box, so the boxes go by colour. Matches go last, to lie on top.
   * @param {TreeNode[]} nodes
   * @param {Palette} palette
   */
  #drawBoxes(nodes, palette) {
    /** @type {Map<string, TreeNode[]>[]} */
    const [faint, full] = [new Map(), new Map()];
    for (const node of nodes) {
      const {colour, faded} = this.#look(node);
      const batches = faded ? faint : full;
      if (!batches.get(colour)?.push(node)) batches.set(colour, [node]);
    }
    const context = this.#context;
    const ratio = devicePixelRatio;
    const snap = (/** @type {number} */ at) => Math.round(at * ratio) / ratio;
    for (const batches of [faint, full]) {
      context.globalAlpha = batches === faint ? FADED : 1;
      for (const [colour, batch] of batches) {
        context.fillStyle = palette.paint(colour).fill;
        for (const node of batch) {
          const {x, y, width} = this.box(node);
          const gap = width > 4 ? 1 : 0;
          context.fillRect(snap(x), snap(y), Math.max(1 / ratio, snap(x + width - gap) - snap(x)), snap(ROW - 1));
        }
      }
    }
  }

  /**
   * @param {TreeNode} node
   * @param {Palette} palette
   */
  #drawLabel(node, palette) {
    const {x, y, width} = this.box(node);
    const mark = this.tree.isFolded(node) ? `[+${node.folded.length || ''}] ` : '';
    const room = width - 2 * PADDING - (mark ? this.#context.measureText(mark).width : 0);
    const label = room < 0 ? '' : mark + this.#fitter.fit(node.frame, room);
    if (label === '') return;
    const {colour, faded} = this.#look(node);
    const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    this.#context.fillStyle = faded ? palette.paint('text').fill : palette.paint(colour).ink;
    this.#context.fillText(label, snap(x + PADDING), snap(y + ROW / 2));
  }

  /**
   * In a flat profile even the hottest functions are too narrow for a label, so their names run along their callers.
   * @param {TreeNode[]} nodes
   * @param {Palette} palette
   */
  #drawTags(nodes, palette) {
    const context = this.#context;
    for (const node of nodes) {
      const {x, y, width} = this.box(node);
      if (node.depth !== 1 || width < NARROWEST_TAGGED || width > WIDEST_TAGGED) continue;
      const name = this.#fitter.fit(node.frame, LONGEST_TAG);
      context.save();
      context.translate(Math.round(x + width / 2), this.rootOnTop ? y + ROW : y);
      context.rotate(this.rootOnTop ? Math.PI / 2 : -Math.PI / 2);
      context.fillStyle = palette.paint('page').fill;
      context.globalAlpha = 1 - FADED / 2;
      context.fillRect(0, -NARROWEST_TAGGED / 2, context.measureText(name).width + 2 * PADDING, NARROWEST_TAGGED);
      context.fillStyle = palette.paint('text').fill;
      context.globalAlpha = 1;
      context.fillText(name, PADDING, 0);
      context.restore();
    }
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
