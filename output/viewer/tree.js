import {NumberReader, readFrames} from './data.js';

/** @import {Frame, PageData} from './data.js' */
/** @typedef {{frame: Frame, count: number}} Part  one of the frames that were merged into a node */

export const ROOT = 0;

/** @type {Frame} */
const ROOT_FRAME = {
  kind: {id: 'root', text: '', self: 0}, label: 'all', className: '', name: 'all', library: '', position: '', ranAs: '',
};

/** The call tree. A node is an index in preorder, so its descendants are the range up to `end[node]`. */
export class Tree {
  /** @param {PageData} data */
  constructor(data) {
    this.size = data.nodeCount;
    this.frames = [...readFrames(data), ROOT_FRAME];
    this.encoded = data.nodes;
    this.parent = new Uint32Array(this.size);
    this.end = new Uint32Array(this.size).fill(this.size);
    this.depth = new Uint32Array(this.size);
    /** The part with the most samples, which gives the node its colour. */
    this.mainFrame = new Uint32Array(this.size);
    this.partsAt = new Uint32Array(this.size);
    /** How many samples lie to the left. */
    this.start = new Float64Array(this.size);
    this.total = new Float64Array(this.size);
    this.mainFrame[ROOT] = this.frames.length - 1;
    this.#readNodes();
  }

  #readNodes() {
    const numbers = new NumberReader(this.encoded);
    for (let node = 1; node < this.size; node++) {
      let parent = node - 1;
      let start = this.start[parent];
      for (let closed = numbers.next(); closed > 0; closed--) {
        this.end[parent] = node;
        start = this.start[parent] + this.total[parent];
        parent = this.parent[parent];
      }
      this.parent[node] = parent;
      this.depth[node] = this.depth[parent] + 1;
      this.start[node] = start;
      this.partsAt[node] = numbers.at;
      for (let parts = numbers.next(), most = 0; parts > 0; parts--) {
        const frame = numbers.next();
        const count = numbers.next();
        this.total[node] += count;
        if (count > most) {
          most = count;
          this.mainFrame[node] = frame;
        }
      }
      if (parent === ROOT) this.total[ROOT] += this.total[node];
    }
  }

  /** @param {number} node */
  frame(node) {
    return this.frames[this.mainFrame[node]];
  }

  /**
   * @param {number} node
   * @returns {Part[]}
   */
  parts(node) {
    if (node === ROOT) return [];
    const numbers = new NumberReader(this.encoded, this.partsAt[node]);
    return Array.from({length: numbers.next()}, () => ({frame: this.frames[numbers.next()], count: numbers.next()}));
  }

  /** @param {number} node */
  children(node) {
    const children = [];
    for (let child = node + 1; child < this.end[node]; child = this.end[child]) children.push(child);
    return children;
  }

  /** @param {number} node */
  self(node) {
    return this.children(node).reduce((rest, child) => rest - this.total[child], this.total[node]);
  }

  /**
   * The node itself if it has no children.
   * @param {number} node
   */
  widestChild(node) {
    const children = this.children(node);
    return children.reduce((a, b) => (this.total[b] > this.total[a] ? b : a), children[0] ?? node);
  }

  /**
   * The next node on the same row within `scope`, or the node itself if there is none.
   * @param {number} node
   * @param {1 | -1} step
   * @param {number} scope
   */
  neighbour(node, step, scope) {
    for (let other = node + step; this.contains(scope, other); other += step) {
      if (this.depth[other] === this.depth[node]) return other;
    }
    return node;
  }

  /**
   * @param {number} outer
   * @param {number} inner
   */
  contains(outer, inner) {
    return outer <= inner && inner < this.end[outer];
  }

  /**
   * @param {number} depth
   * @param {number} sample  counted from the left
   * @returns {number | null}
   */
  nodeAt(depth, sample) {
    for (let node = ROOT; node < this.size && this.start[node] <= sample;) {
      if (sample >= this.start[node] + this.total[node]) node = this.end[node];
      else if (this.depth[node] === depth) return node;
      else node++;
    }
    return null;
  }
}
