// What the text in a search box means.
import {labelForms} from './labels.js';

/** @import {Frame} from './data.js' */
/** @import {Stacks} from './stacks.js' */
/** @import {TreeNode} from './tree.js' */

/**
 * @typedef {object} Query
 * @property {(frame: Frame) => boolean} matches
 * @property {boolean} [isRegex]
 * @property {boolean} [byLine]  whether frames with the same label may differ
 * @property {(node: TreeNode) => boolean} [admits]  whether to mark a box whose frame matches
 */

/** An escape, [], a class of characters, or a $ inside a name. */
const REGEX_TOKEN = /\\.|\[\]|\[(?:\\.|[^\]])*\]|\$(?=[\w$])/g;

/** @type {WeakMap<Stacks, string[]>} */
const spellingsOfStacks = new WeakMap();

/**
 * Stack traces and source code spell a class with dots.
 * @param {Frame} frame
 */
function dottedLabel({label}) {
  return label.replaceAll('/', '.');
}

/**
 * By label: all the ways in which a box or a row may spell it, a line each.
 * @param {Stacks} stacks
 */
function spellingsOf(stacks) {
  const known = spellingsOfStacks.get(stacks);
  if (known) return known;
  const spellings = Array(stacks.labelCount).fill('');
  for (const frame of stacks.frames) {
    if (frame.kind.id !== 'root') spellings[frame.labelId] ||= [dottedLabel(frame), ...labelForms(frame)].join('\n');
  }
  spellingsOfStacks.set(stacks, spellings);
  return spellings;
}

/** @param {string} query */
function ignoresCase(query) {
  return !/(?<!\\)\p{Lu}/u.test(query);
}

/**
 * Whether a name has the query in it. Case matters only if the query has a capital.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
export function containing(query) {
  if (!ignoresCase(query)) return (name) => name.includes(query);
  const lowered = query.toLowerCase();
  return (name) => name.toLowerCase().includes(lowered);
}

/**
 * Null if it is none. A class of characters alone, such as [sleeping], is a label that this profile does not have. An
 * empty class and a $ before a letter could never match, so they stand for themselves.
 * @param {string} query
 */
function parseRegex(query) {
  if (/^\[[^\]]*\]$/.test(query)) return null;
  const source = query.replace(REGEX_TOKEN, (token) => (token === '$' || token === '[]' ? `\\${token}` : token));
  try {
    const pattern = new RegExp(source, ignoresCase(query) ? 'i' : '');
    pattern.test('');  // one that is too large fails only now
    return pattern;
  } catch {
    return null;
  }
}

/**
 * The rows that a query leaves of a table that is not of frames: by text if any has it, else as a regular expression.
 * @template Row
 * @param {Row[]} rows
 * @param {string} query
 * @param {(row: Row) => string[]} textsOf
 */
export function narrowRows(rows, query, textsOf) {
  const having = (/** @type {(text: string) => boolean} */ matches) =>
    rows.filter((row) => textsOf(row).some((text) => matches(text) || matches(text.replaceAll('/', '.'))));
  const byText = having(containing(query));
  const pattern = byText.length === 0 ? parseRegex(query) : null;
  return pattern ? having((text) => pattern.test(text)) : byText;
}

/**
 * The query as a part of a name or, failing that, of a position such as Shop.java:31. Null if it is neither.
 * @param {string} query
 * @param {Stacks} stacks
 * @returns {Query | null}
 */
export function queryAsText(query, stacks) {
  const contains = containing(query);
  const byLabel = spellingsOf(stacks).map(contains);
  if (byLabel.includes(true)) return {matches: ({labelId}) => byLabel[labelId]};
  const matches = (/** @type {Frame} */ {position}) => contains(position);
  return stacks.frames.some(matches) ? {matches, byLine: true} : null;
}

/**
 * Plain text if any frame has it, and else a regular expression.
 * @param {string} query
 * @param {Stacks} stacks
 * @returns {Query}
 */
export function compileQuery(query, stacks) {
  const asText = queryAsText(query, stacks);
  const pattern = asText ? null : parseRegex(query);
  if (!pattern) return asText ?? {matches: () => false};
  /** @type {boolean[]} */
  const byLabel = Array(stacks.labelCount);
  return {
    matches: (frame) => byLabel[frame.labelId] ??= pattern.test(frame.label) || pattern.test(dottedLabel(frame)),
    isRegex: true,
  };
}
