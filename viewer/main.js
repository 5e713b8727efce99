// Shows the state that the address holds, and changes it when the user acts.
import {Address, Changes} from './address.js';
import {colourOf, fillLegend} from './colouring.js';
import {decodeNumbers, encodeNumbers} from './data.js';
import {soon} from './deferring.js';
import {button, byId, refill} from './elements.js';
import {loadEvents} from './events.js';
import {Explorer} from './explorer.js';
import {formatShare} from './figures.js';
import {Graph} from './graph.js';
import {chooseNextActivity, fillActivities, toggleIdle} from './head/activities.js';
import {chooseView, dropLastFilter, fillControls} from './head/controls.js';
import {fillFindings} from './head/findings.js';
import {RangeChooser} from './head/range.js';
import {fillThreads, startThreadList, toggleThreadList} from './head/threads.js';
import {Timeline} from './head/timeline.js';
import {fillWarningLine} from './head/warnings.js';
import {applyTheme, followSystemTheme, otherTheme} from './palette.js';
import {toggleCompileTasks} from './panels/hot.js';
import {fillPanel} from './panels/panels.js';
import {panelPlace, returnToPanelPlace} from './panels/scrolling.js';
import {pathTo} from './paths.js';
import {callersOf, NO_SUBJECT, placeOf, Scenery, sourceOf, VIEWS} from './scene.js';
import {showPanelWidth, startSplitter} from './splitter.js';
import {amountRows, Tooltip} from './tooltip.js';

/** @import {Go} from './address.js' */
/** @import {PageData} from './data.js' */
/** @import {Events} from './events.js' */
/** @import {TreeNode} from './tree.js' */

