import {formatShare} from './figures.js';

/** @import {Frame} from './data.js' */
/** @import {Query} from './query.js' */
/** @import {Tree, TreeNode} from './tree.js' */

export class Search {
  #tree;
  #query;
  #matchesLauncher;
  /**
   * The matches that lie in no other, the widest first, as far as they were asked for.
   * @type {TreeNode[]}
   */
  #found = [];
  /** Where to look for more, the most promising last. */
  #pending;
  #position = -1;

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
    this.#pending = [tree.root];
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
   * Forwards it starts again after the last; backwards it stops at the first.
   * @param {1 | -1} step
   * @returns {TreeNode | undefined}
   */
  nextMatch(step) {
    this.#position = Math.max(0, this.#position + step);
    if (this.#position === this.#found.length) this.#findAnother();
    if (this.#position === this.#found.length) this.#position = 0;
    return this.#found[this.#position];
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

  #findAnother() {
    const pending = this.#pending;
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (this.matches(node)) {
        this.#found.push(node);
        return;
      }
      for (const child of this.#tree.children(node)) {
        const samples = this.samplesIn(child);
        if (samples === 0) continue;
        let place = pending.length;
        while (place > 0 && this.samplesIn(pending[place - 1]) > samples) place--;
        pending.splice(place, 0, child);
      }
    }
  }
}
