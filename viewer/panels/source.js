// One source file, with each line's samples, deoptimizations and calls that were not inlined.
import {button, element, pressed} from '../elements.js';
import {formatCount} from '../figures.js';
import {briefName} from '../labels.js';
import {callersOfLine, eventsOf, placeOf, subjectNode} from '../scene.js';
import {BY_LINE} from '../slice.js';
import {costliest} from './hot.js';
import {jitMarks} from './inlining.js';
import {amountCell} from './table.js';

/** @import {SourceFile} from '../data.js' */
/** @import {Scene} from '../scene.js' */
/** @import {Tally} from '../slice.js' */

/** Each letter that is typed into it chooses a file, and a new list would forget the letters before. */
const chooser = document.createElement('select');
chooser.setAttribute('aria-label', 'Source file, the costliest first');

/**
 * @param {Scene} scene
 * @param {SourceFile} file
 * @param {number} lastLine
 */
function sourceNotes({data}, file, lastLine) {
  if (!data.hasSourceText) {
    return ['This page holds no source text. To add it: hotseam convert FILE.hsr -f FILE.html --source FOLDER, ' +
        'or a source jar, or --source jdk.'];
  }
  if (file.length === undefined) return ['The text of this file is not in the page.', ...data.sourceCaveats];
  return lastLine <= file.length ? [] : [`The text has ${formatCount(file.length, 'line', 'lines')}, but line ` +
      `${lastLine} has samples: it is not the version that ran.`];
}

/**
 * @param {Scene} scene
 * @param {number} shown
 * @param {Tally[]} files
 */
function fileChooser({data, go}, shown, files) {
  const numbers = [...new Set([...files.map(({frame}) => frame.file), shown])];
  if (numbers.join() !== [...chooser.options].map(({value}) => value).join()) {
    chooser.replaceChildren();
    for (const number of numbers) {
      // The name comes first, since typing picks by the first letters.
      const {name} = data.files[number - 1];
      const slash = name.lastIndexOf('/');
      chooser.add(new Option(slash < 0 ? name : `${name.slice(slash + 1)} (${name.slice(0, slash)})`, String(number)));
    }
  }
  chooser.value = String(shown);
  chooser.onchange = () => go({file: chooser.value, line: '', function: ''}, 'file');
  return chooser;
}

/**
 * By line: what was deoptimized there.
 * @param {Scene} scene
 * @param {number} file
 */
function deoptMarks({sites, data, state, go}, file) {
  /** @type {Map<number, HTMLElement[]>} */
  const marks = new Map();
  for (const {site, count} of sites.filter((each) => each.site.at.file === file)) {
    const text = `${count} \u00d7 ${data.deopts?.reasons[site.reason].label}`;
    const events = eventsOf(data, site);
    const mark = pressed(button('chip deopt', text, () => go(events), text), events.site === state.site);
    marks.set(site.at.line, [...(marks.get(site.at.line) ?? []), mark]);
  }
  return marks;
}

/**
 * @param {Scene} scene
 * @param {{self: number, total: number}} most  of any line in the file
 * @param {Tally | undefined} tally
 * @param {string} number
 * @param {HTMLElement | string} content
 */
function sourceRow(scene, most, tally, number, content) {
  const whole = scene.slice.total;
  return element('tr', '', amountCell(scene, tally?.self ?? 0, whole, most.self),
      amountCell(scene, tally?.total ?? 0, whole, most.total), element('td', 'number', number),
      element('td', 'code', content));
}

/**
 * @param {Scene} scene
 * @param {Tally} tally
 */
function functionLink({go}, {frame}) {
  return button('link', `${frame.functionName}:${frame.line}`, () => go(callersOfLine(frame)), briefName(frame));
}

/**
 * By line: the functions that have samples there.
 * @param {Scene} scene
 * @param {number} file
 */
function functionsByLine({slice}, file) {
  /** @type {Map<number, Tally[]>} */
  const byLine = new Map();
  for (const tally of slice.tally((frame) => (frame.file === file ? BY_LINE(frame) : null))) {
    if (!byLine.get(tally.frame.line)?.push(tally)) byLine.set(tally.frame.line, [tally]);
  }
  return byLine;
}

