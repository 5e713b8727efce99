import {EMPTY_STACK, Stacks} from '../stacks.js';
import {Tree} from '../tree.js';
import {Figures} from './comparison.js';

/** @import {Frame} from '../data.js' */
/** @import {TreeNode} from '../tree.js' */
/** @import {Compared, ComparisonData} from './comparison.js' */

export const WIDTHS = [
  {id: '', text: 'Both', title: 'As wide as A and B together', sides: [0, 1]},
  {id: 'a', text: 'A', title: 'As wide as in A: what is new does not show', sides: [0]},
  {id: 'b', text: 'B', title: 'As wide as in B: what is gone does not show', sides: [1]},
];

/** The stacks of both sides. They are merged by label already, so each node of a tree is one stack. */
export class ComparedStacks {
  #sides;
  #figures;
  /** @type {Map<string, Tree>} */
  #trees = new Map();
  /** @type {WeakMap<TreeNode, number>} */
  #stackOfNode = new WeakMap();

  /** @param {ComparisonData} data */
  constructor(data) {
    this.#sides = data.sides;
    this.stacks = new Stacks(data);
    this.#figures = new Figures(data.changes, data.stackCount);
  }

  /**
   * @param {Compared} data
   * @param {typeof WIDTHS[number]} widths
   */
  tree({basis, reverse}, {id, sides}) {
    const key = `${basis.id} ${id}`;
    const tree = this.#trees.get(key) ??
        new Tree(this.stacks, this.#selfWidths(sides, basis.scales), {byWidth: reverse});
    this.#trees.set(key, tree);
    this.#stackOfNode.set(tree.root, EMPTY_STACK);
    return tree;
  }

  /**
   * @param {Compared} data
   * @param {TreeNode} node  of one of those trees
   */
  changeAt(data, node) {
    return this.#figures.change(data, this.#stackOf(node));
  }

  /**
   * By side: the amount in which a node was running.
   * @param {TreeNode} node
   * @param {boolean} isReversed  whether the stacks run from the leaves
   */
  selfAt(node, isReversed) {
    const {end, parent} = this.stacks;
    const stack = this.#stackOf(node);
    const isFunction = (/** @type {number} */ at) => !['label', 'thread'].includes(this.stacks.frame(at).kind.id);
    if (isReversed) {
      let isFirst = isFunction(stack);
      for (let at = parent[stack]; isFirst && at !== EMPTY_STACK; at = parent[at]) isFirst = !isFunction(at);
      return this.#amountsOf(isFirst ? [stack] : []);
    }
    // A label's samples count for its caller too.
    const callees = [];
    for (let at = stack + 1; at < end[stack];) {
      const isCallee = isFunction(at) || !isFunction(stack);
      if (isCallee) callees.push(at);
      at = isCallee ? end[at] : at + 1;
    }
    const inCallees = this.#amountsOf(callees);
    return this.#amountsOf([stack]).map((amount, side) => amount - inCallees[side]);
  }

  /**
   * By side: the amount of the stacks that have such a frame.
   * @param {Compared} data
   * @param {(frame: Frame) => boolean} isChosen
   */
  amountsWith(data, isChosen) {
    return this.#amountsOf(this.stacks.outermost(isChosen, this.tree(data, WIDTHS[0]).totalByStack));
  }

  /** @param {number[]} stacks */
  #amountsOf(stacks) {
    return this.#sides.map(({step}, side) =>
      step * stacks.reduce((sum, stack) => sum + this.#figures.steps(stack, side), 0));
  }

  /** @param {TreeNode} node */
  #stackOf(node) {
    const unknown = [];
    for (let at = node; at.parent && !this.#stackOfNode.has(at); at = at.parent) unknown.push(at.parent);
    for (const parent of unknown.reverse()) this.#placeChildren(parent);
    return this.#stackOfNode.get(node) ?? EMPTY_STACK;
  }

  /** @param {TreeNode} parent */
  #placeChildren(parent) {
    const {end} = this.stacks;
    const caller = this.#stackOfNode.get(parent) ?? EMPTY_STACK;
    const byLabel = new Map();
    for (let stack = caller + 1; stack < end[caller]; stack = end[stack]) {
      byLabel.set(this.stacks.frame(stack).labelId, stack);
    }
    for (const child of parent.knownChildren ?? []) this.#stackOfNode.set(child, byLabel.get(child.frame.labelId));
  }

  /**
   * @param {number[]} sides
   * @param {number[]} scales
   */
  #selfWidths(sides, scales) {
    const {size, parent} = this.stacks;
    const widths = new Float64Array(size);
    for (const side of sides) {
      // In whole steps, so that no rounding leaves a sliver of what a side does not have.
      const self = new Float64Array(size);
      for (let stack = 0; stack < size; stack++) {
        self[stack] = this.#figures.steps(stack, side);
        if (stack !== EMPTY_STACK) self[parent[stack]] -= self[stack];
      }
      const {step} = this.#sides[side];
      for (let stack = 0; stack < size; stack++) widths[stack] += self[stack] * step * scales[side];
    }
    return widths;
  }
}
