// The buttons that switch events, views and panels, and those that take filters off.
import {button, byId, element, pressed, refill, titled} from '../elements.js';
import {formatAmount, formatShare} from '../figures.js';
import {describeSite} from '../panels/deopts.js';
import {panelsOf} from '../panels/panels.js';
import {switchTo, VIEWS} from '../scene.js';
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
 * A zoom is a path from the root, so it lasts only while stacks run the same way.
 * @param {Scene} scene
 * @param {string} view
 */
export function chooseView({go, tree, state}, view) {
  go({view, zoom: tree.leafFirst === (view === 'inverted') ? state.zoom : ''});
}

/** @param {Scene} scene */
function filterChips(scene) {
  const {slice: {filter}, state, go, tree} = scene;
  /** @type {(text: string, change: Partial<State>) => HTMLElement} */
  const chip = (text, change) =>
    titled(button('chip', text, () => go(change), element('span', 'cut', text)), `${text}. Click to take this off.`);
  const end = filter.to < Infinity ? `${formatSeconds(filter.to)} s` : 'the end';
  const chips = [];
  if (filter.hasRange) chips.push(chip(`${formatSeconds(filter.from)} s to ${end}`, {from: '', to: ''}));
  if (filter.threads.length > 0) chips.push(chip(describeThreads(scene), {threads: ''}));
  if (filter.work) chips.push(chip(filter.work.text, {work: ''}));
  if (filter.site) chips.push(chip(describeSite(scene.data, filter.site), {site: ''}));
  const side = tree.leafFirst ? 'callers' : 'callees';
  if (state.focus) chips.push(chip(`${side} of ${state.focus}`, {focus: '', zoom: ''}));
  return chips;
}

/** @param {Scene} scene */
export function fillControls(scene) {
  const {data, event, state, slice, go} = scene;
  refill('events', data.events.length === 1 ? [] : data.events.map(({id, title}) =>
    titled(pressed(button('', id, () => id !== event.id && go(switchTo(id)), id), id === event.id), title)));
  refill('views', VIEW_WORDS.map(([text, hint], i) =>
    titled(pressed(button('', text, () => chooseView(scene, VIEWS[i]), text), VIEWS[i] === scene.view), hint)));
  refill('tabs', panelsOf(scene).map(({id, title}) =>
    pressed(button('', id, () => go({panel: id === state.panel ? '' : id, sort: ''}), title), id === state.panel)));
  refill('filters', filterChips(scene));
  byId('shown', HTMLElement).textContent = slice.total === slice.unfiltered ? '' :
    `${formatAmount(slice.total, scene.units)}, ${formatShare(slice.total, slice.unfiltered)} of all`;
  pressed(byId('fold', HTMLElement), state.fold !== 'off');
  pressed(byId('show-summary', HTMLElement), state.summary !== 'off');
  byId('summary', HTMLElement).hidden = state.summary === 'off';
  const query = byId('search', HTMLInputElement);
  if (query.value !== state.search) query.value = state.search;
}