/**
 * @param {Scene} scene
 * @param {number} number  of the file
 * @param {{functionName: string, line: number}} place  to mark; with no line, the costliest is
 */
function sourceListing(scene, number, place) {
  const file = scene.data.files[number - 1];
  const hot = scene.slice.tally((frame) => (frame.file === number ? frame.line : null));
  const tallies = new Map(hot.map((tally) => [tally.frame.line, tally]));
  const functions = functionsByLine(scene, number);
  const marks = deoptMarks(scene, number);
  for (const [line, mark] of jitMarks(scene, number)) marks.set(line, [...(marks.get(line) ?? []), mark]);
  const lines = [...new Set([...tallies.keys(), ...marks.keys(), ...Object.keys(file.text ?? {}).map(Number)])]
      .sort((a, b) => a - b);
  const chosen = place.line || costliest(hot)?.frame.line;
  const most = hot.reduce((a, b) => ({self: Math.max(a.self, b.self), total: Math.max(a.total, b.total)}),
      {self: 0, total: 0});
  /** A line that several functions share, such as a lambda's or a template's, is followed by a row for each. */
  const rowsOf = (/** @type {number} */ line) => {
    const here = functions.get(line) ?? [];
    const content = file.text?.[line] ?? (here.length === 1 ? functionLink(scene, here[0]) : '');
    const row = sourceRow(scene, most, tallies.get(line), String(line), content);
    if (marks.has(line)) row.lastElementChild?.append(element('div', 'marks', ...marks.get(line) ?? []));
    const parts = here.length === 1 ? [] : here.map((tally) =>
      Object.assign(sourceRow(scene, most, tally, '', functionLink(scene, tally)), {className: 'part'}));
    const part = parts[here.findIndex(({frame}) => frame.functionName === place.functionName)];
    if (line === chosen) (part ?? row).classList.add('chosen');
    return [row, ...parts];
  };
  const body = element('tbody', '');
  lines.forEach((line, i) => {
    const [first, last] = [(lines[i - 1] ?? 0) + 1, line - 1];
    if (file.text && first <= last) {
      const gap = element('td', '', `lines ${first} to ${last} have no samples and are left out`);
      body.append(element('tr', 'gap', Object.assign(gap, {colSpan: 4})));
    }
    body.append(...rowsOf(line));
  });
  const heads = [element('th', 'amount self', 'Self'), element('th', 'amount total', 'Total'),
    element('th', 'number', 'Line'), element('th', '', file.text ? '' : 'Function')];
  return [...sourceNotes(scene, file, lines.at(-1) ?? 0).map((text) => element('p', 'note', text)),
    element('div', 'scrolling', element('table', 'listing', element('thead', '', element('tr', '', ...heads)), body))];
}

/**
 * The line that was chosen, or else the costliest of the function that was, or else that of the graph's subject.
 * @param {Scene} scene
 * @returns {{functionName: string, file: number, line: number} | undefined}
 */
function wantedPlace(scene) {
  const {data, state, slice, tree} = scene;
  const file = Number(state.file);
  if (state.file === '0' || data.files[file - 1]) {
    return {functionName: state.function, file, line: Number(state.line) || 0};
  }
  const ownLines = slice.tally((frame) => (frame.functionName === state.function ? BY_LINE(frame) : null));
  const node = subjectNode(scene);
  return costliest(ownLines)?.frame ?? (node ? placeOf(tree, node) : undefined);
}

/** @param {Scene} scene */
export function sourcePanel(scene) {
  const {data, slice} = scene;
  const place = wantedPlace(scene);
  if (place?.file === 0) {
    return [element('h2', '', place.functionName), element('p', 'note', 'The source line of this frame is not known. ' +
        'Stubs have none; native code needs its debug information, and Java code its line numbers.')];
  }
  const files = slice.tally((frame) => frame.file || null).sort((a, b) => b.charged - a.charged || b.total - a.total);
  const number = place?.file ??
      (costliest(files.filter(({frame}) => data.files[frame.file - 1].text)) ?? costliest(files))?.frame.file;
  if (!number) return [element('p', 'note', 'No frame here has a source line.')];
  return [fileChooser(scene, number, files), ...sourceListing(scene, number, place ?? {functionName: '', line: 0})];
}
