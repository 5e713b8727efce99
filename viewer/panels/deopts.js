// The sites where compiled code was given up.
import {button, element, titled} from '../elements.js';
import {formatNumber, formatTime} from '../figures.js';
import {withoutPackage} from '../labels.js';
import {narrowRows} from '../query.js';
import {eventsOf} from '../scene.js';
import {positionLink, sortableTable} from './table.js';

/** @import {DeoptData, DeoptSite, PageData} from '../data.js' */
/** @import {Scene} from '../scene.js' */

/**
 * "trap: null_check in Cart.getTotal Cart.java:8"
 * @param {PageData} data
 * @param {DeoptSite} site
 */
export function describeSite({deopts}, {reason, at}) {
  return `${deopts?.reasons[reason].label} in ${withoutPackage(at.functionName)} ${at.position}`.trim();
}

/**
 * @param {Scene} scene
 * @param {DeoptSite} site
 */
function siteCell(scene, site) {
  const {at, compiled, storms, culprit} = site;
  const events = eventsOf(scene.data, site);
  const link = button('link', `site ${events.site}`, () => scene.go(events), withoutPackage(at.functionName));
  return element('td', site === scene.slice.filter.site ? 'site chosen' : 'site',
      titled(link, `Graph the events of this site in ${at.functionName}`), ' ',
      positionLink(scene, at, {site: events.site}),
      ...(compiled === at.functionName ? [] : [element('div', 'faint', `inlined into ${withoutPackage(compiled)}`)]),
      ...(culprit ? [element('div', 'culprit', `invalidated by ${withoutPackage(culprit.functionName)} `,
          positionLink(scene, culprit))] : []),
      ...storms.map((storm) => element('div', 'storm', `Storm: ${storm}`)));
}

/**
 * @param {DeoptData['reasons'][number]} reason
 * @param {string[]} actions
 */
function reasonCell({label, meaning, advice}, actions) {
  const done = actions.length === 0 ? [] : [element('p', 'faint', `HotSpot's action: ${actions.join(', ')}`)];
  return element('td', 'site', element('details', '', titled(element('summary', '', label), label),
      element('p', '', meaning), element('p', '', advice), ...done));
}

/** @param {Scene} scene */
export function deoptsPanel(scene) {
  const {data: {deopts, whyNoDeopts}, sites} = scene;
  if (whyNoDeopts) return [element('p', 'note', whyNoDeopts)];
  if (!deopts || sites.length === 0) return [element('p', 'note', 'No compiled code was given up here.')];
  const note = 'A few at each site are normal while the JIT learns; storms come first. Cost is the CPU time of ' +
      'recompiling and of running slower code, over the whole run.';
  const {search} = scene.state;
  const rows = narrowRows(sites, search, ({site: {at, compiled, reason, culprit}}) =>
    [at.functionName, at.position, compiled, deopts.reasons[reason].label, culprit?.position ?? '']);
  return [element('p', 'note', search ? 'Only those that match the search.' : note), sortableTable(scene, [{
    id: 'count',
    title: 'Count',
    value: ({site, count}) => count + (site.storms.length > 0 && !scene.state.sort ? 2 ** 40 : 0),
    cell: ({count, first, last}) => titled(element('td', 'amount', formatNumber(count)),
        `from ${formatTime(first * 1e3)} to ${formatTime(last * 1e3)}`),
  }, {
    id: 'cost',
    title: 'Cost',
    value: ({site}) => site.costNs,
    cell: ({site}) => element('td', 'amount', site.costNs === 0 ? '' : formatTime(site.costNs)),
  }, {
    id: 'reason',
    title: 'Reason',
    value: ({site}) => deopts.reasons[site.reason].label,
    cell: ({site}) => reasonCell(deopts.reasons[site.reason], site.actions),
  }, {
    id: 'site', title: 'Site', value: ({site}) => site.at.functionName, cell: ({site}) => siteCell(scene, site),
  }], rows)];
}
