// The calls that the JIT left in hot code, and the hot methods that it left uncompiled.
import {barred, button, element, titled} from '../elements.js';
import {formatNumber, formatShare} from '../figures.js';
import {withoutPackage} from '../labels.js';
import {narrowRows} from '../query.js';
import {positionLink, sortableTable} from './table.js';

/** @import {JitChoice, JitData, LeftCall} from '../data.js' */
/** @import {Scene} from '../scene.js' */

/**
 * @param {number} samples
 * @param {number} whole
 */
export function shareCell(samples, whole) {
  if (samples === 0) return element('td', 'amount');
  return titled(barred(element('td', 'amount', formatShare(samples, whole)), samples, whole),
      `${formatNumber(samples)} of ${formatNumber(whole)} samples`);
}

/**
 * @param {Scene} scene
 * @param {JitChoice} choice
 * @param {string} before  the name of its method
 * @param {string} more
 */
function choiceCell(scene, {at, why, advice}, before, more) {
  const isChosen = scene.state.file === String(at.file) && scene.state.line === String(at.line);
  return element('td', isChosen ? 'site chosen' : 'site', `${before}${withoutPackage(at.functionName)} `,
      positionLink(scene, at), element('details', 'why', element('summary', '', more ? `${why}; ${more}` : why),
          element('p', '', scene.data.jit?.advice[advice] ?? '')));
}

/**
 * By line: what the JIT left there.
 * @param {Scene} scene
 * @param {number} file
 * @returns {[number, HTMLElement][]}
 */
export function jitMarks({data: {jit}, go}, file) {
  if (!jit) return [];
  const texts = [
    ...jit.calls.map((call) => ({
      ...call, text: `${call.callee} not inlined: ${call.why}${call.receivers && `; ${call.receivers}`}`,
    })),
    ...jit.methods.map((method) => ({...method, text: `stays ${method.tiers}: ${method.why}`})),
  ];
  return texts.filter(({at}) => at.file === file).map(({at, text, samples, advice}) => {
    const show = () => go({panel: 'inlining', file: String(file), line: String(at.line), search: ''});
    const mark = button('chip inlining', text, show, `${formatShare(samples, jit.whole)} ${text}`);
    return [at.line, titled(mark, jit.advice[advice])];
  });
}

/**
 * @param {Scene} scene
 * @param {JitData} jit
 */
function callsTable(scene, jit) {
  const rows = narrowRows(jit.calls, scene.state.search, ({callee, at, reason}) =>
    [callee, at.functionName, at.position, reason]);
  return sortableTable(scene, [
    {id: 'count', title: 'Samples', value: (call) => call.samples, cell: (call) => shareCell(call.samples, jit.whole)},
    {id: 'cost', title: 'Overhead', value: (call) => call.overhead,
      cell: (call) => shareCell(call.overhead, jit.whole)},
    {
      id: 'call',
      title: 'Call, and why it was not inlined',
      value: (call) => call.reason,
      cell: (call) => choiceCell(scene, call, `${call.callee} from `, call.receivers),
    }], rows);
}

/** @param {Scene} scene */
export function inliningPanel(scene) {
  const {jit} = scene.data;
  if (!jit) return [];
  const methods = jit.methods.length === 0 ? [] : [
    element('h3', '', 'Hot methods that stay interpreted or in C1'),
    sortableTable(scene, [
      {id: 'count', title: 'Samples', value: (each) => each.samples,
        cell: (each) => shareCell(each.samples, jit.whole)},
      {id: 'method', title: 'Method', value: (each) => each.reason,
        cell: (each) => choiceCell(scene, each, '', each.tiers)},
    ], jit.methods)];
  const rest = jit.callCount > jit.calls.length ?
    ` These are the hottest of ${formatNumber(jit.callCount)}; hotseam report has all.` : '';
  return [...methods, element('h3', '', 'Calls that the JIT left in hot code'),
    element('p', 'note', `Of the whole recording, whatever the filters. ${jit.about}${rest}`), callsTable(scene, jit)];
}
