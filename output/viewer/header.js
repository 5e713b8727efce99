import {byId, element, swatch} from './elements.js';
import {formatShare} from './figures.js';
import {ROOT} from './tree.js';

/** @import {PageData} from './data.js' */
/** @import {Tree} from './tree.js' */

/** @param {{name: string, value: string}} fact */
function factElement({name, value}) {
  const description = element('dd', '', value);
  description.title = value;
  return element('div', '', element('dt', '', name), description);
}

/**
 * @param {PageData} data
 * @param {Tree} tree
 */
function legendEntries(data, tree) {
  const present = new Set(tree.frames.map(({kind}) => kind));
  const entries = data.kinds.filter((kind) => present.has(kind)).map(({id, text, self}) => {
    const share = self > 0 ? [' ', element('b', '', formatShare(self, tree.total[ROOT]))] : [];
    return element('li', '', swatch(id), text, ...share);
  });
  return entries.length === 0 ? [] : [element('li', 'caption', data.measure.selfCaption), ...entries];
}

/**
 * @param {PageData} data
 * @param {Tree} tree
 */
export function fillHeader(data, tree) {
  document.title = `${data.title} – hotseam`;
  byId('title', HTMLElement).textContent = data.title;
  byId('facts', HTMLElement).append(...data.facts.map(factElement));
  byId('caveats', HTMLElement).append(...data.caveats.map((caveat) => element('li', '', caveat)));
  byId('legend', HTMLElement).append(...legendEntries(data, tree));
  byId('empty', HTMLElement).textContent = `There are no ${data.measure.many} to show.`;
  byId('empty', HTMLElement).hidden = tree.total[ROOT] > 0;
}
