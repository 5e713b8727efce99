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
 * @property {string} [hint]
 * @property {(row: Row) => number | string} value  to sort by: numbers fall and texts rise
 * @property {(row: Row) => HTMLElement} cell
 */

const ROWS_AT_FIRST = 200;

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

/** @param {Frame} frame */
function homeOf({className, library}) {
  return className ? className.slice(0, Math.max(0, className.lastIndexOf('/'))) : library;
}

/**
 * Gives a frame its brief name, or its whole one if another function among these would read the same.
 * @param {{frame: Frame}[]} rows
 * @returns {(frame: Frame) => string}
 */
export function distinctNames(rows) {
  const keyOf = (/** @type {Frame} */ frame) => `${briefName(frame)} ${homeOf(frame)}`;
  /** @type {Map<string, number>} The only function that reads so, or else -1. */
  const owners = new Map();
  for (const {frame} of new Map(rows.map((row) => [row.frame.functionId, row])).values()) {
    const key = keyOf(frame);
    owners.set(key, owners.has(key) ? -1 : frame.functionId);
  }
  return (frame) => {
    if (owners.get(keyOf(frame)) !== -1) return briefName(frame);
    const home = frame.className ? homeOf(frame) : '';
    return frame.functionName.slice(home && frame.functionName.startsWith(home) ? home.length + 1 : 0);
  };
}

/**
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {string} name
 * @param {Partial<State>} target  of its link
 */
export function functionCell({go}, frame, name, target) {
  const link = button('link', frame.functionName, () => go(target), name);
  return titled(element('td', 'name', link, ' ', element('span', 'faint', homeOf(frame))), frame.functionName);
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
  const heads = columns.map(({id, title, hint, value}) => {
    const sort = id === chosen.id && !isTurned ? `-${id}` : id;
    const isNumber = typeof value(rows[0]) === 'number';
    const head = element('th', isNumber ? `amount ${id}` : id, button('link', title, () => go({sort}), title));
    if (hint) head.title = hint;
    if (id === chosen.id) head.setAttribute('aria-sort', isNumber === isTurned ? 'ascending' : 'descending');
    return head;
  });

  const shown = /^\d{1,7}$/.test(state.rows) ? Math.max(ROWS_AT_FIRST, Number(state.rows)) : ROWS_AT_FIRST;
  const body = element('tbody', '');
  for (const row of sorted.slice(0, shown)) body.append(element('tr', '', ...columns.map(({cell}) => cell(row))));
  const rest = formatCount(sorted.length - shown, 'other row', 'other rows');
  const more = button('', 'more', () => go({rows: String(shown * 10)}),
      sorted.length > shown * 10 ? `Show more of the ${rest}` : `Show the ${rest}`);
  const head = element('thead', '', element('tr', '', ...heads));
  return element('div', '', element('table', columns.length > 4 ? 'wide' : '', head, body),
      ...(sorted.length > shown ? [more] : []));
}
