// The buttons that switch events, views and panels, and those that take filters off.
import {button, byId, element, pressed, refill, titled} from '../elements.js';
import {formatAmount, formatShare, formatTime} from '../figures.js';
import {fillTitle} from '../header.js';
import {describeSite} from '../panels/deopts.js';
import {describeBand} from '../panels/histogram.js';
import {panelsOf} from '../panels/panels.js';
import {VIEWS} from '../scene.js';
import {callsOf} from '../spans.js';
import {describeThreads} from './threads.js';
import {formatSeconds} from './timeline.js';

/** @import {State} from '../address.js' */
/** @import {Scene} from '../scene.js' */

const VIEW_WORDS = [
  ['Flame', 'Each frame stands on its caller (1)'],
  ['Icicle', 'Each frame hangs from its caller (2)'],
  ['Inverted', 'The running function comes first, then its callers (3)'],
];

/**
 * @param {Scene} scene
 * @param {string} view
 */
export function chooseView({go}, view) {
  go({view, side: ''});
}

/**
 * Each with the change that takes it off.
 * @param {Scene} scene
 */
function filtersOf(scene) {
  const {data, slice: {filter}, state, tree} = scene;
  const {name, band, call, label} = filter.spans;
  const end = filter.to < Infinity ? `${formatSeconds(filter.to)} s` : 'the end';
  /** @type {[string, Partial<State>][]} */
  const filters = [];
  if (filter.work) filters.push([filter.work.text, {[filter.workKey]: filter.allWork}]);
  if (filter.hasRange) filters.push([`${formatSeconds(filter.from)} s to ${end}`, {from: '', to: ''}]);
  if (filter.threads.length > 0) filters.push([describeThreads(scene), {threads: ''}]);
  if (label >= 0) filters.push([data.labels.all[label].join('='), {label: ''}]);
  if (name >= 0) filters.push([`in ${data.spans?.names[name].name}`, {span: '', band: '', compare: ''}]);
  if (band) filters.push([`calls of ${describeBand(band)}`, {band: '', compare: ''}]);
  if (call >= 0) filters.push([`one call of ${formatTime(callsOf(data)[call].ns)}`, {call: ''}]);
  if (filter.site) filters.push([describeSite(scene.data, filter.site), {site: ''}]);
  if (state.focus) filters.push([`${tree.leafFirst ? 'callers' : 'callees'} of ${state.focus}`, {focus: '', side: ''}]);
  return filters;
}

/** @param {Scene} scene */
export function dropLastFilter(scene) {
  scene.go(filtersOf(scene).at(-1)?.[1] ?? {});
}

/** @param {Scene} scene */
export function fillControls(scene) {
  const {data, event, state, slice, go} = scene;
  fillTitle(event.title);
  const about = event.facts.filter(({name}) => ['Command', 'Duration'].includes(name)).map(({value}) => value);
  titled(byId('about', HTMLElement), about.join(', ')).textContent = about.reverse().join(' of ');
  refill('events', data.events.length === 1 ? [] : data.events.map(({id, title}) =>
    titled(pressed(button('', id, () => id !== event.id && go({event: id}), id), id === event.id), title)));
  refill('views', VIEW_WORDS.map(([text, hint], i) =>
    titled(pressed(button('', text, () => chooseView(scene, VIEWS[i]), text), VIEWS[i] === scene.view), hint)));
  refill('tabs', panelsOf(scene).map(({id, title}) =>
    pressed(button('', id, () => go({panel: id === state.panel ? '' : id}), title), id === state.panel)));
  refill('filters', filtersOf(scene).map(([text, change]) =>
    titled(button('chip', text, () => go(change), element('span', 'cut', text)),
        `${text}. Click to take this off (x).`)));
  byId('shown', HTMLElement).textContent = slice.total === slice.unfiltered ? '' :
    `${formatAmount(slice.total, scene.units)}, ${formatShare(slice.total, slice.unfiltered)} of all`;
  pressed(byId('fold', HTMLElement), state.fold !== 'off');
  pressed(byId('tiers', HTMLElement), state.colours === 'tiers');
  pressed(byId('show-findings', HTMLElement), state.summary !== 'off');
  byId('findings', HTMLElement).hidden = state.summary === 'off';
}
