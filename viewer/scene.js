import {Changes} from './address.js';
import {groupByTask} from './compiling.js';
import {Contrast} from './contrast.js';
import {decodeNumbers} from './data.js';
import {Filter} from './filter.js';
import {readIncidents, tallySites} from './incidents.js';
import {follow} from './paths.js';
import {compileQuery} from './query.js';
import {Search} from './search.js';
import {Slice} from './slice.js';
import {Tree} from './tree.js';

/** @import {Go, State} from './address.js' */
/** @import {DeoptSite, PageData, Place} from './data.js' */
/** @import {Events} from './events.js' */
/** @import {TreeNode} from './tree.js' */

export const VIEWS = ['flame', 'icicle', 'inverted'];

/** Works out what a state shows, and keeps each step until what it depends on changes. */
export class Scenery {
  #data;
  #events;
  #go;
  #incidents;
  #changes = new Changes();
  /** @type {Map<string, unknown>} */
  #kept = new Map();
  /** @type {Set<number>} */
  #opened = new Set();

  /**
   * @param {PageData} data
   * @param {Events} events
   * @param {Go} go
   */
  constructor(data, events, go) {
    this.#data = data;
    this.#events = events;
    this.#go = go;
    this.#incidents = readIncidents(data);
  }

  /**
   * The same text for states whose graphs have the same labels in the same order.
   * @param {State} state
   */
  graphOf(state) {
    const event = this.#events.named(state.event);
    return [event.id, this.#viewOf(state) === 'inverted', event.id === 'deopt' && state.site, state.focus].join(' ');
  }

  /** @param {State} state */
  sceneOf(state) {
    const data = this.#data;
    const event = this.#events.named(state.event);
    const isByTask = event.compileTasks !== '' && (state.compiling === 'on' || (data.compiling && !state.compiling));
    const decoded = this.#events.decoded(event);
    const {stacks, samples} = isByTask ? this.#keep('by task', [event], () => groupByTask(event, decoded)) : decoded;
    const slice = this.#keep('slice',
        [stacks, state.from, state.to, state.threads, state.work, state.occupation, state.site, state.span, state.band,
          state.call, state.label, state.compare],
        () => new Slice(stacks, samples, new Filter(data, event, state)));

    const view = this.#viewOf(state);
    const leafFirst = view === 'inverted';
    const opened = this.#openedFolds(state);
    const foldsLauncher = !opened.has(stacks.launcherFrame.labelId);
    const inputs = [slice, leafFirst, state.focus, state.fold, opened, foldsLauncher];
    const tree = this.#keep('tree', inputs, () => new Tree(stacks, slice, {
      leafFirst, focus: state.focus,
      folds: ({labelId}) => state.fold !== 'off' && !opened.has(labelId),
    }));
    if (this.#changes.affect('chains', state.open)) tree.openChains();
    const {spans} = slice.filter;
    const contrast = spans.compares && event.id === 'spans' && !leafFirst ? this.#keep('contrast', [slice],
        () => new Contrast(slice, new Slice(stacks, samples, new Filter(data, event, state, spans.typical())))) : null;
    return {
      data, state, event, slice, view, tree, isByTask, contrast,
      go: this.#go,
      units: {measure: event.measure, total: data.total},
      rootOnTop: leafFirst ? !(data.reverse && data.inverted) : view === 'icicle',
      zoomed: follow(tree, state.zoom),
      search: this.#keep('search', [tree, state.search, state.open],
          () => (state.search ? new Search(tree, compileQuery(state.search, stacks)) : null)),
      incidents: this.#incidents,
      sites: this.#keep('sites', [slice], () => tallySites(this.#incidents, slice.filter)),
    };
  }

  /**
   * A focus brings its own direction, so that taking it off leaves the view as it was.
   * @param {State} state
   */
  #viewOf({view, focus, side}) {
    const first = this.#data.reverse ? 'inverted' : VIEWS[Number(this.#data.inverted)];
    const chosen = VIEWS.includes(view) ? view : first;
    if (focus && side === 'callers') return 'inverted';
    return focus && side === 'callees' && chosen === 'inverted' ? 'flame' : chosen;
  }

  /**
   * It is the same set for as long as folds only open.
   * @param {State} state
   */
  #openedFolds(state) {
    const labels = new Set(decodeNumbers(state.open));
    if ([...this.#opened].some((label) => !labels.has(label))) this.#opened = labels;
    for (const label of labels) this.#opened.add(label);
    return this.#opened;
  }

  /**
   * @template T
   * @param {string} name
   * @param {unknown[]} inputs
   * @param {() => T} make
   */
  #keep(name, inputs, make) {
    if (this.#changes.affect(name, ...inputs)) this.#kept.set(name, make());
    return /** @type {T} */ (this.#kept.get(name));
  }
}

/** @typedef {ReturnType<Scenery['sceneOf']>} Scene */

/** The change that lets the panels about one function follow the zoom again. */
export const NO_SUBJECT = {function: '', file: '', line: '', listing: ''};

/**
 * The line of a node that has the most samples.
 * @param {Tree} tree
 * @param {TreeNode} node
 * @returns {Place}
 */
export function placeOf(tree, node) {
  return tree.parts(node).find(({frame}) => frame.file !== 0)?.frame ?? node.frame;
}

/**
 * The node that the graph is about: the zoomed one, or else the focus. Null if it is about everything.
 * @param {Scene} scene
 */
export function subjectNode({tree, zoomed}) {
  if (zoomed.frame.kind.id !== 'root') return zoomed;
  return tree.focus && tree.root.total > 0 ? tree.widestChild(tree.root) : null;
}

/** @param {{functionName: string, file: number, line: number}} place */
export function sourceOf({functionName, file, line}) {
  return {panel: 'source', function: functionName, file: String(file), line: String(line)};
}

/** @param {{functionName: string}} frame */
export function callersOf({functionName}) {
  return {panel: 'callers', function: functionName, file: '', line: ''};
}

/**
 * The same, with the figures of one line first.
 * @param {{functionName: string, file: number, line: number}} place
 */
export function callersOfLine(place) {
  return {...sourceOf(place), panel: 'callers'};
}

/**
 * @param {PageData} data
 * @param {DeoptSite} site
 */
export function eventsOf({deopts}, site) {
  return {event: 'deopt', focus: '', side: '', site: String(deopts?.sites.indexOf(site)), panel: 'deopts'};
}
