// What a search or a row's link marks in a comparison, and its figures.
import {compileQuery, containing, queryAsText} from '../query.js';
import {Search} from '../search.js';
import {bothSidesText} from './comparison.js';
import {rowsOf} from './tables.js';

/** @import {State} from '../address.js' */
/** @import {Query} from '../query.js' */
/** @import {Tree} from '../tree.js' */
/** @import {Compared} from './comparison.js' */
/** @import {ComparedStacks} from './trees.js' */

/** The tables whose figures are self. */
const OF_SELF = ['functions', 'lines'];

/** @param {string} label */
function withoutLine(label) {
  return label.replace(/ \([^()]*:\d+\)(?=(_\[.\])?$)/, '');
}

/**
 * The rows that a link names or, if no frame has the text, the source lines that have it.
 * @param {Compared} data
 * @param {ComparedStacks} compared
 * @param {State} state
 */
function rowsMeant(data, {stacks}, {search, row, table: ofRow}) {
  const linked = row && ofRow;
  const table = data.tables.find(({id}) => id === (linked || 'lines'));
  if (!table || (!linked && queryAsText(search, stacks))) return [];
  const isMeant = linked ? (/** @type {string} */ name) => name === row : containing(search);
  return table.names.some(isMeant) ? rowsOf(data, table).filter(({name}) => isMeant(name)) : [];
}

/**
 * Of the boxes in which these rows have samples.
 * @param {Compared} data
 * @param {ComparedStacks} compared
 * @param {string} table
 * @param {string[]} names
 * @returns {Query}
 */
function queryForRows(data, compared, table, names) {
  const isByLine = table === 'lines' && data.lines;
  const wanted = new Set(table === 'lines' && !isByLine ? names.map(withoutLine) : names);
  return {
    matches: ({label}) => wanted.has(data.lines && !isByLine ? withoutLine(label) : label),
    admits: (node) => !OF_SELF.includes(table) || compared.selfAt(node, data.reverse).some((amount) => amount > 0),
  };
}

/**
 * @param {Compared} data
 * @param {ComparedStacks} compared
 * @param {Tree} tree
 * @param {State} state
 */
export function findFrames(data, compared, tree, state) {
  const rows = rowsMeant(data, compared, state);
  if (rows.length === 0) {
    const search = new Search(tree, compileQuery(state.search || state.row, compared.stacks));
    const amounts = compared.amountsWith(data, (frame) => search.matchesFrame(frame));
    const isFound = amounts.some((amount) => amount > 0);
    return {search, text: isFound ? `Matched ${bothSidesText(data, amounts)}` : 'No match'};
  }
  const table = (state.row && state.table) || 'lines';
  const amounts = data.sides.map((_, side) => rows.reduce((sum, row) => sum + row.amounts[side], 0));
  const where = table === 'lines' && !data.lines ? ', within the marked frames' : '';
  return {
    search: new Search(tree, queryForRows(data, compared, table, rows.map(({name}) => name))),
    text: `${OF_SELF.includes(table) ? 'Self' : 'Total'} ${bothSidesText(data, amounts)}${where}`,
  };
}
