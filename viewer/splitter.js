// The edge between the graph and the panel, which the pointer or the arrow keys move.
import {byId} from './elements.js';

/** @import {Go} from './address.js' */

const NARROWEST = 20;
const WIDEST = 85;
const KEY_STEP = 5;

/** @param {number} percent */
function bounded(percent) {
  return String(Math.round(Math.max(NARROWEST, Math.min(WIDEST, percent))));
}

/** @param {string} width  as in the state */
export function showPanelWidth(width) {
  const isGiven = /^\d{1,2}$/.test(width);
  byId('panel', HTMLElement).style.setProperty('--width', isGiven ? `${bounded(Number(width))}%` : null);
  byId('splitter', HTMLElement).setAttribute('aria-valuenow', isGiven ? width : '46');
}

/** @param {Go} go */
export function startSplitter(go) {
  const splitter = byId('splitter', HTMLElement);
  const widthAt = (/** @type {number} */ x) => 100 * (1 - x / document.body.clientWidth);
  splitter.addEventListener('pointerdown', (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener('pointermove', ({pointerId, clientX}) => {
    if (splitter.hasPointerCapture(pointerId)) showPanelWidth(bounded(widthAt(clientX)));
  });
  splitter.addEventListener('pointerup', ({clientX}) => go({width: bounded(widthAt(clientX))}));
  splitter.addEventListener('keydown', (event) => {
    if (event.altKey || !['ArrowLeft', 'ArrowRight'].includes(event.key)) return;
    const step = event.key === 'ArrowLeft' ? KEY_STEP : -KEY_STEP;
    go({width: bounded(widthAt(splitter.getBoundingClientRect().right) + step)});
  });
}
