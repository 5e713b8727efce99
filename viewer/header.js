import {byId, element, titled} from './elements.js';

/** @import {Overview} from './data.js' */

/** @param {string} title */
export function fillTitle(title) {
  document.title = `${title} \u2013 hotseam`;
  titled(byId('title', HTMLElement), title).textContent = title;
}

/** @param {Overview['facts']} facts */
export function factRows(facts) {
  return facts.map(({name, value}) =>
    element('div', '', element('dt', '', name), titled(element('dd', '', value), value)));
}
