import {byId, element, swatch} from './elements.js';
import {formatAmount, formatCount, formatShare} from './figures.js';
import {ROOT} from './tree.js';

/** @import {Frame, PageData} from './data.js' */
/** @import {Part, Tree} from './tree.js' */

const MOST_LINES = 6;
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
function shareRow(className, share, ...content) {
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
      .map(({text, frame, count}) => shareRow('kind', formatShare(count, total), swatch(frame.kind.id), text));
}

export class Tooltip {
  #element = byId('tooltip', HTMLElement);
  #tree;
  #data;
  /** @type {number | null} */
  #node = null;

  /**
   * @param {Tree} tree
   * @param {PageData} data
   */
  constructor(tree, data) {
    this.#tree = tree;
    this.#data = data;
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
   * @param {number} node
   * @param {number} x  in the window
   * @param {number} y
   */
  show(node, x, y) {
    if (node !== this.#node) this.#element.replaceChildren(...this.#describe(node));
    this.#node = node;
    this.#element.hidden = false;
    const {offsetWidth, offsetHeight, style} = this.#element;
    const below = y + DISTANCE + offsetHeight <= innerHeight;
    style.left = `${Math.max(0, Math.min(x + DISTANCE, innerWidth - offsetWidth - DISTANCE))}px`;
    style.top = `${Math.max(0, below ? y + DISTANCE : y - DISTANCE - offsetHeight)}px`;
  }

  /** @param {number} node */
  #describe(node) {
    const tree = this.#tree;
    const {kind, label, className, library} = tree.frame(node);
    const total = tree.total[node];
    const amountRow = (/** @type {string} */ name, /** @type {number} */ count) =>
      shareRow(name, formatShare(count, tree.total[ROOT]), `${name}: ${formatAmount(count, this.#data)}`);

    const content = [element('div', 'name', label), amountRow('total', total)];
    // In a reversed tree, what ends at a node is not time spent in it.
    if (node !== ROOT && !this.#data.reverse) content.push(amountRow('self', tree.self(node)));
    const parts = tree.parts(node);
    if ((className || library) && kind.id !== 'label') {
      content.push(element('h2', '', 'Source lines of this frame'), ...lineRows(parts, total));
    }
    if (node !== ROOT) content.push(element('h2', '', 'Kind of frame'), ...kindRows(parts, total));
    return content;
  }
}
