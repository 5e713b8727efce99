// What the page says before any frame: where the samples went, the hottest lines, and what to beware of.
import {barred, button, element, pressed, refill, swatch, titled} from '../elements.js';
import {formatAmount, formatCount, formatShare} from '../figures.js';
import {briefName} from '../labels.js';
import {callersOf, callersOfLine, sourceOf} from '../scene.js';
import {BY_LABEL, BY_LINE} from '../slice.js';

/** @import {Work} from '../filter.js' */
/** @import {Scene} from '../scene.js' */

const SUMMARY_ROWS = 6;
const MOST_STORMS = 3;
const MOST_LIBRARIES = 3;

/**
 * @param {string} id
 * @param {string} title
 * @param {HTMLElement[]} rows
 */
function card(id, title, rows) {
  const made = element('section', 'card', element('h2', '', title), element('ul', '', ...rows));
  made.id = id;
  return rows.length === 0 ? [] : [made];
}

/**
 * @param {HTMLElement} control
 * @param {number} part
 * @param {number} whole
 */
function cardRow(control, part, whole) {
  control.prepend(element('span', 'share', formatShare(part, whole)), ' ');
  return element('li', '', barred(control, part, whole));
}

/**
 * @param {Scene} scene
 * @param {{work: Work, count: number}[]} counts
 */
function workRows({slice, go, units}, counts) {
  const whole = counts.reduce((sum, {count}) => sum + count, 0);
  return counts.filter(({count}) => count > 0).sort((a, b) => b.count - a.count).map(({work, count}) => {
    const isChosen = slice.filter.work === work;
    const control = button('entry', work.id, () => go({work: isChosen ? '' : work.id}),
        ...(work.id === work.activity ? [swatch(`work-${work.id}`)] : []), element('span', 'cut', work.text));
    titled(control, `${formatAmount(count, units)}. Click to show ${isChosen ? 'everything again' : 'only these'}.`);
    return cardRow(pressed(control, isChosen), count, whole);
  });
}

/** @param {Scene} scene */
function workCards(scene) {
  const {byWork, filter: {works}} = scene.slice;
  const counts = works.map((work, i) => ({work, count: byWork[i]}));
  const activities = works.filter(({id, activity}) => id === activity).map((work) => ({
    work, count: counts.reduce((sum, each) => sum + (each.work.activity === work.id ? each.count : 0), 0),
  }));
  const title = scene.event.measure.unit === 'ns' ? 'Where the CPU went' : 'Where the samples fell';
  return [...card('activities', title, workRows(scene, activities)),
    ...card('phases', 'Share of GC by phase', workRows(scene, counts.slice(activities.length)))];
}

/** @param {Scene} scene */
function labelCard({slice, go, event}) {
  const rows = slice.hottest(BY_LABEL, SUMMARY_ROWS).map(({frame, self}) => {
    const control = button('entry', frame.label, () => go(callersOf(frame)), element('span', 'cut', frame.label));
    return cardRow(titled(control, frame.label), self, slice.total);
  });
  return card('labels', event.measure.labelsTitle, rows);
}

/** @param {Scene} scene */
function linesCard({slice, go, event}) {
  const rows = slice.hottest(BY_LINE, SUMMARY_ROWS).map(({frame, self}) => {
    const control = button('entry', frame.functionName + frame.position,
        () => go(frame.file ? sourceOf(frame) : callersOfLine(frame)),
        element('span', 'cut', briefName(frame)), ' ', element('span', 'cut faint', frame.position));
    return cardRow(titled(control, `${frame.functionName} ${frame.position}`), self, slice.total);
  });
  return card('hottest', event.measure.linesTitle, rows);
}

/** @param {Scene} scene */
function symbolNotice({slice}) {
  /** @type {Map<string, number>} */
  const byLibrary = new Map();
  slice.stacks.frames.forEach(({lacksSymbol, library}, i) => {
    const self = lacksSymbol ? slice.selfByFrame[i] : 0;
    if (self > 0) byLibrary.set(library, (byLibrary.get(library) ?? 0) + self);
  });
  const sum = [...byLibrary.values()].reduce((a, b) => a + b, 0);
  if (sum <= slice.total / 1000) return [];
  const names = [...byLibrary].sort((a, b) => b[1] - a[1]).map(([library]) => library);
  const rest = names.length > MOST_LIBRARIES ? ` and ${names.length - MOST_LIBRARIES} more` : '';
  const libraries = names.slice(0, MOST_LIBRARIES).join(', ') + rest;
  return [`${formatShare(sum, slice.total)} is in code with no symbol: ${libraries}`];
}

/** @param {Scene} scene */
function stormRows({sites, go}) {
  const storms = sites.flatMap(({site}) => site.storms);
  const texts = storms.slice(0, MOST_STORMS).map((storm) => `Deoptimization storm: ${storm}`);
  if (storms.length > MOST_STORMS) texts.push(formatCount(storms.length - MOST_STORMS, 'more storm', 'more storms'));
  return texts.map((text) => element('li', 'storm', button('link', text, () => go({panel: 'deopts', sort: ''}), text)));
}

/**
 * @param {Scene} scene
 * @returns {number} how many warnings there are
 */
export function fillSummary(scene) {
  const caveats = [...scene.event.caveats, ...symbolNotice(scene)].map((text) => element('li', 'caveat', text));
  const warnings = [...caveats, ...stormRows(scene)];
  refill('summary', [...(scene.event.hasActivities ? workCards(scene) : labelCard(scene)), ...linesCard(scene),
    ...card('warnings', formatCount(warnings.length, 'warning', 'warnings'), warnings)]);
  return warnings.length;
}
