// One function: who calls it, what it calls, and its lines.
import {button, element} from '../elements.js';
import {formatAmount, formatShare} from '../figures.js';
import {subjectNode} from '../scene.js';
import {BY_FUNCTION, BY_LINE} from '../slice.js';
import {costliest, lineColumns, nameColumn} from './hot.js';
import {amountCell, sortableTable} from './table.js';

/** @import {Scene} from '../scene.js' */
/** @import {Tally} from '../slice.js' */

/**
 * @param {string} id
 * @param {(HTMLElement | string)[]} heading
 * @param {HTMLElement} table
 */
function callersSection(id, heading, table) {
  return Object.assign(element('section', '', element('h3', '', ...heading), table), {id});
}

/**
 * @param {Scene} scene
 * @param {string} name
 * @param {number} whole
 * @param {'callers' | 'callees'} side
 */
function neighbourSection(scene, name, whole, side) {
  const graph = button('link', side, () => scene.go({focus: name, side}), `graph of all its ${side}`);
  const rows = scene.slice.neighbours(name, side);
  return callersSection(side, [side === 'callers' ? 'Called by' : 'Calls', ' ', graph], sortableTable(scene, [
    {id: 'total', title: 'Of its total', value: ({total}) => total, cell: ({total}) => amountCell(scene, total, whole)},
    nameColumn(scene, rows, 'Function'),
  ], rows));
}

/**
 * @param {Scene} scene
 * @param {string} subject
 * @param {Tally} tally
 */
function figuresNote({slice, units}, subject, {total, self, charged}) {
  const amount = (/** @type {number} */ count) => `${formatShare(count, slice.total)}, ${formatAmount(count, units)}`;
  const more = charged === self || charged === 0 ? '' : ` Charged ${amount(charged)}.`;
  return element('p', 'note', `${subject}Total ${amount(total)}. Self ${amount(self)}.${more}`);
}

/** @param {Scene} scene */
export function callersPanel(scene) {
  const {slice, state, units} = scene;
  const name = state.function || (subjectNode(scene) ?? costliest(slice.tally(BY_FUNCTION)))?.frame.functionName || '';
  const [own] = slice.tally((frame) => (frame.functionName === name ? 0 : null));
  const heading = element('h2', '', name);
  if (!own) return [heading, element('p', 'note', `It has no ${units.measure.many} here.`)];

  const lines = slice.tally((frame) => (frame.functionName === name ? BY_LINE(frame) : null));
  const chosen = lines.find(({frame}) => String(frame.file) === state.file && String(frame.line) === state.line);
  const notes = !chosen || lines.length === 1 ? [figuresNote(scene, '', own)] : [
    figuresNote(scene, `${chosen.frame.position || 'With no line'}: `, chosen),
    figuresNote(scene, 'The whole function, as below: ', own)];
  const knownLines = lines.filter(({frame}) => frame.line !== 0).sort((a, b) => b.total - a.total);
  return [heading, ...notes,
    neighbourSection(scene, name, own.total, 'callers'), neighbourSection(scene, name, own.total, 'callees'),
    ...(knownLines.length === 0 ? [] :
      [callersSection('own-lines', ['Its lines'], sortableTable(scene, lineColumns(scene), knownLines))])];
}
