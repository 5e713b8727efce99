/** @import {Tree} from './tree.js' */

/**
 * Case matters only if the query has a capital. What is no regular expression, such as "operator(", is plain text.
 * @param {string} query
 */
function compileQuery(query) {
  const flags = /(?<!\\)\p{Lu}/u.test(query) ? '' : 'i';
  try {
    return {pattern: new RegExp(query, flags), literal: false};
  } catch {
    return {pattern: new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), flags), literal: true};
  }
}

export class Search {
  #tree;
  #frameMatches;
  #position = -1;

  /**
   * @param {Tree} tree
   * @param {string} query
   */
  constructor(tree, query) {
    const {pattern, literal} = compileQuery(query);
    this.#tree = tree;
    this.literal = literal;
    // Stack traces and source code spell a class with dots, so that spelling is found too.
    this.#frameMatches = tree.frames.map(({kind, label, className}) => kind.id !== 'root' &&
        (pattern.test(label) || (className !== '' && pattern.test(label.replaceAll('/', '.')))));
    /** The matches that lie in no other, the widest first. */
    this.outermost = this.#outermostIn(0).sort((a, b) => tree.total[b] - tree.total[a]);
  }

  /** @param {number} node */
  matches(node) {
    return this.#frameMatches[this.#tree.mainFrame[node]];
  }

  /**
   * The samples that have a match at or beyond `scope`, each counted once.
   * @param {number} scope
   */
  samplesIn(scope) {
    return this.#outermostIn(scope).reduce((sum, node) => sum + this.#tree.total[node], 0);
  }

  /**
   * @param {1 | -1} step
   * @returns {number | undefined}
   */
  nextMatch(step) {
    const count = this.outermost.length;
    this.#position = this.#position < 0 && step < 0 ? count - 1 : (this.#position + step + count) % count;
    return this.outermost[this.#position];
  }

  /** @param {number} scope */
  #outermostIn(scope) {
    const found = [];
    for (let node = scope; node < this.#tree.end[scope];) {
      if (this.matches(node)) {
        found.push(node);
        node = this.#tree.end[node];
      } else {
        node++;
      }
    }
    return found;
  }
}
