// How long the spans took and why, and the table of labels.
import {barred, button, element, pressed, titled} from '../elements.js';
import {formatTime} from '../figures.js';
import {narrowRows} from '../query.js';
import {BUCKET_COUNT, callsOf} from '../spans.js';
import {callTimeline, describeLabels} from './call.js';
import {histogram} from './histogram.js';
import {amountCell, positionLink, sortableTable} from './table.js';

/** @import {Place} from '../data.js' */
/** @import {Scene} from '../scene.js' */
/** @import {SpanName} from '../spans.js' */

const MOST_CALLS = 12;

/**
 * @param {Scene} scene
 * @param {SpanName} span
 */
function causeRows(scene, {causes}) {
  const link = (/** @type {Place | null} */ place) =>
    (place?.file && scene.data.files[place.file - 1].text ?
      [' ', positionLink(scene, {...place, position: 'source'})] : []);
  return causes.map(({share, text, at, culpritText, culprit}) => barred(element('li', '',
      element('span', 'share', `${Math.round(100 * share)}%`),
      element('span', '', text, ...link(at),
        ...(culpritText ? [element('div', 'culprit', culpritText, ...link(culprit))] : []))),
  share, 1));
}

/**
 * @param {Scene} scene
 * @param {number} name
 * @param {SpanName} span
 */
function choices({go, slice: {filter: {spans}}}, name, {typicalEnd, slowStart}) {
  const band = spans.name === name ? spans.band?.join('.') ?? '' : null;
  const chosen = {span: String(name), call: '', compare: ''};
  const bands = [['All', ''], ['Typical', `0.${typicalEnd}`], ['Slow', `${slowStart}.${BUCKET_COUNT}`]];
  const compare = {...chosen, event: 'spans', view: 'flame', focus: '', side: '', band: bands[2][1], compare: 'on'};
  return element('div', 'switch',
      ...bands.map(([text, each]) =>
        pressed(button('', text, () => go({...chosen, band: each}), text), band === each && !spans.compares)),
      titled(pressed(button('', 'compare', () => go(compare), 'Slow against typical'), spans.compares),
          'The widths of slow calls, coloured by what typical calls do not have'));
}

/**
 * @param {Scene} scene
 * @param {number} name
 */
function slowestCalls(scene, name) {
  const {data, go, slice: {filter}} = scene;
  const {spans} = filter;
  const rows = callsOf(data).map((call, number) => ({call, number}))
      .filter(({call}) => (spans.name === name ? spans.hasNameAndLength(call) : call.name === name) &&
          filter.takesTime(call.end) && (spans.label < 0 || data.labels.sets[call.labels].includes(spans.label)))
      .sort((a, b) => b.call.ns - a.call.ns).slice(0, MOST_CALLS);
  if (spans.call >= 0 && !rows.some(({number}) => number === spans.call)) {
    rows.unshift({call: callsOf(data)[spans.call], number: spans.call});
  }
  const show = (/** @type {number} */ number) => () => go({event: 'spans', call: String(number), zoom: ''});
  return rows.length === 0 ? [] : [element('h3', '', 'The slowest calls that have samples'),
    element('ul', 'calls', ...rows.map(({call, number}) => element('li', number === spans.call ? 'chosen' : '',
        button('link', `call ${number}`, show(number), formatTime(call.ns) + (call.hasEnded ? '' : ' or more')),
        element('span', 'faint', ` at ${formatTime(call.end * 1e3)} `), describeLabels(data, call),
        ...(number === spans.call ? callTimeline(scene) : []))))];
}

/** @param {Scene} scene */
export function spansPanel(scene) {
  const {data, go, state, slice: {filter: {spans}}} = scene;
  const names = data.spans?.names ?? [];
  const name = Math.max(spans.name, 0);
  const span = names[name];
  const others = narrowRows(names.map((each, i) => ({each, i})), state.search, ({each}) => [each.name])
      .filter(({i}) => i !== name).map(({each, i}) => element('li', '',
          button('link', `span ${i}`, () => go({span: String(i), band: '', call: ''}), each.name),
          element('span', 'faint durations', ` ${each.durations}`)));
  return [
    element('h2', '', span.name),
    element('p', 'durations', span.durations),
    ...histogram(scene, name, span),
    choices(scene, name, span),
    element('p', 'note', `${span.open} ${span.tail}`),
    element('ul', 'causes', ...causeRows(scene, span)),
    ...slowestCalls(scene, name),
    ...(others.length === 0 ? [] : [element('h3', '', 'Other spans'), element('ul', 'others', ...others)]),
  ];
}

/** @param {Scene} scene */
export function tagsPanel(scene) {
  const {data: {labels: {all, sets}}, slice, go, state} = scene;
  const {labels, length} = slice.samples;
  const bySet = new Float64Array(sets.length);
  for (let i = 0; labels && i < length; i++) bySet[labels[i]] += slice.countOf(i);
  const rows = all.map(([key, value], number) => ({key, value, number, count: 0}));
  sets.forEach((set, number) => set.forEach((label) => (rows[label].count += bySet[number])));
  return [element('p', 'note', 'Click a value to keep only the samples that have it.'), sortableTable(scene, [
    {id: 'total', title: 'Total', value: ({count}) => count, cell: ({count}) => amountCell(scene, count)},
    {id: 'line', title: 'Key', value: ({key}) => key, cell: ({key}) => element('td', 'name', key)},
    {
      id: 'name', title: 'Value', value: ({value}) => value,
      cell: ({value, number}) =>
        element('td', 'name', button('link', `label ${number}`, () => go({label: String(number)}), value)),
    },
  ], narrowRows(rows.filter(({count}) => count > 0), state.search, ({key, value}) => [`${key}=${value}`]))];
}
