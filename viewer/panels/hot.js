// The tables of functions, of lines, of labels and of compiled methods.
import {tallyTasks} from '../compiling.js';
import {button, element, pressed} from '../elements.js';
import {briefName} from '../labels.js';
import {callersOf, callersOfLine} from '../scene.js';
import {BY_FUNCTION, BY_LABEL, BY_LINE} from '../slice.js';
import {amountCell, distinctNames, functionCell, positionLink, sortableTable} from './table.js';

/** @import {State} from '../address.js' */
/** @import {Frame} from '../data.js' */
/** @import {Scene} from '../scene.js' */
/** @import {Grouping, Tally} from '../slice.js' */
/** @import {Column} from './table.js' */

const AMOUNT_WORDS = {
  charged: ['Charged', 'Its own code, and what it caused in the JDK, stubs, native code and the kernel'],
  self: ['Self', 'While it was running itself'],
  total: ['Total', 'With all that it called'],
};

/**
 * @param {Scene} scene
 * @param {Tally[]} rows
 * @param {string} title
 * @param {(frame: Frame) => Partial<State>} target  of its links
 * @returns {Column<Tally>}
 */
export function nameColumn(scene, rows, title, target = callersOf) {
  const nameOf = distinctNames(rows);
  return {
    id: 'name', title, value: ({frame}) => briefName(frame),
    cell: ({frame}) => functionCell(scene, frame, nameOf(frame), target(frame)),
  };
}

/**
 * @param {Scene} scene
 * @param {(keyof AMOUNT_WORDS)[]} ids
 * @returns {Column<Tally>[]}
 */
function amountColumns(scene, ids = ['charged', 'self', 'total']) {
  return ids.map((id) => ({
    id, title: AMOUNT_WORDS[id][0], hint: AMOUNT_WORDS[id][1], value: (row) => row[id],
    cell: (row) => amountCell(scene, row[id]),
  }));
}

/**
 * @param {Scene} scene
 * @returns {Column<Tally>[]}
 */
export function lineColumns(scene) {
  return [...amountColumns(scene), {
    id: 'line',
    title: 'Line',
    value: ({frame}) => frame.position.replace(/\d+$/, (line) => line.padStart(10, '0')),
    cell: ({frame}) => element('td', 'position', positionLink(scene, frame) || element('span', 'faint', 'not known')),
  }];
}

/**
 * @param {Scene} scene
 * @param {Grouping} grouping
 * @param {(rows: Tally[]) => Column<Tally>[]} columnsFor
 * @param {Tally[]} tallies
 */
function hotTable(scene, grouping, columnsFor, tallies = scene.slice.tally(grouping)) {
  const {slice, search} = scene;
  // A row keeps its whole figures, even if the search matches only some of its frames.
  const found = search && new Set(slice.stacks.frames.filter((frame) => search.matchesFrame(frame)).map(grouping));
  const rows = tallies.filter(({frame}) => !found || found.has(grouping(frame)));
  const note = search ? [element('p', 'note', 'Only those that match the search.')] : [];
  return [...note, sortableTable(scene, columnsFor(rows), rows.sort((a, b) => b.self - a.self || b.total - a.total))];
}

/**
 * The one that is charged the most, of those of the highest rank.
 * @param {Tally[]} tallies
 * @returns {Tally | undefined}
 */
export function costliest(tallies) {
  const rank = (/** @type {Tally} */ {frame, charged}) => (charged > 0 ? frame.rank : 0);
  return [...tallies]
      .sort((a, b) => rank(b) - rank(a) || b.charged - a.charged || b.self - a.self || b.total - a.total)[0];
}

function chargedNote() {
  return element('p', 'note', `Charged: ${AMOUNT_WORDS.charged[1].replace('Its', 'a function\'s')}.`);
}

/** @param {Scene} scene */
export function functionsPanel(scene) {
  return [chargedNote(),
    ...hotTable(scene, BY_FUNCTION, (rows) => [...amountColumns(scene), nameColumn(scene, rows, 'Function')])];
}

/** @param {Scene} scene */
export function linesPanel(scene) {
  return [chargedNote(),
    ...hotTable(scene, BY_LINE, (rows) => [...lineColumns(scene), nameColumn(scene, rows, 'Function', callersOfLine)])];
}

/** @param {Scene} scene */
export function labelsPanel(scene) {
  return hotTable(scene, BY_LABEL, (rows) => [...amountColumns(scene, ['total']), nameColumn(scene, rows, 'Name')]);
}

/** @param {Scene} scene */
export function toggleCompileTasks({go, isByTask, state}) {
  const isOnTask = state.focus.startsWith('[compiling ');
  go({compiling: isByTask ? 'off' : 'on', ...(isOnTask ? {focus: '', side: ''} : {})});
}

/** @param {Scene} scene */
export function compilationsPanel(scene) {
  const toggle = button('', 'group', () => toggleCompileTasks(scene), 'Group the graph by these');
  const graphOf = (/** @type {Frame} */ {functionName}) => ({compiling: 'on', focus: functionName, side: 'callees'});
  pressed(toggle, scene.isByTask);
  /** @type {Grouping} */
  const byTask = (frame) => (frame.isCompileTask ? frame.functionId : null);
  return [element('p', 'note', 'The methods that the JIT was compiling. ', toggle),
    ...hotTable(scene, byTask,
        (rows) => [...amountColumns(scene, ['total']), nameColumn(scene, rows, 'Method', graphOf)],
        scene.isByTask ? undefined : tallyTasks(scene.event, scene.slice))];
}
