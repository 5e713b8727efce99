// The tables of functions, of lines and of labels.
import {element} from '../elements.js';
import {briefName} from '../labels.js';
import {callersOf, callersOfLine} from '../scene.js';
import {BY_FUNCTION, BY_LABEL, BY_LINE} from '../slice.js';
import {amountCell, functionCell, positionLink, sortableTable} from './table.js';

/** @import {State} from '../address.js' */
/** @import {Frame} from '../data.js' */
/** @import {Scene} from '../scene.js' */
/** @import {Grouping, Tally} from '../slice.js' */
/** @import {Column} from './table.js' */

/**
 * @param {Scene} scene
 * @param {string} title
 * @param {(frame: Frame) => Partial<State>} target  of its links
 * @returns {Column<Tally>}
 */
export function nameColumn(scene, title, target = callersOf) {
  return {
    id: 'name', title, value: ({frame}) => briefName(frame), cell: ({frame}) => functionCell(scene, frame, target),
  };
}

/**
 * @param {Scene} scene
 * @param {'self' | 'total'} id
 * @returns {Column<Tally>}
 */
function amountColumn(scene, id) {
  const title = id === 'self' ? 'Self' : 'Total';
  return {id, title, value: (row) => row[id], cell: (row) => amountCell(scene, row[id])};
}

/**
 * @param {Scene} scene
 * @returns {Column<Tally>[]}
 */
export function lineColumns(scene) {
  return [amountColumn(scene, 'self'), amountColumn(scene, 'total'), {
    id: 'line',
    title: 'Line',
    value: ({frame}) => frame.position.replace(/\d+$/, (line) => line.padStart(10, '0')),
    cell: ({frame}) => element('td', 'position', positionLink(scene, frame) || element('span', 'faint', 'not known')),
  }];
}

/**
 * @param {Scene} scene
 * @param {Grouping} grouping
 * @param {Column<Tally>[]} columns
 */
function hotTable(scene, grouping, columns) {
  const {slice, search} = scene;
  // A row keeps its whole figures, even if the search matches only some of its frames.
  const found = search && new Set(slice.stacks.frames.filter((frame) => search.matchesFrame(frame)).map(grouping));
  const rows = slice.tally(grouping).filter(({frame}) => !found || found.has(grouping(frame)));
  const note = search ? [element('p', 'note', 'Only those that match the search.')] : [];
  return [...note, sortableTable(scene, columns, rows.sort((a, b) => b.total - a.total))];
}

/** @param {Scene} scene */
export function functionsPanel(scene) {
  return hotTable(scene, BY_FUNCTION,
      [amountColumn(scene, 'self'), amountColumn(scene, 'total'), nameColumn(scene, 'Function')]);
}

/** @param {Scene} scene */
export function linesPanel(scene) {
  return hotTable(scene, BY_LINE, [...lineColumns(scene), nameColumn(scene, 'Function', callersOfLine)]);
}

/** @param {Scene} scene */
export function labelsPanel(scene) {
  return hotTable(scene, BY_LABEL, [amountColumn(scene, 'total'), nameColumn(scene, 'Name')]);
}
