import {Changes} from './address.js';
import {decodeNumbers} from './data.js';
import {Filter} from './filter.js';
import {readIncidents, tallySites} from './incidents.js';
import {compileQuery} from './query.js';
import {Search} from './search.js';
import {Slice} from './slice.js';
import {Tree} from './tree.js';

/** @import {Go, State} from './address.js' */
/** @import {DeoptSite, PageData} from './data.js' */
/** @import {Events} from './events.js' */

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

  /** @param {State} state */
  sceneOf(state) {
    const data = this.#data;
    const event = this.#events.named(state.event);
    const {stacks, samples} = this.#events.decoded(event);
    const slice = this.#keep('slice', [event, state.from, state.to, state.threads, state.work, state.site],
        () => new Slice(stacks, samples, new Filter(data, event, state)));

    const firstView = data.reverse ? 'inverted' : VIEWS[Number(data.inverted)];
    const view = VIEWS.includes(state.view) ? state.view : firstView;
    const leafFirst = view === 'inverted';
    const opened = this.#openedFolds(state);
    const foldsLauncher = !opened.has(stacks.launcherFrame.labelId);
    const tree = this.#keep('tree', [slice, leafFirst, state.focus, state.fold, opened, foldsLauncher], () =>
      new Tree(stacks, slice, {
        leafFirst, focus: state.focus, folds: ({labelId}) => state.fold !== 'off' && !opened.has(labelId),
      }));
    if (this.#changes.affect('chains', state.open)) tree.openChains();
    return {
      data, state, event, slice, view, tree,
      go: this.#go,
      units: {measure: event.measure, total: data.total},
      rootOnTop: leafFirst ? !(data.reverse && data.inverted) : view === 'icicle',
      zoomed: tree.follow(decodeNumbers(state.zoom)),
      search: this.#keep('search', [tree, state.search, state.open],
          () => (state.search ? new Search(tree, compileQuery(state.search, stacks)) : null)),
      incidents: this.#incidents,
      sites: this.#keep('sites', [slice], () => tallySites(this.#incidents, slice.filter)),
    };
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

/**
 * Labels are numbered for each event, so what names them does not carry over.
 * @param {string} event
 */
export function switchTo(event) {
  return {event, zoom: '', open: '', focus: '', work: '', site: ''};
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
  return {...switchTo('deopt'), site: String(deopts?.sites.indexOf(site)), panel: 'deopts'};
}
