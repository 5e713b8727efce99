import {byId, element} from './elements.js';
import {formatAmount, formatCount, formatShare} from './figures.js';

/** @import {Frame, Units} from './data.js' */
/** @import {Part, Tree, TreeNode} from './tree.js' */

const MOST_LINES = 6;
const MOST_FOLDED = 8;
const DISTANCE = 14;

/**
 * Sums the parts that `keyOf` gives the same text, the largest first.
 * @param {Part[]} parts
 * @param {(frame: Frame) => string} keyOf
 */
function groupParts(parts, keyOf) {
  /** @type {Map<string, Part>} */
  const groups = new Map();
  for (const {frame, count} of parts) {
    groups.set(keyOf(frame), {frame, count: count + (groups.get(keyOf(frame))?.count ?? 0)});
  }
  return [...groups].map(([text, part]) => ({text, ...part})).sort((a, b) => b.count - a.count);
}

/**
 * @param {string} className
 * @param {string} share
 * @param {(Node | string)[]} content
 */
export function shareRow(className, share, ...content) {
  return element('div', `row ${className}`, element('span', 'share', share), ' ', element('span', '', ...content));
}

/**
 * @param {Part[]} parts
 * @param {number} total
 */
function lineRows(parts, total) {
  const lines = groupParts(parts, ({position}) => position || 'no line information');
  const rows = lines.slice(0, MOST_LINES).map(({text, count}) => shareRow('line', formatShare(count, total), text));
  const rest = lines.slice(MOST_LINES);
  if (rest.length > 0) {
    const share = formatShare(rest.reduce((sum, {count}) => sum + count, 0), total);
    rows.push(shareRow('line', share, formatCount(rest.length, 'more line', 'more lines')));
  }
  return rows;
}

/**
 * @param {Part[]} parts
 * @param {number} total
 */
function kindRows(parts, total) {
  return groupParts(parts, ({ranAs, library}) => (library ? `${ranAs}, in ${library}` : ranAs))
      .map(({text, count}) => shareRow('kind', formatShare(count, total), text));
}

/**
 * @param {Tree} tree
 * @param {TreeNode} node
 */
function foldedRows(tree, node) {
  const frames = node.folded.length > 0 ? node.folded : [...tree.stacks.launcherFrames];
  const labels = [...new Set(frames.map(({label}) => label))];
  const rest = labels.length > MOST_FOLDED ? [`and ${labels.length - MOST_FOLDED} more`] : [];
  return [element('h2', '', 'Click to open these folded frames'),
    ...[...labels.slice(0, MOST_FOLDED), ...rest].map((label) => element('div', 'folded', label))];
}

/**
 * What a box's width stands for: "total", "self" or "part", with the words for it.
 * @param {TreeNode} node
 * @param {TreeNode | null} first  in a graph of callers, the function that it is or calls
 * @param {'self' | 'total'} id  what that function's box is as wide as
 */
export function describeWidth(node, first, id) {
  if (!first) return {id: 'total', text: 'total'};
  return first === node ? {id, text: id} : {id: 'part', text: `part of the ${id} of ${first.frame.label}`};
}

/**
 * @param {Tree} tree
 * @param {TreeNode} node
 * @param {Units} units
 */
export function amountRows(tree, node, units) {
  const first = tree.leafFirst ? tree.firstFunction(node) : null;
  const width = describeWidth(node, first, tree.focus ? 'total' : 'self');
  const row = (/** @type {{id: string, text: string}} */ {id, text}, /** @type {number} */ count) => {
    const amount = formatAmount(count, units);
    return shareRow(id, formatShare(count, tree.whole), id === 'part' ? `${amount}, ${text}` : `${text}: ${amount}`);
  };
  const self = node.parent && !tree.leafFirst ? [row({id: 'self', text: 'self'}, tree.self(node))] : [];
  return [row(width, node.total), ...self];
}

export class Tooltip {
  #element = byId('tooltip', HTMLElement);
  #figuresOf;
  #hint;
  #showsParts;
  /** @type {TreeNode | null} */
  #node = null;

  /**
   * @param {(tree: Tree, node: TreeNode) => HTMLElement[]} figuresOf  the rows below the name
   * @param {string} hint  the last row for a frame of code
   * @param {boolean} showsParts  whether to list a frame's lines and kinds
   */
  constructor(figuresOf, hint = '', showsParts = true) {
    this.#showsParts = showsParts;
    this.#figuresOf = figuresOf;
    this.#hint = hint;
  }

  /** The node that is described, if any. */
  get node() {
    return this.#node;
  }

  hide() {
    this.#element.hidden = true;
    this.#node = null;
  }

  /**
   * @param {Tree} tree
   * @param {TreeNode} node
   * @param {number} x  in the window
   * @param {number} y
   */
  show(tree, node, x, y) {
    if (node !== this.#node) this.#element.replaceChildren(...this.#describe(tree, node));
    this.#node = node;
    this.#place(x, y);
  }

  /**
   * For what is no node.
   * @param {string[]} lines
   * @param {number} x
   * @param {number} y
   */
  showText(lines, x, y) {
    this.#element.replaceChildren(...lines.map((line) => element('div', '', line)));
    this.#node = null;
    this.#place(x, y);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #place(x, y) {
    this.#element.hidden = false;
    const {offsetWidth, offsetHeight, style} = this.#element;
    const below = y + DISTANCE + offsetHeight <= innerHeight;
    style.left = `${Math.max(0, Math.min(x + DISTANCE, innerWidth - offsetWidth - DISTANCE))}px`;
    style.top = `${Math.max(0, below ? y + DISTANCE : y - DISTANCE - offsetHeight)}px`;
  }

  /**
   * @param {Tree} tree
   * @param {TreeNode} node
   */
  #describe(tree, node) {
    const {kind, label, className, library} = node.frame;
    const content = [element('div', 'name', label), ...this.#figuresOf(tree, node)];
    if (tree.isFolded(node)) content.push(...foldedRows(tree, node));
    if (kind.id === 'root' || !this.#showsParts) return content;
    const parts = tree.parts(node);
    const isCode = (className || library) && kind.id !== 'label';
    if (isCode) content.push(element('h2', '', 'Source lines of this frame'), ...lineRows(parts, node.total));
    content.push(element('h2', '', 'Kind of frame'), ...kindRows(parts, node.total));
    if (isCode && this.#hint) content.push(element('h2', '', this.#hint));
    return content;
  }
}
