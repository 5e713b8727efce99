// Shows the state that the URL holds, and changes it when the user acts.
import {Address, Changes} from './address.js';
import {decodeNumbers, encodeNumbers} from './data.js';
import {button, byId, refill} from './elements.js';
import {loadEvents} from './events.js';
import {Explorer} from './explorer.js';
import {formatShare} from './figures.js';
import {Graph} from './graph.js';
import {chooseView, fillControls} from './head/controls.js';
import {RangeChooser} from './head/range.js';
import {fillSummary} from './head/summary.js';
import {fillThreads} from './head/threads.js';
import {Timeline} from './head/timeline.js';
import {fillHeader, fillLegend} from './header.js';
import {applyTheme, followSystemTheme, otherTheme} from './palette.js';
import {fillPanel} from './panels/panels.js';
import {callersOf, Scenery, sourceOf, switchTo, VIEWS} from './scene.js';
import {amountRows, Tooltip} from './tooltip.js';

/** @import {Go} from './address.js' */
/** @import {PageData} from './data.js' */
/** @import {Events} from './events.js' */
/** @import {TreeNode} from './tree.js' */

class Viewer {
  #address = new Address(() => this.#show());
  /** @type {Go} */
  #go = (change) => this.#address.go(change);
  #changes = new Changes();
  #threads = byId('threads', HTMLDetailsElement);
  #tooltip = new Tooltip((tree, node) => amountRows(tree, node, this.#scene.units),
      'Click to zoom. Press s for its source, b for its callers.');
  #scenery;
  #scene;
  #graph;
  #timeline;
  #range;

  /**
   * @param {PageData} data
   * @param {Events} events
   */
  constructor(data, events) {
    this.#scenery = new Scenery(data, events, this.#go);
    this.#scene = this.#scenery.sceneOf(this.#address.state);
    this.#graph = new Graph(this.#scene.tree);
    this.#timeline = new Timeline(data);
    this.#range = new RangeChooser(this.#timeline, this.#tooltip, this.#go);
  }

  start() {
    const state = () => this.#address.state;
    for (const [id, action] of Object.entries({
      'reset': () => this.#go({zoom: ''}),
      'fold': () => this.#toggleFolds(),
      'show-summary': () => this.#go({summary: state().summary === 'off' ? '' : 'off'}),
      'theme': () => this.#go({theme: otherTheme()}),
      'show-help': () => byId('help', HTMLDialogElement).showModal(),
    })) byId(id, HTMLElement).addEventListener('click', action);
    this.#controlThreadList();
    followSystemTheme(() => this.#show());
    this.#show();
    new Explorer(this.#graph, this.#tooltip, {
      zoom: (node) => this.#zoom(node),
      open: (node) => this.#open(node),
      search: (search) => this.#address.go({search}, state().search !== '' && search !== ''),
      keys: (node) => this.#keys(node),
    }).start();
  }

  #controlThreadList() {
    const list = this.#threads;
    list.addEventListener('toggle', () => list.open && fillThreads(this.#scene));
    list.addEventListener('keydown', (event) => {
      if (event.key !== 'Escape' || !list.open) return;
      event.preventDefault();
      list.open = false;
      list.querySelector('summary')?.focus();
    });
    document.addEventListener('pointerdown', ({target}) => {
      if (target instanceof Node && !list.contains(target)) list.open = false;
    });
  }

  /** @param {TreeNode} node */
  #keys(node) {
    const {data: {events}, event, state} = this.#scene;
    const toggle = (/** @type {string} */ panel) =>
      () => this.#go({panel: state.panel === panel ? '' : panel, sort: ''});
    const isCode = node.frame.kind.id !== 'root';
    return {
      ...Object.fromEntries(VIEWS.map((view, i) => [i + 1, () => chooseView(this.#scene, view)])),
      'e': () => this.#go(switchTo(events[(events.indexOf(event) + 1) % events.length].id)),
      'f': toggle('functions'),
      'l': toggle('lines'),
      'd': toggle('deopts'),
      'b': isCode ? () => this.#go(callersOf(node.frame)) : toggle('callers'),
      's': isCode ? () => this.#go(sourceOf(this.#placeOf(node))) : toggle('source'),
      'o': () => this.#toggleFolds(),
      't': () => byId('track', HTMLElement).focus(),
      'g': () => byId('scroller', HTMLElement).focus(),
      '?': () => byId('help', HTMLDialogElement).showModal(),
    };
  }

  /**
   * The line of a node that has the most samples.
   * @param {TreeNode} node
   */
  #placeOf(node) {
    return this.#scene.tree.parts(node).find(({frame}) => frame.file !== 0)?.frame ?? node.frame;
  }

  /**
   * A panel about one function follows the zoom.
   * @param {TreeNode} node
   */
  #zoom(node) {
    const {tree, state: {panel}} = this.#scene;
    const isCode = node.frame.kind.id !== 'root';
    this.#go({
      zoom: encodeNumbers(tree.pathTo(node)),
      ...(isCode && panel === 'callers' ? callersOf(node.frame) : {}),
      ...(isCode && panel === 'source' ? sourceOf(this.#placeOf(node)) : {}),
    });
  }

  /** @param {TreeNode} node */
  #open(node) {
    const {state, tree} = this.#scene;
    const open = encodeNumbers([...decodeNumbers(state.open), (node.folded[0] ?? node.frame).labelId]);
    // A chain is zoomed to, like any frame. The launcher opens into several frames, so its caller is.
    this.#go({open, zoom: encodeNumbers(tree.pathTo(node).slice(0, -Math.max(1, node.folded.length)))});
  }

  #toggleFolds() {
    this.#go({fold: this.#address.state.fold === 'off' ? '' : 'off', open: '', zoom: ''});
  }

  #show() {
    const scene = this.#scene = this.#scenery.sceneOf(this.#address.state);
    const {state, event, slice, search} = scene;
    const changes = this.#changes;
    this.#tooltip.hide();
    applyTheme(state.theme);
    fillControls(scene);
    if (changes.affect('header', event)) fillHeader(event);
    if (changes.affect('summary', slice)) {
      const warnings = fillSummary(scene);
      byId('warning-count', HTMLElement).textContent = warnings === 0 ? '' : `\u26a0 ${warnings}`;
      fillLegend(slice, event.measure.selfCaption);
      this.#range.show(slice.filter);
      if (this.#threads.open) fillThreads(scene);
    }
    if (changes.affect('timeline', slice, otherTheme())) this.#timeline.show(scene);
    if (changes.affect('panel', slice, state.panel, state.sort, state.function, state.file, state.line, state.search,
        scene.view)) fillPanel(scene);
    this.#showStatus();
    this.#graph.search = search;
    this.#graph.rootOnTop = scene.rootOnTop;
    this.#graph.show(scene.tree, scene.zoomed);
  }

  #showStatus() {
    const {tree, zoomed, search, event, slice} = this.#scene;
    const direction = tree.leafFirst ? 'Inverted: the running function comes first, then its callers' : '';
    byId('reset', HTMLButtonElement).disabled = zoomed === tree.root;
    byId('matched', HTMLElement).textContent = search?.describe(zoomed) ?? '';
    byId('as-regex', HTMLElement).hidden = !search?.matchedAsRegex;
    byId('status', HTMLElement).textContent = zoomed === tree.root ? direction :
      `Zoomed to ${formatShare(zoomed.total, tree.whole)}: ${zoomed.frame.label}`;
    refill('about-zoom', zoomed.frame.kind.id === 'root' ? [] : [
      button('link', 'callers', () => this.#go(callersOf(zoomed.frame)), 'Its callers and callees'),
      button('link', 'source', () => this.#go(sourceOf(this.#placeOf(zoomed))), 'Its source')]);
    const empty = byId('empty', HTMLElement);
    empty.hidden = tree.root.total > 0;
    empty.textContent = slice.unfiltered === 0 ? `There are no ${event.measure.many} to show.` :
      `The filters leave no ${event.measure.many}.`;
  }
}

loadEvents((data, events) => new Viewer(data, events).start());
