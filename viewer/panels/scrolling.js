// Where the panel is scrolled to.
import {byId, refill} from '../elements.js';

function scroller() {
  const panel = byId('panel', HTMLElement);
  return panel.querySelector('.scrolling') ?? panel;
}

export function panelPlace() {
  return scroller().scrollTop;
}

/** @param {number} place */
export function returnToPanelPlace(place) {
  scroller().scrollTop = place;
}

/**
 * Gives the panel new contents, and brings what is chosen among them into view.
 * @param {HTMLElement[] | null} contents  null to hide it
 * @param {boolean} isSameList  whether they have the rows that it had, so that the reader is to keep their place
 */
export function refillPanel(contents, isSameList) {
  const panel = byId('panel', HTMLElement);
  const hadFocus = panel.contains(document.activeElement);
  const place = isSameList ? panelPlace() : 0;
  panel.hidden = byId('splitter', HTMLElement).hidden = !contents;
  refill('panel', contents ?? []);
  if (hadFocus && !panel.contains(document.activeElement)) {
    (contents ? panel : byId('scroller', HTMLElement)).focus({preventScroll: true});
  }
  if (!contents) return;
  const listing = scroller();
  listing.scrollTop = place;
  const chosen = panel.querySelector('.chosen')?.getBoundingClientRect();
  const {top, bottom} = listing.getBoundingClientRect();
  const isInView = chosen && chosen.bottom > top && chosen.top < bottom;
  if (chosen && !(isSameList && isInView)) listing.scrollTop += chosen.top - (top + bottom) / 2;
}