class Viewer {
  /** @type {Address} */
  #address = new Address({
    show: (places) => this.#show(places),
    places: () => [this.#graph.offset, panelPlace()],
    graphOf: (state) => this.#scenery.graphOf(state),
  });
  /** @type {Go} */
  #go = this.#address.go;
  #changes = new Changes();
  #tooltip = new Tooltip(
      (tree, node) => this.#scene.contrast?.rowsOf(tree, node) ?? amountRows(tree, node, this.#scene.units),
      'Click to zoom. Press s for its source, b for its callers.');
  #scenery;
  #scene;
  /** @type {Graph} */
  #graph;
  #explorer;
  #timeline;
  #range;

  /**
   * @param {PageData} data
   * @param {Events} events
   */
  constructor(data, events) {
    this.#scenery = new Scenery(data, events, this.#go);
    this.#scene = this.#scenery.sceneOf(this.#address.state);
    this.#graph = new Graph(this.#scene.tree, (node) => colourOf(this.#scene, node));
    this.#timeline = new Timeline(data);
    this.#range = new RangeChooser(this.#timeline, this.#tooltip, this.#go);
    this.#explorer = new Explorer(this.#graph, this.#tooltip, {
      zoom: (node) => this.#zoom(pathTo(node)),
      open: (node) => this.#open(node),
      search: (search) => this.#go({search}, search && 'search'),
      endSearch: () => this.#address.endGesture(),
      escape: () => dropLastFilter(this.#scene),
      keys: (node) => this.#keys(node),
    });
  }

  start() {
    for (const [id, action] of Object.entries({
      'reset': () => this.#zoom(''),
      'fold': () => this.#toggleFolds(),
      'tiers': () => this.#go({colours: this.#address.state.colours === 'tiers' ? '' : 'tiers'}),
      'show-findings': () => this.#go({summary: this.#address.state.summary === 'off' ? '' : 'off'}),
      'theme': () => this.#go({theme: otherTheme()}),
      'show-help': () => byId('help', HTMLDialogElement).showModal(),
    })) byId(id, HTMLElement).addEventListener('click', action);
    startThreadList(() => this.#scene);
    startSplitter(this.#go);
    followSystemTheme(() => this.#show());
    this.#show();
    this.#explorer.start();
  }

  /** @param {TreeNode} node */
  #keys(node) {
    const scene = this.#scene;
    const {data: {events}, event, state, tree} = scene;
    const toggle = (/** @type {string} */ panel) => () => this.#go({panel: state.panel === panel ? '' : panel});
    const isCode = node.frame.kind.id !== 'root';
    return {
      ...Object.fromEntries(VIEWS.map((view, i) => [i + 1, () => chooseView(scene, view)])),
      'e': () => this.#go({event: events[(events.indexOf(event) + 1) % events.length].id}),
      'v': toggle('overview'),
      'f': toggle('functions'),
      'l': toggle('lines'),
      'd': toggle('deopts'),
      'p': toggle('spans'),
      'u': toggle('inlining'),
      'm': toggle('code'),
      'b': isCode ? () => this.#go(callersOf(node.frame)) : toggle('callers'),
      's': isCode ? () => this.#go(sourceOf(placeOf(tree, node))) : toggle('source'),
      'o': () => this.#toggleFolds(),
      'j': () => toggleCompileTasks(scene),
      'a': () => chooseNextActivity(scene),
      'i': () => toggleIdle(scene),
      'h': toggleThreadList,
      'x': () => dropLastFilter(scene),
      't': () => byId('track', HTMLElement).focus(),
      'g': () => byId('scroller', HTMLElement).focus(),
      '?': () => byId('help', HTMLDialogElement).showModal(),
    };
  }

  /** @param {string} zoom */
  #zoom(zoom) {
    this.#go({zoom, ...(zoom === '' ? {} : NO_SUBJECT)});
  }

  /** @param {TreeNode} node */
  #open(node) {
    const {state, zoomed} = this.#scene;
    const open = encodeNumbers([...decodeNumbers(state.open), (node.folded[0] ?? node.frame).labelId]);
    // A chain is zoomed to, like any frame. The launcher opens into several frames, and leaves the zoom alone.
    const isChain = node.folded.length > 0;
    this.#go({open, ...(isChain ? {zoom: pathTo(node, node.folded.length), ...NO_SUBJECT} : {zoom: pathTo(zoomed)})});
  }

  #toggleFolds() {
    this.#go({fold: this.#address.state.fold === 'off' ? '' : 'off', open: ''});
  }

  /** @param {number[]} [places] */
  #show(places) {
    const scene = this.#scene = this.#scenery.sceneOf(this.#address.state);
    const {state, event, slice, search, tree, zoomed} = scene;
    const changes = this.#changes;
    this.#tooltip.hide();
    applyTheme(state.theme);
    showPanelWidth(state.width);
    fillControls(scene);
    if (changes.affect('findings', event, slice)) fillFindings(scene);
    if (changes.affect('filters', slice)) {
      soon(tree.stacks, () => fillWarningLine(this.#scene));
      fillActivities(scene);
      fillThreads(scene);
      this.#range.show(slice.filter);
    }
    if (changes.affect('legend', event, state.colours, scene.isByTask, scene.contrast === null)) {
      soon(tree.stacks, () => fillLegend(this.#scene));
    }
    if (changes.affect('timeline', slice, otherTheme())) soon(tree.stacks, () => this.#timeline.show(this.#scene));
    fillPanel(scene);
    this.#showStatus();
    this.#graph.search = search;
    this.#graph.rootOnTop = scene.rootOnTop;
    this.#graph.show(tree, zoomed);
    if (changes.affect('site', slice.filter.site, tree.leafFirst) && slice.filter.site) this.#markSite();
    this.#explorer.show(state.search);
    if (!places) return;
    this.#graph.offset = places[0];
    returnToPanelPlace(places[1]);
  }

  /** The graph has only the site's own stacks, but their ends may lie far from the root. */
  #markSite() {
    const {tree, zoomed} = this.#scene;
    let end = tree.widestChild(zoomed);
    while (!tree.leafFirst && tree.widestChild(end) !== end) end = tree.widestChild(end);
    this.#graph.select(end);
    // The end is the reason, next to the site's frame.
    this.#graph.select(tree.leafFirst ? tree.widestChild(end) : end.parent ?? end);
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
      button('link', 'callers', () => this.#go({panel: 'callers', ...NO_SUBJECT}), 'callers'),
      button('link', 'source', () => this.#go({panel: 'source', ...NO_SUBJECT}), 'source')]);
    const empty = byId('empty', HTMLElement);
    empty.hidden = tree.root.total > 0;
    empty.textContent = slice.unfiltered === 0 ? `There are no ${event.measure.many} to show.` :
      `The filters leave no ${event.measure.many}.`;
  }
}

loadEvents((data, events) => {
  // A profile of spans opens on their explanation.
  if (data.event === 'spans' && data.spans && location.hash === '') history.replaceState(null, '', '#panel=spans');
  new Viewer(data, events).start();
});
