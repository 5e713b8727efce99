import {EMPTY_STACK} from './stacks.js';
import {CalleeWalk, CallerWalk, Members} from './walks.js';

/** @import {Frame} from './data.js' */
/** @import {Stacks, Weights} from './stacks.js' */
/** @typedef {{frame: Frame, count: number}} Part  one of the frames that were merged into a node */

/**
 * @typedef {object} TreeOptions
 * @property {boolean} [leafFirst]  whether stacks run from the running function to its callers
 * @property {boolean} [byWidth]  whether the widest of siblings comes first, and not the first by name
 * @property {string} [focus]  a function: the tree then holds only its callees, or its callers
 * @property {(frame: Frame) => boolean} [folds]  whether to fold the launcher, or a chain that begins with this frame
 */

/** @type {Frame[]} */
const NO_FRAMES = [];

/** A box of the graph: the places in stacks that have the same labels all the way from the root. */
export class TreeNode {
  /** How many samples lie to the left. */
  start = 0;
  total = 0;
  /** The range of its members in the tree's list. */
  from = 0;
  to = 0;
  /** The trivial frames that it hides between its parent and `frame`. */
  folded = NO_FRAMES;
  /** Whether it lies in a chain that was opened. */
  isOpened = false;
  /** @type {TreeNode[] | null} */
  knownChildren = null;
  /** The weight of the member that gave `frame`. */
  heaviest = 0;

  /**
   * @param {TreeNode | null} parent
   * @param {Frame} frame
   */
  constructor(parent, frame) {
    this.parent = parent;
    this.frame = frame;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /**
   * Whether `other` is this node or a descendant.
   * @param {TreeNode} other
   */
  contains(other) {
    let node = other;
    while (node.parent && node.depth > this.depth) node = node.parent;
    return node === this;
  }
}

/** @type {(a: TreeNode, b: TreeNode) => number} */
const byLabel = (a, b) => a.frame.labelId - b.frame.labelId;
/** @type {typeof byLabel} */
const widestFirst = (a, b) => b.total - a.total || byLabel(a, b);

/** The stacks merged by label. A node's children are made when they are first asked for, so most never are. */
export class Tree {
  #members = new Members();
  #found = new Members();
  #samples;
  #walk;
  #weights;
  #folds;
  #weighsLeaves;
  #order;
  /** By label: its place among the children that are being made, counted from 1. */
  #slots;
  #frameWeights;
  /**
   * The folded chains, each with the members of its first frame.
   * @type {{node: TreeNode, from: number, to: number}[]}
   */
  #chains = [];

