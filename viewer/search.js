import {formatShare} from './figures.js';

/** @import {Frame} from './data.js' */
/** @import {Query} from './query.js' */
/** @import {Tree, TreeNode} from './tree.js' */

/** So that a search of a huge graph stays quick. */
const MOST_MATCHES = 1000;
const MOST_VISITS = 50_000;

export class Search {
  #tree;
  #query;
  #matchesLauncher;

  /**
   * @param {Tree} tree
   * @param {Query} query
   */
  constructor(tree, query) {
    const {stacks, selfByStack, totalByStack} = tree;
    this.#tree = tree;
    this.#query = query;
    this.#matchesLauncher = [...stacks.launcherFrames].some(query.matches);
    const matched = new Float64Array(stacks.size);
    for (const first of stacks.outermost((frame) => this.matchesFrame(frame), totalByStack)) {
      for (let stack = first; stack < stacks.end[first]; stack++) matched[stack] = selfByStack[stack];
    }
    /** The samples of a node whose stacks have a match, each counted once. */
    this.samplesIn = tree.weigher(matched);
    this.matchedAsRegex = query.isRegex === true && this.samplesIn(tree.root) > 0;
  }

  /** @param {Frame} frame */
  matchesFrame(frame) {
    return frame.kind.id !== 'root' && this.#query.matches(frame);
  }

  /** @param {TreeNode} node */
  matches(node) {
    const {byLine, admits} = this.#query;
    if (node.frame === this.#tree.stacks.launcherFrame) return this.#matchesLauncher;
    const frames = [...node.folded, ...(byLine ? this.#tree.parts(node).map(({frame}) => frame) : [node.frame])];
    return frames.some((frame) => this.matchesFrame(frame)) && (admits?.(node) ?? true);
  }

  /**
   * The matches above a node that lie in no other there, the widest first; or else the node, if it matches.
   * @param {TreeNode} scope
   */
  matchesIn(scope) {
    const nodes = [];
    // The most promising comes last.
    const pending = [scope];
    for (let visits = 0; pending.length > 0 && nodes.length < MOST_MATCHES && visits < MOST_VISITS; visits++) {
      const node = /** @type {TreeNode} */ (pending.pop());
      if (node !== scope && this.matches(node)) nodes.push(node);
      else for (const child of this.#tree.children(node)) this.#addPromising(pending, child);
    }
    return {nodes: nodes.length === 0 && this.matches(scope) ? [scope] : nodes, isAll: pending.length === 0};
  }

  /**
   * "Matched 75.0%, 100.0% of the zoom"
   * @param {TreeNode} zoomed
   */
  describe(zoomed) {
    const {root, whole} = this.#tree;
    if (this.samplesIn(root) === 0) return 'No match';
    const inZoom = zoomed === root ? '' : `, ${formatShare(this.samplesIn(zoomed), zoomed.total)} of the zoom`;
    return `Matched ${formatShare(this.samplesIn(root), whole)}${inZoom}`;
  }

  /**
   * @param {TreeNode[]} pending
   * @param {TreeNode} node
   */
  #addPromising(pending, node) {
    const samples = this.samplesIn(node);
    if (samples === 0) return;
    let [low, high] = [0, pending.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.samplesIn(pending[middle]) > samples) high = middle;
      else low = middle + 1;
    }
    pending.splice(low, 0, node);
  }
}
