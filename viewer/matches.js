// Steps through the matches of a search, within the zoom that the user chose.
import {byId} from './elements.js';
import {formatCount, formatNumber} from './figures.js';

/** @import {Graph} from './graph.js' */
/** @import {Search} from './search.js' */
/** @import {TreeNode} from './tree.js' */

export class Matches {
  #graph;
  /** @type {Search | null} */
  #search = null;
  /** @type {ReturnType<Search['matchesIn']>} */
  #found = {nodes: [], isAll: true};
  #position = -1;
  #scope;
  /** Where the last step went to make a narrow match visible. That leaves the scope as it was. */
  #ownZoom;

  /** @param {Graph} graph */
  constructor(graph) {
    this.#graph = graph;
    this.#scope = this.#ownZoom = graph.zoomed;
  }

  /** To be called whenever the graph has changed. */
  show() {
    const {search, zoomed} = this.#graph;
    if (search !== this.#search || zoomed !== this.#ownZoom) {
      this.#search = search;
      this.#scope = this.#ownZoom = zoomed;
      this.#found = search?.matchesIn(zoomed) ?? {nodes: [], isAll: true};
      this.#position = -1;
    }
    const {nodes: {length}, isAll} = this.#found;
    const more = isAll ? '' : '+';
    byId('stepper', HTMLElement).hidden = !search;
    byId('match-count', HTMLElement).textContent = this.#position >= 0 ?
      `${formatNumber(this.#position + 1)} of ${formatNumber(length)}${more}` :
      formatCount(length, 'match', 'matches').replace(' ', `${more} `);
    for (const id of ['previous-match', 'next-match']) byId(id, HTMLButtonElement).disabled = length === 0;
  }

  /**
   * Gives the next or the previous match, and the zoom to see it in.
   * @param {1 | -1} step
   * @returns {{node: TreeNode, zoom: TreeNode} | null}
   */
  step(step) {
    const {nodes} = this.#found;
    if (nodes.length === 0) return null;
    this.#position = (Math.max(this.#position, step < 0 ? 0 : -1) + step + nodes.length) % nodes.length;
    const node = nodes[this.#position];
    this.#ownZoom = this.#graph.zoomFor(node, this.#scope);
    return {node, zoom: this.#ownZoom};
  }
}
