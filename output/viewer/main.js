// Connects the pointer, the keyboard and the toolbar to the graph.
import {byId} from './elements.js';
import {formatCount, formatShare} from './figures.js';
import {Graph} from './graph.js';
import {fillHeader} from './header.js';
import {controlTheme} from './palette.js';
import {Search} from './search.js';
import {Tooltip} from './tooltip.js';
import {ROOT, Tree} from './tree.js';

/** @import {PageData} from './data.js' */

class Viewer {
  #scroller = byId('scroller', HTMLElement);
  #canvas = byId('graph', HTMLCanvasElement);
  #query = byId('search', HTMLInputElement);
  #reset = byId('reset', HTMLButtonElement);
  #status = byId('status', HTMLElement);
  #reverse;
  #tree;
  #graph;
  #tooltip;

  /** @param {PageData} data */
  constructor(data) {
    this.#reverse = data.reverse;
    this.#tree = new Tree(data);
    fillHeader(data, this.#tree);
    this.#graph = new Graph(this.#tree, data.reverse);
    this.#tooltip = new Tooltip(this.#tree, data);
  }

  start() {
    this.#canvas.addEventListener('mousemove', (event) => this.#hover(event));
    this.#canvas.addEventListener('mouseleave', () => this.#tooltip.hide());
    this.#canvas.addEventListener('click', (event) => this.#click(event));
    this.#scroller.addEventListener('wheel', () => this.#tooltip.hide(), {passive: true});
    this.#query.addEventListener('input', () => this.#search());
    this.#reset.addEventListener('click', () => this.#zoom(ROOT));
    byId('flip', HTMLElement).addEventListener('click', () => this.#graph.flip());
    controlTheme(byId('theme', HTMLElement), () => this.#graph.draw());
    document.addEventListener('keydown', (event) => this.#press(event));
    this.#scroller.focus();
    this.#showState();
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const node = this.#graph.nodeAt(event.offsetX, event.offsetY);
    this.#canvas.style.cursor = node === null ? '' : 'pointer';
    if (node === null) this.#tooltip.hide();
    else this.#tooltip.show(node, event.clientX, event.clientY);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const node = this.#graph.nodeAt(event.offsetX, event.offsetY);
    if (node !== null) this.#zoom(node);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const command = event.ctrlKey || event.metaKey || event.altKey;
    // The browser's own search cannot see into a canvas.
    const find = (event.ctrlKey || event.metaKey) && event.key === 'f';
    const keys = event.target === this.#query ? this.#queryKeys() : this.#graphKeys();
    const action = find ? () => this.#editQuery() : !command && keys[event.key];
    if (!action || (event.key === 'Enter' && event.target instanceof HTMLButtonElement)) return;
    event.preventDefault();
    action();
  }

  /** @returns {Record<string, () => void>} */
  #queryKeys() {
    return {
      Enter: () => this.#showMatch(1),
      Escape: () => this.#clearQuery(),
    };
  }

  /** @returns {Record<string, () => void>} */
  #graphKeys() {
    const tree = this.#tree;
    const {selected, zoomed, rootOnTop} = this.#graph;
    const current = selected ?? zoomed;
    const towardsRoot = () => this.#select(tree.parent[current]);
    const awayFromRoot = () => this.#select(tree.widestChild(current));
    return {
      'ArrowUp': rootOnTop ? towardsRoot : awayFromRoot,
      'ArrowDown': rootOnTop ? awayFromRoot : towardsRoot,
      'ArrowLeft': () => this.#select(tree.neighbour(current, -1, zoomed)),
      'ArrowRight': () => this.#select(tree.neighbour(current, 1, zoomed)),
      'Enter': () => this.#zoom(current),
      'Escape': () => (zoomed === ROOT && this.#graph.search ? this.#clearQuery() : this.#zoom(ROOT)),
      '/': () => this.#editQuery(),
      'n': () => this.#showMatch(1),
      'N': () => this.#showMatch(-1),
      'c': () => this.#copyName(this.#tooltip.node ?? current),
    };
  }

  /** @param {number} node */
  #zoom(node) {
    this.#graph.selected = null;
    this.#graph.zoom(node);
    this.#tooltip.hide();
    this.#showState();
  }

  /** @param {number} node */
  #select(node) {
    if (this.#tree.total[node] === 0) return;
    this.#graph.reveal(node);
    this.#showState();
    const {x, y, width, height} = this.#graph.box(node);
    const corner = this.#scroller.getBoundingClientRect();
    this.#tooltip.show(node, corner.left + x + width / 2, corner.top + y + height / 2);
  }

  /** @param {1 | -1} step */
  #showMatch(step) {
    const node = this.#graph.search?.nextMatch(step);
    if (node === undefined) return;
    this.#scroller.focus();
    this.#select(node);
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
    this.#graph.search = this.#query.value === '' ? null : new Search(this.#tree, this.#query.value);
    this.#graph.selected = null;
    this.#tooltip.hide();
    this.#graph.draw();
    this.#showState();
  }

  /** @param {number} node */
  async #copyName(node) {
    const {label} = this.#tree.frame(node);
    try {
      await navigator.clipboard.writeText(label);
      this.#status.textContent = `Copied ${label}`;
    } catch {
      this.#status.textContent = label;
      getSelection()?.selectAllChildren(this.#status);
    }
  }

  #showState() {
    const {total} = this.#tree;
    const {zoomed} = this.#graph;
    const direction = this.#reverse ? 'Reversed: the running function comes first, then its callers' : '';
    this.#reset.disabled = zoomed === ROOT;
    this.#status.textContent = zoomed === ROOT ? direction :
      `Zoomed to ${formatShare(total[zoomed], total[ROOT])}: ${this.#tree.frame(zoomed).label}`;
    byId('matched', HTMLElement).textContent = this.#describeMatches();
  }

  #describeMatches() {
    const {total} = this.#tree;
    const {search, zoomed} = this.#graph;
    if (!search) return '';
    const how = search.literal ? ' (not a regex, so taken as plain text)' : '';
    if (search.outermost.length === 0) return `No match${how}`;
    const places = formatCount(search.outermost.length, 'place', 'places');
    const inZoom = zoomed === ROOT ? '' : `, ${formatShare(search.samplesIn(zoomed), total[zoomed])} of the zoom`;
    return `Matched ${formatShare(search.samplesIn(ROOT), total[ROOT])} in ${places}${inZoom}${how}`;
  }
}

new Viewer(JSON.parse(byId('profile', HTMLScriptElement).text)).start();
