// Slow calls against typical ones: the graph has the widths of the slow, and its colours tell what they have more of.
import {formatShare, formatTime} from './figures.js';
import {shareRow} from './tooltip.js';

/** @import {Slice} from './slice.js' */
/** @import {Tree, TreeNode} from './tree.js' */

/** By the part of a frame's time that typical calls do not have. */
export const CONTRAST_COLOURS = [
  {id: 'only-slow', text: 'nearly all extra', least: 0.9},
  {id: 'more-slow', text: 'longer in slow calls', least: 0.33},
  {id: 'as-typical', text: 'about as in typical calls, or less', least: -Infinity},
];

export class Contrast {
  #slow;
  #typical;
  #means;

  /**
   * @param {Slice} slow
   * @param {Slice} typical
   */
  constructor(slow, typical) {
    this.#slow = slow;
    this.#typical = typical;
    this.#means = [slow, typical].map(({filter}) => filter.spans.mean);
  }

  /**
   * Its nanoseconds in a mean slow call and in a mean typical one. The tree runs from the root.
   * @param {Tree} tree
   * @param {TreeNode} node
   */
  #timesOf(tree, node) {
    const {total, totals} = this.#typical;
    const typical = node.parent ? tree.stacksOf(node).reduce((sum, stack) => sum + totals[stack], 0) : total;
    return [this.#means[0] * node.total / (this.#slow.total || 1), this.#means[1] * typical / (total || 1)];
  }

  /**
   * @param {Tree} tree
   * @param {TreeNode} node
   */
  colourOf(tree, node) {
    const [slow, typical] = this.#timesOf(tree, node);
    return (CONTRAST_COLOURS.find(({least}) => 1 - typical / slow >= least) ?? CONTRAST_COLOURS[2]).id;
  }

  /**
   * @param {Tree} tree
   * @param {TreeNode} node
   */
  rowsOf(tree, node) {
    return this.#timesOf(tree, node).map((time, side) => shareRow(['slow', 'typical'][side],
        formatShare(time, this.#means[side]),
        `${formatTime(Math.round(time))} of a ${['slow', 'typical'][side]} call`));
  }
}
