// What stands beside the graph.
import {button, element, swatch, titled} from '../elements.js';
import {factRows} from '../header.js';
import {sortableTable} from '../panels/table.js';
import {narrowRows} from '../query.js';
import {colourOfChange, differenceText, Figures, ratioText, SIDE_NAMES, sideTexts, valueText, VERDICT_MEANINGS,
  VERDICTS, verdictText} from './comparison.js';

/** @import {Go, State} from '../address.js' */
/** @import {Column} from '../panels/table.js' */
/** @import {Change, Compared, TableData} from './comparison.js' */
/** @typedef {Change & {name: string}} ChangeRow */
/** @typedef {{data: Compared, state: State, go: Go}} DiffScene */

/** @type {Record<string, string>} The other tables are small, have no frames for rows, and share the first tab. */
const OWN_TABS = {labels: '', threads: 'Threads', functions: 'Self', totals: 'Total', lines: 'Lines'};

/** @param {Compared} data */
export function tabsOf(data) {
  // The share of the whole is always the same.
  const tables = data.tables.filter(({id}) => id !== 'total' || data.basis.id !== 'share');
  const small = tables.filter(({id}) => !Object.hasOwn(OWN_TABS, id));
  return [
    ...(small.length === 0 ? [] : [{id: 'summary', text: 'Summary', tables: small}]),
    ...tables.filter((table) => !small.includes(table))
        .map((table) => ({id: table.id, text: OWN_TABS[table.id] || table.title, tables: [table]})),
    {id: 'about', text: 'About', tables: []},
  ];
}

/**
 * A click marks the row's frames in the graph.
 * @param {DiffScene} scene
 * @param {TableData} table
 * @param {string} name
 */
function rowLink({go, state}, table, name) {
  const isChosen = state.row === name && state.table === table.id;
  return button(isChosen ? 'link chosen' : 'link', name, () => go({row: name, table: table.id}), name);
}

/**
 * @param {DiffScene} scene
 * @param {TableData} table
 * @returns {Column<ChangeRow>[]}
 */
function changeColumns(scene, table) {
  const {data} = scene;
  const figure = (/** @type {string} */ text) => element('td', 'amount', text);
  const size = (/** @type {Change} */ {difference}) =>
    Math.abs(difference) / (Math.abs(difference) + data.basis.scales[0] * data.sides[0].step);
  const sides = SIDE_NAMES.map((title, side) => ({
    id: title.toLowerCase(),
    title,
    value: (/** @type {Change} */ {values}) => values[side],
    cell: (/** @type {Change} */ {amounts}) => {
      const [value, ...others] = sideTexts(data, amounts[side], side);
      return element('td', 'amount', value, ...others.map((text) => element('div', 'faint', text)));
    },
  }));
  return [{
    id: 'verdict',
    title: 'Verdict',
    // Within a verdict the larger change comes first; its size is less than 1.
    value: (row) => size(row) - Math.min(VERDICTS.indexOf(row.verdict), VERDICTS.indexOf('noise')),
    cell: (row) => titled(element('td', 'verdict', swatch(colourOfChange(data, row)), verdictText(row)),
        VERDICT_MEANINGS[row.verdict]),
  }, ...sides, {
    id: 'change', title: 'Change', value: ({difference}) => difference,
    cell: ({difference}) => figure(differenceText(data, difference)),
  }, {
    id: 'margin', title: 'Margin', value: ({margin}) => margin,
    cell: ({margin}) => figure(margin === 0 ? '-' : valueText(data, margin)),
  }, {
    id: 'ratio', title: 'B/A', value: ({values: [a, b]}) => b / a, cell: (row) => figure(ratioText(row)),
  }, {
    id: 'name', title: table.column.replace(/^./, (letter) => letter.toUpperCase()) || 'Name', value: ({name}) => name,
    cell: ({name}) =>
      titled(element('td', 'name', Object.hasOwn(OWN_TABS, table.id) ? rowLink(scene, table, name) : name), name),
  }];
}

/**
 * @param {Compared} data
 * @param {TableData} table
 * @returns {ChangeRow[]}
 */
export function rowsOf(data, table) {
  const figures = new Figures(table.changes, table.names.length);
  return table.names.map((name, i) => ({name, ...figures.change(data, i)}));
}

/**
 * @param {DiffScene} scene
 * @param {TableData} table
 */
export function tableElements(scene, table) {
  const {search} = scene.state;
  const rows = narrowRows(rowsOf(scene.data, table), search, ({name}) => [name]);
  const note = search ? [element('p', 'note', 'Only those that match the search.')] : [];
  return [element('h2', '', table.title), ...note, sortableTable(scene, changeColumns(scene, table), rows)];
}

/** @param {Compared} data */
export function aboutElements({basis: {explanations}, sides}) {
  return [
    element('h2', '', 'How to read this'),
    ...explanations.map((paragraph) => element('p', '', paragraph)),
    ...sides.flatMap(({title, facts}, side) => [
      element('h2', '', `${SIDE_NAMES[side]}: ${title}`),
      element('dl', '', ...factRows(facts)),
    ]),
  ];
}
