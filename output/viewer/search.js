import {formatShare} from './figures.js';

/** @import {Frame} from './data.js' */
/** @import {Tree, TreeNode} from './tree.js' */

/**
 * Case matters only if the query has a capital. What is no regular expression, such as "operator(", is plain text.
 * @param {string} query
 */
function compileQuery(query) {
  const flags = /(?<!\\)\p{Lu}/u.test(query) ? '' : 'i';
  try {
    const pattern = new RegExp(query, flags);
    pattern.test('');  // one that is too large fails only now
    return {test: (/** @type {string} */ text) => pattern.test(text), literal: false};
  } catch {
    return {test: (/** @type {string} */ text) => (flags ? text.toLowerCase() : text).includes(query), literal: true};
  }
}

export class Search {
  #tree;
  #test;
  /** By label: 0 if not tried yet, 1 for a match, 2 for none. */
  #verdicts;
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
   * @param {string} query
   */
  constructor(tree, query) {
    const {test, literal} = compileQuery(query);
    const {stacks, selfByStack, totalByStack} = tree;
    this.#tree = tree;
    this.#test = test;
    this.literal = literal;
    this.#verdicts = new Uint8Array(stacks.labelCount);
    this.#verdicts[stacks.rootFrame.labelId] = 2;
    this.#verdicts[stacks.launcherFrame.labelId] =
        [...stacks.launcherFrames].some((frame) => this.matchesFrame(frame)) ? 1 : 2;
    const matched = new Float64Array(stacks.size);
    for (const first of stacks.outermost((frame) => this.matchesFrame(frame), totalByStack)) {
      for (let stack = first; stack < stacks.end[first]; stack++) matched[stack] = selfByStack[stack];
    }
    /** The samples of a node whose stacks have a match, each counted once. */
    this.samplesIn = tree.weigher(matched);
    this.#pending = [tree.root];
  }

  /** @param {Frame} frame */
  matchesFrame({labelId, label, className}) {
    // Stack traces and source code spell a class with dots, so that spelling is found too.
    this.#verdicts[labelId] ||= this.#test(label) || (className && this.#test(label.replaceAll('/', '.'))) ? 1 : 2;
    return this.#verdicts[labelId] === 1;
  }

  /** @param {TreeNode} node */
  matches({frame, folded}) {
    return this.matchesFrame(frame) || folded.some((each) => this.matchesFrame(each));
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
    const how = this.literal ? ' (not a regex, so taken as plain text)' : '';
    if (this.samplesIn(root) === 0) return `No match${how}`;
    const inZoom = zoomed === root ? '' : `, ${formatShare(this.samplesIn(zoomed), zoomed.total)} of the zoom`;
    return `Matched ${formatShare(this.samplesIn(root), whole)}${inZoom}${how}`;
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
