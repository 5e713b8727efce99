import {byId, element, refill, swatch, titled} from './elements.js';
import {formatShare} from './figures.js';

/** @import {Overview} from './data.js' */
/** @import {Slice} from './slice.js' */

/** @param {Overview} overview */
export function fillHeader({title, facts}) {
  document.title = `${title} – hotseam`;
  titled(byId('title', HTMLElement), title).textContent = title;
  refill('facts', facts.map(({name, value}) =>
    element('div', '', element('dt', '', name), titled(element('dd', '', value), value))));
}

/**
 * @param {Slice} slice
 * @param {string} caption
 */
export function fillLegend({stacks, selfByFrame, total}, caption) {
  const selfByKind = new Map();
  stacks.frames.forEach(({kind}, i) => selfByKind.set(kind, (selfByKind.get(kind) ?? 0) + selfByFrame[i]));
  const entries = stacks.kinds.filter((kind) => selfByKind.has(kind)).map((kind) => {
    const self = kind.id === 'label' ? 0 : selfByKind.get(kind);
    const share = self > 0 ? [' ', element('b', '', formatShare(self, total))] : [];
    return element('li', '', swatch(kind.id), kind.text, ...share);
  });
  refill('legend', entries.length === 0 ? [] : [element('li', 'caption', caption), ...entries]);
}
