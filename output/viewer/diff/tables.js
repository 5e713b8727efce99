// What stands beside the graph.
import {button, element, swatch, titled} from '../elements.js';
import {sortableTable} from '../panels/table.js';
import {amountText, colourOfChange, differenceText, Figures, ratioText, SIDE_NAMES, valueText, VERDICT_MEANINGS,
  VERDICTS, verdictText} from './comparison.js';

/** @import {Go, State} from '../address.js' */
/** @import {Column} from '../panels/table.js' */
/** @import {Change, ComparisonData, TableData} from './comparison.js' */
/** @typedef {Change & {name: string}} ChangeRow */
/** @typedef {{data: ComparisonData, state: State, go: Go}} DiffScene */

/** @type {Record<string, string>} The other tables are small, have no frames for rows, and share the first tab. */
const OWN_TABS = {labels: '', threads: 'Threads', functions: 'Self', totals: 'Total', lines: 'Lines'};

/** @param {ComparisonData} data */
export function tabsOf({tables}) {
  const small = tables.filter(({id}) => !Object.hasOwn(OWN_TABS, id));
  return [
    ...(small.length === 0 ? [] : [{id: 'summary', text: 'Summary', tables: small}]),
    ...tables.filter((table) => !small.includes(table))
        .map((table) => ({id: table.id, text: OWN_TABS[table.id] || table.title, tables: [table]})),
    {id: 'about', text: 'About', tables: []},
  ];
}

/**
 * A click searches for it, in the label that the graph has: with or without a line and a kind.
 * @param {DiffScene} scene
 * @param {string} name
 */
function searchLink({go}, name) {
  const plain = name.replace(/( \([^()]*:\d+\))?(_\[[01ji]\])?$/, '');
  const search = `^${plain.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}($| \\(|_\\[)`;
  return button('link', name, () => go({search}), name);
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
    Math.abs(difference) / (Math.abs(difference) + data.sides[0].scale * data.sides[0].step);
  const sides = SIDE_NAMES.map((title, side) => ({
    id: title.toLowerCase(),
    title,
    value: (/** @type {Change} */ {values}) => values[side],
    cell: (/** @type {Change} */ {values, amounts}) => {
      const cell = figure(valueText(data, values[side]));
      const isSmall = !Object.hasOwn(OWN_TABS, table.id);
      if (isSmall && data.basis === 'share') cell.append(element('div', 'faint', amountText(data, amounts[side])));
      return titled(cell, amountText(data, amounts[side]));
    },
  }));
  return [{
    id: 'verdict',
    title: 'Verdict',
    // Within a verdict the larger change comes first; its size is less than 1.
    value: (row) => size(row) - Math.min(VERDICTS.indexOf(row.verdict), VERDICTS.indexOf('noise')),
    cell: (row) => titled(element('td', 'verdict', swatch(colourOfChange(row)), verdictText(row)),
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
      titled(element('td', 'name', Object.hasOwn(OWN_TABS, table.id) ? searchLink(scene, name) : name), name),
  }];
}

/**
 * @param {DiffScene} scene
 * @param {TableData} table
 */
export function tableElements(scene, table) {
  const figures = new Figures(scene.data.sides, table.changes, table.names.length);
  const rows = table.names.map((name, i) => ({name, ...figures.change(i)}));
  return [element('h2', '', table.title), sortableTable(scene, changeColumns(scene, table), rows)];
}

/** @param {ComparisonData} data */
export function aboutElements({explanations, sides}) {
  return [
    element('h2', '', 'How to read this'),
    ...explanations.map((paragraph) => element('p', '', paragraph)),
    ...sides.flatMap(({title, facts}, side) => [
      element('h2', '', `${SIDE_NAMES[side]}: ${title}`),
      element('dl', '', ...facts.flatMap(({name, value}) => [element('dt', '', name), element('dd', '', value)])),
    ]),
  ];
}
