import {barred, button, element, titled} from '../elements.js';
import {formatBriefly, formatCount, formatShare} from '../figures.js';
import {briefName} from '../labels.js';
import {sourceOf} from '../scene.js';

/** @import {State} from '../address.js' */
/** @import {Frame} from '../data.js' */
/** @import {Scene} from '../scene.js' */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} id
 * @property {string} title
 * @property {(row: Row) => number | string} value  to sort by: numbers fall and texts rise
 * @property {(row: Row) => HTMLElement} cell
 */

const ROWS_AT_ONCE = 200;

/**
 * @param {Scene} scene
 * @param {number} count
 * @param {number} whole
 * @param {number} fullBar  the count that fills the cell
 */
export function amountCell({units, slice}, count, whole = slice.total, fullBar = whole) {
  if (count === 0) return element('td', 'amount');
  return barred(element('td', 'amount', element('span', 'faint', formatBriefly(count, units)), ' ',
      element('span', 'share', formatShare(count, whole))), count, fullBar);
}

/**
 * The brief name comes first, so that a narrow column cuts the package.
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {(frame: Frame) => Partial<State>} target  of its link
 */
export function functionCell({go}, frame, target) {
  const {className, functionName, library} = frame;
  const home = className ? className.slice(0, Math.max(0, className.lastIndexOf('/'))) : library;
  const link = button('link', functionName, () => go(target(frame)), briefName(frame));
  return titled(element('td', 'name', link, ' ', element('span', 'faint', home)), functionName);
}

/**
 * @param {Scene} scene
 * @param {{functionName: string, position: string, file: number, line: number}} place
 * @param {Partial<State>} more  that the link chooses
 */
export function positionLink({go}, place, more = {}) {
  const {file, position} = place;
  return file ? button('link', position, () => go({...sourceOf(place), ...more}), position) : position;
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {number} direction
 */
function sortRows(rows, {value}, direction) {
  return rows.map((row) => ({row, key: value(row)})).sort((a, b) => {
    const rising = Number(a.key > b.key) - Number(a.key < b.key);
    return direction * (typeof a.key === 'number' ? -rising : rising);
  }).map(({row}) => row);
}

/**
 * Sorted by the column that the state names, else by the first.
 * @template Row
 * @param {Pick<Scene, 'state' | 'go'>} scene
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function sortableTable({state, go}, columns, rows) {
  if (rows.length === 0) return element('p', 'note', 'None.');
  const chosen = columns.find(({id}) => id === state.sort.replace(/^-/, '')) ?? columns[0];
  const isTurned = state.sort === `-${chosen.id}`;
  const sorted = sortRows(rows, chosen, isTurned ? -1 : 1);
  const heads = columns.map(({id, title, value}) => {
    const sort = id === chosen.id && !isTurned ? `-${id}` : id;
    const isNumber = typeof value(rows[0]) === 'number';
    const head = element('th', isNumber ? `amount ${id}` : id, button('link', title, () => go({sort}), title));
    if (id === chosen.id) head.setAttribute('aria-sort', isNumber === isTurned ? 'ascending' : 'descending');
    return head;
  });

  const body = element('tbody', '');
  const more = button('', 'more', () => addRows());
  const addRows = () => {
    for (const row of sorted.splice(0, ROWS_AT_ONCE)) {
      body.append(element('tr', '', ...columns.map(({cell}) => cell(row))));
    }
    more.textContent = `Show more of the ${formatCount(sorted.length, 'other row', 'other rows')}`;
    if (sorted.length === 0) more.remove();
  };
  const table = element('div', '', element('table', '', element('thead', '', element('tr', '', ...heads)), body), more);
  addRows();
  return table;
}
