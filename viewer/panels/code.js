// The hottest regions of one compilation, stub or native function.
import {button, element} from '../elements.js';
import {formatNumber, formatShare} from '../figures.js';
import {sourceOf, subjectNode} from '../scene.js';
import {shareCell} from './inlining.js';

/** @import {CodeData, Listing} from '../data.js' */
/** @import {Scene} from '../scene.js' */

/** It is kept, so that the keyboard stays in it from one choice to the next. */
const chooser = document.createElement('select');
chooser.setAttribute('aria-label', 'Compilation, stub or native function, the hottest first');

/**
 * The one that was chosen, or else the hottest that has the graph's subject in it.
 * @param {Scene} scene
 * @param {Listing[]} listings
 */
function shownListing(scene, listings) {
  const name = subjectNode(scene)?.frame.functionName;
  const has = (/** @type {Listing} */ each) =>
    each.functionName === name || each.scopes.some(({at}) => at?.functionName === name);
  const chosen = scene.state.listing === '' ? undefined : listings[Number(scene.state.listing)];
  return chosen ?? listings.find(has) ?? listings[0];
}

/**
 * @param {Scene} scene
 * @param {Listing['scopes'][number]} scope
 */
function scopeRow({data, go}, {text, at}) {
  const source = at?.file ? data.files[at.file - 1].text?.[at.line]?.trim() : '';
  const cell = element('td', '', at?.file ? button('link', text, () => go(sourceOf(at)), text) : text,
      ...(source ? [element('div', 'code', source)] : []));
  return element('tr', 'scope', Object.assign(element('td', ''), {colSpan: 2}), cell);
}

/**
 * @param {Scene} scene
 * @param {CodeData} code
 * @param {Listing} listing
 * @param {Listing['regions'][number]} region
 */
function regionTable(scene, {whole}, {scopes}, {samples, rows}) {
  const body = element('tbody', '');
  let lastScope = '';
  for (const [address, text, comment, own, called, loops, scope] of rows) {
    if (scopes[scope].text !== lastScope) body.append(scopeRow(scene, scopes[scope]));
    lastScope = scopes[scope].text;
    const cell = element('td', 'code', element('span', 'faint', `${address} `), text,
        ...(comment ? [element('span', 'comment', ` ; ${comment}`)] : []));
    cell.style.setProperty('--loops', String(loops));
    body.append(element('tr', 'instruction', shareCell(own, whole), shareCell(called, whole), cell));
  }
  const heads = [element('th', 'amount count', 'Here'), element('th', 'amount count', 'Callee'),
    element('th', '', `Region with ${formatShare(samples, whole)}`)];
  return element('table', 'listing', element('thead', '', element('tr', '', ...heads)), body);
}

/** @param {Scene} scene */
export function codePanel(scene) {
  const {code} = scene.data;
  if (!code) return [];
  const rest = code.leftOut === 0 ? '' : ` hotseam annotate has ${formatNumber(code.leftOut)} more.`;
  const note = element('p', 'note', `Of the whole recording, whatever the filters. ${code.about}${rest}`);
  if (code.listings.length === 0) return [note];
  if (chooser.length === 0) {
    for (const {title, samples} of code.listings) {
      chooser.add(new Option(`${formatShare(samples, code.whole)} ${title}`));
    }
  }
  const listing = shownListing(scene, code.listings);
  chooser.selectedIndex = code.listings.indexOf(listing);
  chooser.onchange = () => scene.go({listing: String(chooser.selectedIndex)}, 'listing');
  return [chooser,
    element('div', 'scrolling', ...listing.regions.map((region) => regionTable(scene, code, listing, region)), note)];
}