  /**
   * @param {Stacks} stacks
   * @param {Float64Array | {self: Weights, totals: Weights}} self  by stack: the samples that end there
   * @param {TreeOptions} options
   */
  constructor(stacks, self, options = {}) {
    const {leafFirst = false, byWidth = leafFirst, focus = ''} = options;
    this.#samples = self instanceof Float64Array ? {self, totals: stacks.totals(self)} : self;
    const {totals} = this.#samples;
    this.stacks = stacks;
    this.totalByStack = totals;
    this.leafFirst = leafFirst;
    this.focus = focus;
    /** What shares are of. It exceeds the root's total only with a focus. */
    this.whole = totals[EMPTY_STACK];
    this.#walk = leafFirst ? new CallerWalk(stacks, this.selfByStack) : new CalleeWalk(stacks, totals);
    this.#order = byWidth ? widestFirst : byLabel;
    this.#weighsLeaves = leafFirst && !focus;
    this.#weights = this.#weighsLeaves ? this.selfByStack : totals;
    this.#folds = options.folds ?? (() => false);
    this.#slots = new Uint32Array(stacks.labelCount);
    this.#frameWeights = new Float64Array(stacks.frames.length);
    this.root = new TreeNode(null, stacks.rootFrame);

    if (!focus) this.#walk.first(this.#found);
    else stacks.outermost((frame) => frame.functionName === focus, totals).forEach((at) => this.#found.push(at, at));
    this.root.knownChildren = this.#group(this.root, !leafFirst && !focus);
    this.root.to = this.#members.length;
    this.root.total = this.root.knownChildren.reduce((sum, {total}) => sum + total, 0);
  }

  get selfByStack() {
    return this.#samples.self;
  }

  /**
   * @param {TreeNode} node
   * @returns {TreeNode[]}
   */
  children(node) {
    if (node.knownChildren) return node.knownChildren;
    const children = node.knownChildren = this.#expand(node);
    for (const child of children) {
      if (!child.frame.isTrivial || this.#precedesFunction(node)) continue;
      child.isOpened = (node.isOpened && child.total === node.total) || !this.#folds(child.frame);
      const {from, to} = child;
      if (!child.isOpened) this.#foldChain(child);
      if (child.folded.length > 0) this.#chains.push({node: child, from, to});
    }
    return children;
  }

  /** Opens the chains that the option `folds` no longer wants folded. That is far quicker than a new tree. */
  openChains() {
    this.#chains = this.#chains.filter(({node, from, to}) => {
      if (this.#folds(node.folded[0])) return true;
      Object.assign(node, {frame: node.folded[0], folded: NO_FRAMES, isOpened: true, knownChildren: null, from, to});
      return false;
    });
  }

  /**
   * Whether a click would open it.
   * @param {TreeNode} node
   */
  isFolded(node) {
    return node.folded.length > 0 || node.frame === this.stacks.launcherFrame;
  }

  /**
   * The samples whose stacks go no further.
   * @param {TreeNode} node
   */
  endingAt(node) {
    return this.children(node).reduce((rest, child) => rest - child.total, node.total);
  }

  /**
   * In a tree that runs from the root: the samples in which a node was running, as the tables count them. A function
   * has those of the labels that end its stacks too.
   * @param {TreeNode} node
   */
  self(node) {
    const ends = [node];
    for (let i = 0; i < ends.length && node.frame.kind.id !== 'label'; i++) {
      for (const child of this.children(ends[i])) if (child.frame.kind.id === 'label') ends.push(child);
    }
    return ends.reduce((sum, end) => sum + this.endingAt(end), 0);
  }

  /**
   * In a tree that runs from the leaves: the running function or the focus, which a node is or calls. Null for the
   * threads and labels that come before it.
   * @param {TreeNode} node
   */
  firstFunction(node) {
    /** @type {TreeNode | null} */
    let first = null;
    for (let at = node; at.parent; at = at.parent) {
      if (this.focus || (at.frame.kind.id !== 'label' && at.frame.kind.id !== 'thread')) first = at;
    }
    return first;
  }

  /**
   * A second weight for the same nodes.
   * @param {Float64Array} self  by stack; 0 wherever the tree's own is
   * @returns {(node: TreeNode) => number}  a node's total in that weight
   */
  weigher(self) {
    const weights = this.#weighsLeaves ? self : this.stacks.totals(self);
    /** @type {Map<TreeNode, number>} */
    const known = new Map();
    return (node) => {
      let sum = known.get(node);
      if (sum !== undefined) return sum;
      sum = 0;
      for (let i = node.from; i < node.to; i++) sum += weights[this.#members.origin[i]];
      known.set(node, sum);
      return sum;
    };
  }

  /**
   * Those that give a node its samples.
   * @param {TreeNode} node
   */
  stacksOf(node) {
    return this.#members.origin.subarray(node.from, node.to);
  }

  /**
   * @param {TreeNode} node
   * @returns {Part[]}  the largest first
   */
  parts(node) {
    const {at, origin} = this.#members;
    /** @type {Map<Frame, number>} */
    const counts = new Map();
    for (let i = node.from; node.parent && i < node.to; i++) {
      const frame = this.stacks.frame(at[i]);
      counts.set(frame, (counts.get(frame) ?? 0) + this.#weights[origin[i]]);
    }
    return [...counts].map(([frame, count]) => ({frame, count})).sort((a, b) => b.count - a.count);
  }

  /**
   * The node itself if it has no children.
   * @param {TreeNode} node
   */
  widestChild(node) {
    const children = this.children(node);
    return children.reduce((a, b) => (b.total > a.total ? b : a), children[0] ?? node);
  }

  /**
   * The next node on the same row within `scope` that has so many samples, if there is one.
   * @param {TreeNode} node
   * @param {1 | -1} step
   * @param {TreeNode} scope
   * @param {number} fewestSamples
   */
  neighbour(node, step, scope, fewestSamples) {
    const pending = [scope];
    for (let other = pending.pop(); other; other = pending.pop()) {
      const liesBeyond = step > 0 ? other.start + other.total > node.start + node.total : other.start < node.start;
      if (!liesBeyond || other.total < fewestSamples) continue;
      if (other.depth === node.depth) return other;
      const children = other.depth < node.depth ? this.children(other) : [];
      for (const child of step > 0 ? [...children].reverse() : children) pending.push(child);
    }
    return null;
  }

  /**
   * @param {number} depth
   * @param {number} sample  counted from the left
   */
  nodeAt(depth, sample) {
    /** @type {TreeNode | undefined} */
    let node = depth < 0 || this.root.total === 0 ? undefined : this.root;
    while (node && node.depth < depth) {
      node = this.children(node).find(({start, total}) => start <= sample && sample < start + total);
    }
    return node ?? null;
  }

  /**
   * Whether its children may be running functions, which no fold hides.
   * @param {TreeNode} node
   */
  #precedesFunction(node) {
    const {id} = node.frame.kind;
    return this.leafFirst && (id === 'label' || id === 'thread') && !this.firstFunction(node);
  }

  /** @param {TreeNode} node */
  #expand(node) {
    const {at, origin} = this.#members;
    this.#found.length = 0;
    if (node.frame === this.stacks.launcherFrame) {
      for (let i = node.from; i < node.to; i++) this.#walk.pastLauncher(at[i], this.#found);
    } else {
      for (let i = node.from; i < node.to; i++) this.#walk.next(at[i], origin[i], this.#found);
    }
    return this.#group(node, this.leafFirst ? !this.#precedesFunction(node) : node.frame.kind.id === 'thread');
  }

  /**
   * Makes the children of `parent` from the members that were found.
   * @param {TreeNode} parent
   * @param {boolean} mayBeLauncher
   */
  #group(parent, mayBeLauncher) {
    const {frames, frameOf, labelOfFrame, inLauncher, launcherFrame, launcherFrames} = this.stacks;
    const {at, origin, length} = this.#found;
    const foldsLauncher = mayBeLauncher && launcherFrames.size > 1 && this.#folds(launcherFrame);
    const slots = this.#slots;
    const frameWeights = this.#frameWeights;
    /** @type {TreeNode[]} */
    const children = [];
    for (let i = 0; i < length; i++) {
      const frame = frameOf[at[i]];
      const isLauncher = foldsLauncher && inLauncher[at[i]] === 1;
      const label = isLauncher ? launcherFrame.labelId : labelOfFrame[frame];
      if (slots[label] === 0) slots[label] = children.push(new TreeNode(parent, launcherFrame));
      const child = children[slots[label] - 1];
      const weight = this.#weights[origin[i]];
      child.total += weight;
      child.to++;
      frameWeights[frame] += weight;
      if (!isLauncher && frameWeights[frame] > child.heaviest) {
        child.heaviest = frameWeights[frame];
        child.frame = frames[frame];
      }
    }
    this.#keepMembers(children, foldsLauncher);
    if (children.length > 1) children.sort(this.#order);
    let {start} = parent;
    for (const child of children) {
      slots[child.frame.labelId] = 0;
      child.start = start;
      start += child.total;
    }
    return children;
  }

  /**
   * @param {TreeNode[]} children  in the order of their slots, each with the number of its members in `to`
   * @param {boolean} foldsLauncher
   */
  #keepMembers(children, foldsLauncher) {
    const {frameOf, labelOfFrame, inLauncher, launcherFrame} = this.stacks;
    const {at, origin, length} = this.#found;
    const members = this.#members;
    members.reserve(length);
    for (const child of children) {
      child.from = members.length;
      members.length += child.to;
      child.to = child.from;
    }
    for (let i = 0; i < length; i++) {
      const frame = frameOf[at[i]];
      const label = foldsLauncher && inLauncher[at[i]] === 1 ? launcherFrame.labelId : labelOfFrame[frame];
      const place = children[this.#slots[label] - 1].to++;
      members.at[place] = at[i];
      members.origin[place] = origin[i];
      this.#frameWeights[frame] = 0;
    }
  }

  /**
   * Lets a trivial node stand for those that follow it, as long as all its samples go on to the next.
   * @param {TreeNode} node
   */
  #foldChain(node) {
    for (;;) {
      const mark = this.#members.length;
      const [next] = this.#expand(node);
      if (!next?.frame.isTrivial || next.total !== node.total) {
        this.#members.length = mark;
        return;
      }
      if (node.folded === NO_FRAMES) node.folded = [];
      node.folded.push(node.frame);
      node.frame = next.frame;
      node.from = next.from;
      node.to = next.to;
    }
  }
}
