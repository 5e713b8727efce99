// What can stand beside the graph.
import {Changes} from '../address.js';
import {byId} from '../elements.js';
import {subjectNode} from '../scene.js';
import {callersPanel} from './callers.js';
import {codePanel} from './code.js';
import {deoptsPanel} from './deopts.js';
import {compilationsPanel, functionsPanel, labelsPanel, linesPanel} from './hot.js';
import {inliningPanel} from './inlining.js';
import {overviewPanel} from './overview.js';
import {refillPanel} from './scrolling.js';
import {sourcePanel} from './source.js';
import {spansPanel, tagsPanel} from './spans.js';

/** @import {Scene} from '../scene.js' */

const changes = new Changes();

/** @param {Scene} scene */
export function panelsOf({data, event: {measure: {labelsTitle}, id, works, contexts}}) {
  // The table of sites says more about deoptimizations than one of their reasons would.
  const labels = labelsTitle && id !== 'deopt' ? [{id: 'labels', title: labelsTitle, content: labelsPanel}] : [];
  const hasJit = works.some((work) => work.id === 'jit');
  return [
    {id: 'overview', title: 'Overview', content: overviewPanel},
    ...(data.spans ? [{id: 'spans', title: 'Spans', content: spansPanel}] : []),
    {id: 'functions', title: 'Functions', content: functionsPanel},
    {id: 'lines', title: 'Lines', content: linesPanel},
    ...labels,
    ...(contexts && data.labels.all.length > 0 ? [{id: 'tags', title: 'Labels', content: tagsPanel}] : []),
    {id: 'callers', title: 'Callers', content: callersPanel},
    {id: 'source', title: 'Source', content: sourcePanel},
    ...(data.code ? [{id: 'code', title: 'Code', content: codePanel}] : []),
    ...(data.jit ? [{id: 'inlining', title: 'Inlining', content: inliningPanel}] : []),
    ...(hasJit ? [{id: 'compilations', title: 'JIT', content: compilationsPanel}] : []),
    {id: 'deopts', title: 'Deopts', content: deoptsPanel},
  ];
}

/** @param {Scene} scene */
export function fillPanel(scene) {
  const {state, slice} = scene;
  const panel = panelsOf(scene).find(({id}) => id === state.panel);
  const isAboutOne = ['callers', 'source', 'code'].includes(state.panel);
  const subject = isAboutOne ? [state.function, state.file, state.line,
    state.function || state.file ? '' : subjectNode(scene)?.frame.functionName] : [state.search, state.call, '', ''];
  const list = [panel?.id, state.sort, state.listing, ...subject];
  const isSameList = !changes.affect('list', ...list);
  const isChanged = changes.affect('contents', slice, state.rows, isAboutOne && state.zoom);
  if (isSameList && !isChanged) return;
  byId('panel', HTMLElement).setAttribute('aria-label', panel?.title ?? '');
  refillPanel(panel?.content(scene) ?? null, isSameList);
}
