// The warnings, the collector's phases, the kinds of code and the facts of the run.
import {barred, element} from '../elements.js';
import {formatShare} from '../figures.js';
import {workRows} from '../head/activities.js';
import {Pauses} from '../head/pauses.js';
import {warningsOf} from '../head/warnings.js';
import {factRows} from '../header.js';

/** @import {Scene} from '../scene.js' */

/**
 * @param {string} title
 * @param {string} id
 * @param {HTMLElement[]} rows
 */
function overviewPart(title, id, rows) {
  const list = Object.assign(element(id === 'facts' ? 'dl' : 'ul', ''), {id});
  list.append(...rows);
  return rows.length === 0 ? [] : [element('h2', '', title), list];
}

/** @param {Scene} scene */
function kindRows({slice}) {
  const tallies = slice.tally(({kind}) => (kind.id === 'label' ? null : kind.text)).filter(({self}) => self > 0);
  return tallies.sort((a, b) => b.self - a.self).map(({frame, self}) => barred(
      element('li', '', element('span', 'share', formatShare(self, slice.total)), ` ${frame.kind.text}`),
      self, slice.total));
}

/** @param {Scene} scene */
export function overviewPanel(scene) {
  const {data, event, slice: {filter: {works, from, to}}} = scene;
  const pauses = data.pauses === '' ? [] : new Pauses(data.pauses).describe(from, to);
  const phases = works.filter(({id, activity}) => id !== activity);
  return [
    ...overviewPart('Warnings', 'warnings', warningsOf(scene).map((text) => element('li', '', text))),
    ...overviewPart('Share of GC by phase', 'phases', workRows(scene, phases)),
    ...overviewPart('Pauses', 'pauses', pauses.map(({text}) => element('li', '', text))),
    ...overviewPart(event.measure.kindsTitle, 'kinds', kindRows(scene)),
    ...overviewPart('The run', 'facts', factRows(event.facts)),
  ];
}
