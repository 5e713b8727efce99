// The sentences that the page opens with, each a link to its evidence.
import {barred, button, element, refill} from '../elements.js';
import {callersOf, callersOfLine, NO_SUBJECT, sourceOf} from '../scene.js';

/** @import {State} from '../address.js' */
/** @import {Finding, PageData, Place} from '../data.js' */
/** @import {Scene} from '../scene.js' */

/** A finding is about the whole recording, so its evidence must be too. */
const NO_FILTERS = {
  from: '', to: '', threads: '', work: '', occupation: '', site: '', focus: '', side: '', search: '', span: '',
  band: '', call: '', label: '', compare: '',
};

/**
 * The graph of what a function calls, beside its source text or else its figures.
 * @param {PageData} data
 * @param {Place} place
 */
function evidenceAt({files}, place) {
  const panel = files[place.file - 1]?.text ? sourceOf : place.file ? callersOfLine : callersOf;
  return {focus: place.functionName, side: 'callees', zoom: '', ...panel(place)};
}

/**
 * @param {Scene['data']} data
 * @param {boolean} hasActivities
 * @returns {Partial<State>}
 */
function evidenceOfJit(data, hasActivities) {
  if (hasActivities) return {...NO_SUBJECT, work: 'jit', panel: 'compilations', zoom: ''};
  const compilers = data.threads.flatMap(({name}, thread) => (name.includes('CompilerThre') ? [thread] : []));
  return {...NO_SUBJECT, threads: compilers.join('.'), panel: 'functions', zoom: ''};
}

/**
 * @param {Scene} scene
 * @param {Finding} finding
 * @returns {Partial<State>}
 */
function evidenceOf({data, event}, {kind, place, span}) {
  if (kind === 'span') {
    const name = String(data.spans?.names.findIndex((each) => each.name === span));
    return {...NO_SUBJECT, event: 'spans', span: name, compare: 'on', view: 'flame', panel: 'spans', zoom: ''};
  }
  if (place && ['call', 'uncompiled'].includes(kind)) {
    return {...evidenceAt(data, place), ...sourceOf(place), panel: 'inlining', sort: ''};
  }
  const hasActivities = event.works.some(({id}) => id === 'gc');
  if (kind === 'storm') return {...NO_SUBJECT, event: 'deopt', panel: 'deopts', sort: ''};
  if (kind === 'jit') return evidenceOfJit(data, hasActivities);
  if (!place) return {...NO_SUBJECT, work: hasActivities ? 'gc' : '', panel: 'overview', zoom: ''};
  return {
    ...evidenceAt(data, place),
    ...(kind === 'lock' ? {event: 'lock'} : {}),
    ...(kind === 'deadlock' ? {event: data.events.find(({id}) => id.endsWith('holders'))?.id} : {}),
    ...(event.hasIdleAndWorking && data.idle ? {occupation: 'working'} : {}),
  };
}

/** @param {Scene} scene */
export function fillFindings(scene) {
  const {event: {findings}, slice: {filter}} = scene;
  const rows = findings.map((finding) => {
    const link = button('link', finding.text, () => scene.go({...NO_FILTERS, ...evidenceOf(scene, finding)}),
        finding.text);
    return element('li', finding.kind, barred(element('span', 'gauge'), finding.share, 1), link);
  });
  if (filter.hasRange || filter.threads.length > 0) rows[0]?.append(element('span', 'scope', 'of the whole recording'));
  refill('findings', rows);
}
