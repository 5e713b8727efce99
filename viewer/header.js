import {byId, element, refill, swatch, titled} from './elements.js';
import {formatShare} from './figures.js';

/** @import {Overview} from './data.js' */
/** @import {Slice} from './slice.js' */

/** @param {Overview} overview */
export function fillHeader({title, facts}) {
  document.title = `${title} \u2013 hotseam`;
  titled(byId('title', HTMLElement), title).textContent = title;
  refill('facts', facts.map(({name, value}) =>
    element('div', '', element('dt', '', name), titled(element('dd', '', value), value))));
}

/**
 * @param {Slice} slice
 * @param {string} caption
 */
export function fillLegend({stacks, selfByFrame, total}, caption) {
  const {frames, kinds} = stacks;
  const sums = new Map(kinds.map((kind) => [kind, {isPresent: false, self: 0}]));
  for (let i = 0; i < frames.length; i++) {
    const sum = sums.get(frames[i].kind);
    if (!sum) continue;
    sum.isPresent = true;
    sum.self += selfByFrame[i];
  }
  const entries = [...sums].filter(([, {isPresent}]) => isPresent).map(([kind, sum]) => {
    const self = kind.id === 'label' ? 0 : sum.self;
    const share = self > 0 ? [' ', element('b', '', formatShare(self, total))] : [];
    return element('li', '', swatch(kind.id), kind.text, ...share);
  });
  refill('legend', entries.length === 0 ? [] : [element('li', 'caption', caption), ...entries]);
}
