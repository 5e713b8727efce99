// The page of a comparison. It shows the state that the URL holds, and changes it when the user acts.
import {Address, Changes} from '../address.js';
import {decodeNumbers, encodeNumbers} from '../data.js';
import {button, byId, element, pressed, refill, swatch, titled} from '../elements.js';
import {Explorer} from '../explorer.js';
import {formatCount} from '../figures.js';
import {Graph} from '../graph.js';
import {fillHeader} from '../header.js';
import {applyTheme, followSystemTheme, otherTheme} from '../palette.js';
import {Search} from '../search.js';
import {EMPTY_STACK} from '../stacks.js';
import {shareRow, Tooltip} from '../tooltip.js';
import {amountText, colourOfChange, differenceText, Figures, SIDE_NAMES, valueText, VERDICT_MEANINGS,
  verdictText} from './comparison.js';
import {aboutElements, tableElements, tabsOf} from './tables.js';
import {ComparedStacks, WIDTHS} from './trees.js';

/** @import {Go} from '../address.js' */
/** @import {Change, ComparisonData} from './comparison.js' */

const COLOUR_KEYS = {
  'more': 'more in B',
  'maybe-more': 'perhaps more',
  'noise': 'noise',
  'maybe-less': 'perhaps less',
  'less': 'less in B',
};

/**
 * @param {ComparisonData} data
 * @param {Change} change
 */
function changeRows(data, change) {
  const {values, amounts, samples, difference, margin, verdict} = change;
  const sideRows = SIDE_NAMES.map((name, side) => shareRow('side', valueText(data, values[side]), [
    `in ${name}`,
    ...(data.basis !== 'absolute' && (data.unit || verdict === 'untested') ? [amountText(data, amounts[side])] : []),
    ...(verdict === 'untested' ? [] : [formatCount(samples[side], 'sample', 'samples')]),
  ].join(', ')));
  return [
    ...sideRows,
    shareRow('change', differenceText(data, difference),
        margin === 0 ? 'change' : `change, with a margin of ${valueText(data, margin)}`),
    element('div', 'verdict', swatch(colourOfChange(change)), element('b', '', verdictText(change)),
        `: ${VERDICT_MEANINGS[verdict]}`),
  ];
}

/** @param {ComparisonData} data */
function fillDiffHeader(data) {
  const {amounts} = new Figures(data.sides, data.changes, 1).change(EMPTY_STACK);
  fillHeader({...data, facts: data.sides.map(({title}, side) =>
    ({name: SIDE_NAMES[side], value: `${title}, ${amountText(data, amounts[side])} in all`}))});
  byId('basis', HTMLElement).textContent =
      `${data.explanations[0]} The margins do not cover what differs from one run to the next.`;
  refill('caveats', data.caveats.map((caveat) => element('li', '', caveat)));
  refill('legend', [
    ...Object.entries(COLOUR_KEYS).map(([colour, text]) => element('li', '', swatch(colour), text)),
    element('li', 'caption', 'A frame’s colour is for it and all that it calls.'),
  ]);
}

class DiffViewer {
  #address = new Address(() => this.#show());
  /** @type {Go} */
  #go = (change) => this.#address.go(change);
  #changes = new Changes();
  #data;
  #stacks;
  #graph;
  #tooltip;

  /** @param {ComparisonData} data */
  constructor(data) {
    this.#data = data;
    this.#stacks = new ComparedStacks(data);
    this.#graph = new Graph(this.#stacks.tree(this.#widths), (node) => colourOfChange(this.#stacks.changeAt(node)));
    this.#tooltip = new Tooltip((_, node) => changeRows(data, this.#stacks.changeAt(node)), '', false);
  }

  start() {
    for (const [id, action] of Object.entries({
      reset: () => this.#go({zoom: ''}),
      flip: () => this.#go({view: this.#graph.rootOnTop ? 'flame' : 'icicle'}),
      theme: () => this.#go({theme: otherTheme()}),
    })) byId(id, HTMLElement).addEventListener('click', action);
    fillDiffHeader(this.#data);
    followSystemTheme(() => this.#show());
    this.#show();
    new Explorer(this.#graph, this.#tooltip, {
      zoom: (node) => this.#go({zoom: encodeNumbers(this.#graph.tree.pathTo(node))}),
      search: (search) => this.#address.go({search}, this.#address.state.search !== '' && search !== ''),
      keys: () => ({w: () => this.#go({widths: WIDTHS[(WIDTHS.indexOf(this.#widths) + 1) % WIDTHS.length].id})}),
    }).start();
  }

  get #widths() {
    return WIDTHS.find(({id}) => id === this.#address.state.widths) ?? WIDTHS[0];
  }

  #show() {
    const {state} = this.#address;
    const tree = this.#stacks.tree(this.#widths);
    const zoomed = tree.follow(decodeNumbers(state.zoom));
    this.#tooltip.hide();
    applyTheme(state.theme);
    refill('widths', WIDTHS.map((widths) => pressed(
        titled(button('', widths.text, () => this.#go({widths: widths.id}), widths.text), widths.title),
        widths === this.#widths)));
    if (this.#changes.affect('panel', state.panel, state.sort)) this.#showPanel();
    if (this.#changes.affect('search', state.search, tree)) {
      this.#showSearch(state.search === '' ? null : new Search(tree, state.search));
    }
    byId('reset', HTMLButtonElement).disabled = zoomed === tree.root;
    byId('status', HTMLElement).textContent = zoomed === tree.root ? '' : `Zoomed to ${zoomed.frame.label}`;
    const {reverse, inverted} = this.#data;
    this.#graph.rootOnTop = state.view === 'icicle' || (state.view !== 'flame' && reverse !== inverted);
    this.#graph.show(tree, zoomed);
  }

  #showPanel() {
    const data = this.#data;
    const {state} = this.#address;
    const tabs = tabsOf(data);
    const chosen = state.panel === 'off' ? null : tabs.find(({id}) => id === state.panel) ?? tabs[0];
    refill('tabs', tabs.map((tab) => pressed(
        button('', tab.id, () => this.#go({panel: tab === chosen ? 'off' : tab.id}), tab.text), tab === chosen)));
    byId('panel', HTMLElement).hidden = !chosen;
    refill('panel', chosen?.id === 'about' ? aboutElements(data) :
      (chosen?.tables ?? []).flatMap((table) => tableElements({data, state, go: this.#go}, table)));
  }

  /** @param {Search | null} search */
  #showSearch(search) {
    const input = byId('search', HTMLInputElement);
    if (input.value !== this.#address.state.search) input.value = this.#address.state.search;
    this.#graph.search = search;
    const values = search ? this.#stacks.valuesWith((frame) => search.matchesFrame(frame)) : [];
    const [a, b] = values.map((value) => valueText(this.#data, value));
    const found = values.some((value) => value > 0) ? `Matched ${a} in A and ${b} in B` : 'No match';
    byId('matched', HTMLElement).textContent = search ? found : '';
  }
}

new DiffViewer(JSON.parse(byId('profile', HTMLScriptElement).text)).start();
