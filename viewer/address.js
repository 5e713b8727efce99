// The one owner of all that the user has chosen, which it keeps after the # of the URL and in the browser's history.
// Every value is text, and whoever reads one checks it.

const BLANK_STATE = {
  event: '',
  /** flame, icicle or inverted */
  view: '',
  search: '',
  /** Numbers: the labels from the root to the zoomed frame. */
  zoom: '',
  /** Numbers: the labels that begin the folds that were opened. */
  open: '',
  /** off, to open every fold */
  fold: '',
  /** on or off: whether the JIT's frames stand on the method that it was compiling */
  compiling: '',
  /** tiers, to colour Java frames by how they ran */
  colours: '',
  /** The function whose callees or callers the graph shows. */
  focus: '',
  /** callers or callees */
  side: '',
  /** Seconds */
  from: '',
  to: '',
  /** Their places in the page's list, joined by dots. */
  threads: '',
  /** An activity, or gc.PHASE */
  work: '',
  /** Of wall-clock time: working, idle, profiler or all */
  occupation: '',
  /** A deoptimization site's place in the page's list. */
  site: '',
  /** The places of a span's name, of one call and of a label in the page's lists. */
  span: '',
  call: '',
  label: '',
  /** The first bucket of the calls' lengths and the one after the last, joined by a dot. */
  band: '',
  /** on, to colour those calls by how they differ from typical ones */
  compare: '',
  panel: '',
  /** A column; with - before it, the other way round. */
  sort: '',
  /** How many rows a table shows. */
  rows: '',
  /** What the panels about one function show, until the next zoom. */
  function: '',
  file: '',
  line: '',
  listing: '',
  /** In a comparison: a or b, the side that the frames are as wide as. */
  widths: '',
  /** In a comparison: share, absolute or per-second. */
  basis: '',
  /** In a comparison: the row whose frames are marked, and its table. */
  row: '',
  table: '',
  /** off, to hide the findings */
  summary: '',
  theme: '',
  /** The panel's, in per cent. */
  width: '',
};

/** @typedef {typeof BLANK_STATE} State */
/**
 * Steps in a row that are of the same `gesture`, such as the letters of a search, are one step for Back.
 * @typedef {(change: Partial<State>, gesture?: string) => void} Go
 */

/**
 * @typedef {object} Showing  what the address needs of the page
 * @property {(places?: number[]) => void} show  the state; after Back or Forward, with what `places` gave on leaving it
 * @property {() => number[]} places  how far its parts are scrolled
 * @property {(state: State) => string} graphOf  the same text for states in which a zoom means the same
 */

/** They are about the window and not about the profile, so they are no steps, and Back leaves them alone. */
const PREFERENCES = /** @type {const} */ (['summary', 'theme', 'width']);

function stateInUrl() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return /** @type {State} */ (Object.fromEntries(Object.keys(BLANK_STATE).map((key) =>
    [key, parameters.get(key) ?? ''])));
}

export class Address {
  #page;
  /** Names the present entry of the history. */
  #entry = history.state?.entry ?? Math.random();
  #gesture = '';
  /** @type {Map<number, number[]>} */
  #placesOfEntries = new Map();
  /** @type {Map<string, Partial<State>>} */
  #zoomsOfGraphs = new Map();
  state = stateInUrl();

  /** @param {Showing} page */
  constructor(page) {
    this.#page = page;
    this.#write(false);
    addEventListener('popstate', () => this.#arrive());
  }

  /** @type {Go} */
  go = (change, gesture = '') => {
    const state = {...this.state, ...this.#consequences({...this.state, ...change}), ...change};
    const changed = /** @type {(keyof State)[]} */ (Object.keys(state)).filter((key) => state[key] !== this.state[key]);
    if (changed.length === 0) return;
    const isPreference = changed.every((key) => PREFERENCES.some((preference) => preference === key));
    const isStep = !isPreference && (gesture === '' || gesture !== this.#gesture);
    if (!isPreference) this.#gesture = gesture;
    this.#leave(isStep ? Math.random() : this.#entry);
    this.state = state;
    this.#write(isStep);
    this.#page.show();
  };

  /** Makes the next change a step of its own. */
  endGesture() {
    this.#gesture = '';
  }

  /**
   * Each graph has a zoom of its own, and each panel an order and a length.
   * @param {State} next
   * @returns {Partial<State>}
   */
  #consequences(next) {
    const graph = this.#page.graphOf(next);
    return {
      ...(graph === this.#page.graphOf(this.state) ? {} : this.#zoomsOfGraphs.get(graph) ?? {zoom: '', open: ''}),
      ...(next.panel === this.state.panel ? {} : {sort: ''}),
      ...(next.panel === this.state.panel && next.sort === this.state.sort ? {} : {rows: ''}),
    };
  }

  /** @param {number} nextEntry */
  #leave(nextEntry) {
    const {zoom, open} = this.state;
    this.#zoomsOfGraphs.set(this.#page.graphOf(this.state), {zoom, open});
    this.#placesOfEntries.set(this.#entry, this.#page.places());
    this.#entry = nextEntry;
  }

  /** After Back, Forward, a link or an edit of the URL. Only the first two have been here before. */
  #arrive() {
    const known = history.state?.entry;
    const state = stateInUrl();
    for (const key of known === undefined ? [] : PREFERENCES) state[key] = this.state[key];
    this.#gesture = '';
    this.#leave(known ?? Math.random());
    this.state = state;
    this.#write(false);
    this.#page.show(this.#placesOfEntries.get(this.#entry));
  }

  /** @param {boolean} isStep */
  #write(isStep) {
    const hash = String(new URLSearchParams(Object.entries(this.state).filter(([, value]) => value !== '')));
    const url = `${location.href.split('#')[0]}${hash === '' ? '' : '#'}${hash}`;
    try {
      history[isStep ? 'pushState' : 'replaceState']({entry: this.#entry}, '', url);
    } catch {
      // Browsers refuse a flood of changes, as from a key that is held down. The next one writes the whole state.
    }
  }
}

/** Tells whether what a part of the page depends on has changed since it last asked. */
export class Changes {
  /** @type {Map<string, unknown[]>} */
  #inputs = new Map();

  /**
   * @param {string} part
   * @param {unknown[]} inputs
   */
  affect(part, ...inputs) {
    const last = this.#inputs.get(part);
    this.#inputs.set(part, inputs);
    return !last || inputs.some((input, i) => input !== last[i]);
  }
}
