import {EMPTY_STACK, Stacks} from '../stacks.js';
import {Tree} from '../tree.js';
import {Figures} from './comparison.js';

/** @import {Frame} from '../data.js' */
/** @import {TreeNode} from '../tree.js' */
/** @import {ComparisonData} from './comparison.js' */

export const WIDTHS = [
  {id: '', text: 'Both', title: 'As wide as A and B together', sides: [0, 1]},
  {id: 'a', text: 'A', title: 'As wide as in A: what is new does not show', sides: [0]},
  {id: 'b', text: 'B', title: 'As wide as in B: what is gone does not show', sides: [1]},
];

/** The stacks of both sides. They are merged by label already, so each node of a tree is one stack. */
export class ComparedStacks {
  #sides;
  #stacks;
  #figures;
  /** @type {Map<string, Tree>} */
  #trees = new Map();
  /** @type {WeakMap<TreeNode, number>} */
  #stackOfNode = new WeakMap();

  /** @param {ComparisonData} data */
  constructor(data) {
    this.#sides = data.sides;
    this.#stacks = new Stacks(data);
    this.#figures = new Figures(data.sides, data.changes, data.stackCount);
  }

  /** @param {typeof WIDTHS[number]} widths */
  tree({id, sides}) {
    const tree = this.#trees.get(id) ?? new Tree(this.#stacks, this.#selfWidths(sides));
    this.#trees.set(id, tree);
    this.#stackOfNode.set(tree.root, EMPTY_STACK);
    return tree;
  }

  /** @param {TreeNode} node  of one of those trees */
  changeAt(node) {
    const unknown = [];
    for (let at = node; at.parent && !this.#stackOfNode.has(at); at = at.parent) unknown.push(at.parent);
    for (const parent of unknown.reverse()) this.#placeChildren(parent);
    return this.#figures.change(this.#stackOfNode.get(node) ?? EMPTY_STACK);
  }

  /**
   * By side: the value of the stacks that have such a frame.
   * @param {(frame: Frame) => boolean} isChosen
   */
  valuesWith(isChosen) {
    const found = this.#stacks.outermost(isChosen, this.tree(WIDTHS[0]).totalByStack);
    return this.#sides.map(({scale, step}, side) =>
      scale * step * found.reduce((sum, stack) => sum + this.#figures.steps(stack, side), 0));
  }

  /** @param {TreeNode} parent */
  #placeChildren(parent) {
    const {end} = this.#stacks;
    const caller = this.#stackOfNode.get(parent) ?? EMPTY_STACK;
    const byLabel = new Map();
    for (let stack = caller + 1; stack < end[caller]; stack = end[stack]) {
      byLabel.set(this.#stacks.frame(stack).labelId, stack);
    }
    for (const child of parent.knownChildren ?? []) this.#stackOfNode.set(child, byLabel.get(child.frame.labelId));
  }

  /** @param {number[]} sides */
  #selfWidths(sides) {
    const {size, parent} = this.#stacks;
    const widths = new Float64Array(size);
    for (const side of sides) {
      // In whole steps, so that no rounding leaves a sliver of what a side does not have.
      const self = new Float64Array(size);
      for (let stack = 0; stack < size; stack++) {
        self[stack] = this.#figures.steps(stack, side);
        if (stack !== EMPTY_STACK) self[parent[stack]] -= self[stack];
      }
      const {scale, step} = this.#sides[side];
      for (let stack = 0; stack < size; stack++) widths[stack] += self[stack] * step * scale;
    }
    return widths;
  }
}
