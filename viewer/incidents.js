// The deoptimizations, whichever event is shown.
import {decodeNumbers} from './data.js';
import {Samples} from './samples.js';

/** @import {DeoptSite, PageData} from './data.js' */
/** @import {Filter} from './filter.js' */

/** @typedef {{time: number, thread: number, site: DeoptSite}} Incident */
/** @typedef {{site: DeoptSite, count: number, first: number, last: number}} SiteTally */

/**
 * A running frame that merely followed its code's end is not among them.
 * @param {PageData} data
 * @returns {Incident[]}
 */
export function readIncidents({events, deopts}) {
  const event = events.find(({id}) => id === 'deopt');
  if (!event || !deopts) return [];
  const {time, thread} = new Samples(event);
  return decodeNumbers(deopts.ofSamples).flatMap((number, i) =>
    (number % 2 === 0 ? [{time: time[i], thread: thread[i], site: deopts.sites[number / 2]}] : []));
}

/**
 * Those that lead a storm come first, and then the commonest.
 * @param {Incident[]} incidents
 * @param {Filter} filter
 */
export function tallySites(incidents, filter) {
  /** @type {Map<DeoptSite, SiteTally>} */
  const tallies = new Map();
  for (const {time, thread, site} of incidents) {
    if (!filter.takesTime(time) || !filter.takesThread[thread]) continue;
    const {count = 0, first = time, last = time} = tallies.get(site) ?? {};
    tallies.set(site, {site, count: count + 1, first: Math.min(first, time), last: Math.max(last, time)});
  }
  return [...tallies.values()].sort((a, b) => b.site.storms.length - a.site.storms.length || b.count - a.count);
}
