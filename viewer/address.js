// All that the user has chosen, kept after the # of the URL. Every value is text, and whoever reads one checks it.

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
  /** The function whose callees or callers the graph shows. */
  focus: '',
  /** Seconds */
  from: '',
  to: '',
  /** Their places in the page's list, joined by dots. */
  threads: '',
  /** An activity, or gc.PHASE */
  work: '',
  /** A deoptimization site's place in the page's list. */
  site: '',
  panel: '',
  /** A column; with - before it, the other way round. */
  sort: '',
  /** The function whose callers and callees are listed. */
  function: '',
  file: '',
  line: '',
  /** off, to hide it */
  summary: '',
  theme: '',
  /** In a comparison: a or b, the side that the frames are as wide as. */
  widths: '',
  /** In a comparison: share, absolute or per-second. */
  basis: '',
  /** In a comparison: the table of the row that the search names. */
  table: '',
};

/** @typedef {typeof BLANK_STATE} State */
/** @typedef {(change: Partial<State>) => void} Go */

function stateInUrl() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return /** @type {State} */ (Object.fromEntries(Object.keys(BLANK_STATE).map((key) =>
    [key, parameters.get(key) ?? ''])));
}

export class Address {
  #changed;
  state = stateInUrl();

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    addEventListener('hashchange', () => this.#adopt(stateInUrl()));
  }

  /**
   * @param {Partial<State>} change
   * @param {boolean} replaces  whether it only amends the last step, so that Back undoes both
   */
  go(change, replaces = false) {
    const state = {...this.state, ...change};
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    const hash = `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value !== ''))}`;
    this.#adopt(state);
    if (replaces) location.replace(hash);
    else location.hash = hash;
  }

  /** @param {State} state */
  #adopt(state) {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    this.#changed();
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
