// The page of a comparison. It shows the state that the URL holds, and changes it when the user acts.
import {Address, Changes} from '../address.js';
import {button, byId, element, pressed, refill, swatch, titled} from '../elements.js';
import {Explorer} from '../explorer.js';
import {formatCount} from '../figures.js';
import {Graph} from '../graph.js';
import {factRows, fillTitle} from '../header.js';
import {applyTheme, followSystemTheme, otherTheme} from '../palette.js';
import {panelPlace, refillPanel, returnToPanelPlace} from '../panels/scrolling.js';
import {follow, pathTo} from '../paths.js';
import {showPanelWidth, startSplitter} from '../splitter.js';
import {EMPTY_STACK} from '../stacks.js';
import {describeWidth, shareRow, Tooltip} from '../tooltip.js';
import {amountText, bothSidesText, colourOfChange, differenceText, Figures, SIDE_NAMES, sideTexts, valueText,
  VERDICT_MEANINGS, verdictText} from './comparison.js';
import {findFrames} from './finding.js';
import {aboutElements, tableElements, tabsOf} from './tables.js';
import {ComparedStacks, WIDTHS} from './trees.js';

/** @import {Go} from '../address.js' */
/** @import {Tree, TreeNode} from '../tree.js' */
/** @import {Change, Compared, ComparisonData} from './comparison.js' */

const COLOUR_KEYS = {
  'more': 'higher in this run of B',
  'maybe-more': 'perhaps higher',
  'noise': 'noise',
  'maybe-less': 'perhaps lower',
  'less': 'lower in this run of B',
};

const BASIS_WORDS = {
  'share': ['Shares', 'Each side\'s parts as shares of its total'],
  'absolute': ['Amounts', 'Fair if both runs did the same work'],
  'per-second': ['Per second', 'Fair if both ran under the same load'],
};

/**
 * @param {Compared} data
 * @param {Change} change
 */
function changeRows(data, change) {
  const {amounts, samples, difference, margin, verdict} = change;
  const sideRows = SIDE_NAMES.map((name, side) => {
    const [value, ...others] = sideTexts(data, amounts[side], side);
    const count = verdict === 'untested' ? [] : [formatCount(samples[side], 'sample', 'samples')];
    return shareRow('side', value, [`in ${name}`, ...others, ...count].join(', '));
  });
  return [
    ...sideRows,
    shareRow('change', differenceText(data, difference),
        margin === 0 ? 'change' : `change, with a margin of ${valueText(data, margin)}`),
    element('div', 'verdict', swatch(colourOfChange(data, change)), element('b', '', verdictText(change)),
        `: ${VERDICT_MEANINGS[verdict]}`),
  ];
}

/** @param {Compared} data */
function fillDiffHeader(data) {
  const {amounts} = new Figures(data.changes, 1).change(data, EMPTY_STACK);
  fillTitle(data.title);
  refill('facts', factRows(data.sides.map(({title}, side) =>
    ({name: SIDE_NAMES[side], value: `${title}, ${amountText(data, amounts[side])} in all`}))));
  byId('basis', HTMLElement).textContent = data.basis.explanations.slice(0, 2).join(' ');
  refill('caveats', data.caveats.map((caveat) => element('li', '', caveat)));
  const keys = {...COLOUR_KEYS, ...(data.basis.id === 'share' ? {'share-only': 'share only'} : {})};
  refill('legend', [
    ...Object.entries(keys).map(([colour, text]) => element('li', '', swatch(colour), text)),
    element('li', 'caption', 'for all the samples in a box'),
  ]);
}

