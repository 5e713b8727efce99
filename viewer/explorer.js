// Connects the pointer and the keyboard to a graph.
import {byId} from './elements.js';
import {Matches} from './matches.js';

/** @import {Graph} from './graph.js' */
/** @import {Tooltip} from './tooltip.js' */
/** @import {TreeNode} from './tree.js' */

/**
 * @typedef {object} ExplorerActions  what the page does when the user asks; each shows its result before it returns
 * @property {(node: TreeNode) => void} zoom
 * @property {(node: TreeNode) => void} [open]  a folded node
 * @property {(query: string) => void} search
 * @property {() => void} endSearch  the next search is a step of its own
 * @property {() => void} [escape]  when there is neither a zoom nor a search to end
 * @property {(node: TreeNode) => Record<string, () => void>} [keys]  more of them, for the node that is pointed at
 */

export class Explorer {
  #scroller = byId('scroller', HTMLElement);
  #canvas = byId('graph', HTMLCanvasElement);
  #query = byId('search', HTMLInputElement);
  #graph;
  #tooltip;
  #actions;
  #matches;

  /**
   * @param {Graph} graph
   * @param {Tooltip} tooltip
   * @param {ExplorerActions} actions
   */
  constructor(graph, tooltip, actions) {
    this.#graph = graph;
    this.#tooltip = tooltip;
    this.#actions = actions;
    this.#matches = new Matches(graph);
  }

  start() {
    this.#canvas.addEventListener('mousemove', (event) => this.#hover(event));
    this.#canvas.addEventListener('mouseleave', () => this.#tooltip.hide());
    this.#canvas.addEventListener('click', (event) => {
      // The first click of a double click has zoomed, so the second would meet another frame.
      if (event.detail < 2) this.#enter(this.#graph.nodeAt(event.offsetX, event.offsetY));
    });
    byId('previous-match', HTMLElement).addEventListener('click', () => this.#showMatch(-1));
    byId('next-match', HTMLElement).addEventListener('click', () => this.#showMatch(1));
    this.#query.addEventListener('blur', () => this.#actions.endSearch());
    this.#scroller.addEventListener('wheel', () => this.#tooltip.hide(), {passive: true});
    this.#query.addEventListener('input', () => this.#search());
    document.addEventListener('keydown', (event) => this.#press(event));
    this.#scroller.focus({preventScroll: true});
  }

  /**
   * To be called whenever the graph has changed.
   * @param {string} query
   */
  show(query) {
    if (this.#query.value !== query) this.#query.value = query;
    this.#matches.show();
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const node = this.#graph.nodeAt(event.offsetX, event.offsetY);
    this.#canvas.style.cursor = node === null ? '' : 'pointer';
    if (node === null) this.#tooltip.hide();
    else this.#tooltip.show(this.#graph.tree, node, event.clientX, event.clientY);
  }

  /** @param {TreeNode | null} node */
  #enter(node) {
    if (!node) return;
    if (this.#graph.selected) {
      this.#graph.selected = null;
      this.#graph.draw();
    }
    this.#tooltip.hide();
    if (this.#actions.open && this.#graph.tree.isFolded(node)) this.#actions.open(node);
    else this.#actions.zoom(node);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const command = event.ctrlKey || event.metaKey;
    // The browser's own search cannot see into a canvas.
    const keys = command ? {f: () => this.#editQuery()} : this.#keysFor(event);
    if (event.altKey || event.defaultPrevented || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {Record<string, () => void>}
   */
  #keysFor({target, shiftKey}) {
    if (target === this.#query) {
      return {Enter: () => this.#showMatch(shiftKey ? -1 : 1), Escape: () => this.#clearQuery()};
    }
    if (target instanceof HTMLElement && target.matches('dialog, dialog *')) return {};
    if (target instanceof HTMLElement && target.matches('input:not([type=checkbox]), select')) {
      return {Escape: () => this.#scroller.focus()};
    }
    const {selected, zoomed} = this.#graph;
    const pointedAt = this.#tooltip.node ?? selected ?? zoomed;
    return {
      ...this.#actions.keys?.(pointedAt),
      ...(target === this.#scroller || target === document.body ? this.#movingKeys() : {}),
      'Escape': () => this.#escape(),
      '/': () => this.#editQuery(),
      'n': () => this.#showMatch(1),
      'N': () => this.#showMatch(-1),
      'c': () => this.#copyName(pointedAt),
    };
  }

  #escape() {
    const {tree, selected, zoomed, search} = this.#graph;
    if (zoomed !== tree.root) this.#enter(tree.root);
    else if (search) this.#clearQuery();
    else if (selected) this.#enter(tree.root);
    else this.#actions.escape?.();
  }

  #movingKeys() {
    const {tree, selected, zoomed, rootOnTop, fewestSeen} = this.#graph;
    const current = selected ?? zoomed;
    // Slivers come into it only where nothing wider is left on that side.
    const along = (/** @type {1 | -1} */ step) => this.#select(
        tree.neighbour(current, step, zoomed, fewestSeen) ?? tree.neighbour(current, step, zoomed, 0) ?? current);
    const towardsRoot = () => this.#select(current.parent ?? current);
    const awayFromRoot = () => this.#select(tree.widestChild(current));
    return {
      ArrowUp: rootOnTop ? towardsRoot : awayFromRoot,
      ArrowDown: rootOnTop ? awayFromRoot : towardsRoot,
      ArrowLeft: () => along(-1),
      ArrowRight: () => along(1),
      Enter: () => this.#enter(current),
    };
  }

  /** @param {TreeNode} node */
  #select(node) {
    if (node.total === 0) return;
    this.#graph.select(node);
    const {x, y, width, height} = this.#graph.box(node);
    const corner = this.#scroller.getBoundingClientRect();
    this.#tooltip.show(this.#graph.tree, node, corner.left + x + width / 2, corner.top + y + height / 2);
  }

  /** @param {1 | -1} step */
  #showMatch(step) {
    const match = this.#matches.step(step);
    if (!match) return;
    this.#actions.endSearch();
    if (match.zoom !== this.#graph.zoomed) this.#actions.zoom(match.zoom);
    this.#matches.show();
    this.#select(match.node);
  }

  #editQuery() {
    this.#query.focus();
    this.#query.select();
  }

  #clearQuery() {
    this.#query.value = '';
    this.#scroller.focus();
    this.#search();
  }

  #search() {
    this.#graph.selected = null;
    this.#tooltip.hide();
    this.#actions.search(this.#query.value);
  }

  /** @param {TreeNode} node */
  async #copyName({frame: {label}}) {
    const status = byId('status', HTMLElement);
    try {
      await navigator.clipboard.writeText(label);
      status.textContent = `Copied ${label}`;
    } catch {
      status.textContent = label;
      getSelection()?.selectAllChildren(status);
    }
  }
}