class DiffViewer {
  /** @type {Address} */
  #address = new Address({
    show: (places) => this.#show(places),
    places: () => [this.#graph.offset, panelPlace()],
    graphOf: () => '',
  });
  /** @type {Go} */
  #go = this.#address.go;
  #changes = new Changes();
  /** The comparison on each basis that both sides allow. */
  #choices;
  #stacks;
  /** @type {Graph} */
  #graph;
  #tooltip;
  #explorer;

  /** @param {ComparisonData} data */
  constructor(data) {
    this.#choices = data.bases.filter(({scales}) => !scales.includes(0)).map((basis) => ({...data, basis}));
    this.#stacks = new ComparedStacks(data);
    this.#graph = new Graph(this.#stacks.tree(this.#data, this.#widths),
        (node) => colourOfChange(this.#data, this.#stacks.changeAt(this.#data, node)));
    this.#tooltip = new Tooltip((tree, node) => this.#figureRows(tree, node), '', false);
    const choices = this.#choices;
    this.#explorer = new Explorer(this.#graph, this.#tooltip, {
      zoom: (node) => this.#go({zoom: pathTo(node)}),
      search: (search) => this.#go({search, row: '', table: ''}, search && 'search'),
      endSearch: () => this.#address.endGesture(),
      keys: () => ({
        a: () => this.#go({basis: choices[(choices.indexOf(this.#data) + 1) % choices.length].basis.id}),
        w: () => this.#go({widths: WIDTHS[(WIDTHS.indexOf(this.#widths) + 1) % WIDTHS.length].id}),
      }),
    });
  }

  start() {
    for (const [id, action] of Object.entries({
      reset: () => this.#go({zoom: ''}),
      flip: () => this.#go({view: this.#graph.rootOnTop ? 'flame' : 'icicle'}),
      theme: () => this.#go({theme: otherTheme()}),
    })) byId(id, HTMLElement).addEventListener('click', action);
    startSplitter(this.#go);
    followSystemTheme(() => this.#show());
    this.#show();
    this.#explorer.start();
  }

  get #data() {
    const find = (/** @type {string} */ id) => this.#choices.find(({basis}) => basis.id === id);
    return /** @type {Compared} */ (find(this.#address.state.basis) ?? find(this.#choices[0].firstBasis));
  }

  get #widths() {
    return WIDTHS.find(({id}) => id === this.#address.state.widths) ?? WIDTHS[0];
  }

  /**
   * @param {Tree} tree
   * @param {TreeNode} node
   */
  #figureRows(tree, node) {
    const data = this.#data;
    const {text} = describeWidth(node, data.reverse ? tree.firstFunction(node) : null, 'self');
    const self = data.reverse || !node.parent ? [] :
      [element('div', 'self', `self: ${bothSidesText(data, this.#stacks.selfAt(node, false))}`)];
    return [element('h2', 'width', text), ...changeRows(data, this.#stacks.changeAt(data, node)), ...self];
  }

  /** @param {number[]} [places] */
  #show(places) {
    const {state} = this.#address;
    const data = this.#data;
    const tree = this.#stacks.tree(data, this.#widths);
    const zoomed = follow(tree, state.zoom);
    this.#tooltip.hide();
    applyTheme(state.theme);
    showPanelWidth(state.width);
    this.#showSwitches();
    if (this.#changes.affect('header', data)) fillDiffHeader(data);
    const isSameList = !this.#changes.affect('list', state.panel, state.sort, state.search);
    if (this.#changes.affect('panel', data, state.rows, state.row) || !isSameList) this.#showPanel(isSameList);
    if (this.#changes.affect('search', state.search, state.row, state.table, tree)) this.#showSearch(tree);
    byId('reset', HTMLButtonElement).disabled = zoomed === tree.root;
    byId('status', HTMLElement).textContent = zoomed === tree.root ? '' : `Zoomed to ${zoomed.frame.label}`;
    this.#graph.rootOnTop = state.view === 'icicle' || (state.view !== 'flame' && data.reverse !== data.inverted);
    this.#graph.show(tree, zoomed);
    this.#explorer.show(state.search);
    if (!places) return;
    this.#graph.offset = places[0];
    returnToPanelPlace(places[1]);
  }

  #showSwitches() {
    refill('bases', this.#choices.map(({basis: {id}}) => {
      const [text, title] = BASIS_WORDS[id];
      return pressed(titled(button('', id, () => this.#go({basis: id}), text), title), id === this.#data.basis.id);
    }));
    refill('widths', WIDTHS.map((widths) => pressed(
        titled(button('', widths.text, () => this.#go({widths: widths.id}), widths.text), widths.title),
        widths === this.#widths)));
  }

  /** @param {boolean} isSameList */
  #showPanel(isSameList) {
    const data = this.#data;
    const {state} = this.#address;
    const tabs = tabsOf(data);
    const chosen = state.panel === 'off' ? null : tabs.find(({id}) => id === state.panel) ?? tabs[0];
    refill('tabs', tabs.map((tab) => pressed(
        button('', tab.id, () => this.#go({panel: tab === chosen ? 'off' : tab.id}), tab.text), tab === chosen)));
    const contents = chosen?.id === 'about' ? aboutElements(data) :
      chosen?.tables.flatMap((table) => tableElements({data, state, go: this.#go}, table));
    refillPanel(contents ?? null, isSameList);
  }

  /** @param {Tree} tree */
  #showSearch(tree) {
    const {state} = this.#address;
    const found = state.search === '' && state.row === '' ? null : findFrames(this.#data, this.#stacks, tree, state);
    this.#graph.search = found?.search ?? null;
    byId('matched', HTMLElement).textContent = found?.text ?? '';
    byId('as-regex', HTMLElement).hidden = !found?.search.matchedAsRegex;
  }
}

new DiffViewer(JSON.parse(byId('profile', HTMLScriptElement).text)).start();
