// What can stand beside the graph.
import {byId, refill} from '../elements.js';
import {callersPanel} from './callers.js';
import {deoptsPanel} from './deopts.js';
import {functionsPanel, labelsPanel, linesPanel} from './hot.js';
import {sourcePanel} from './source.js';

/** @import {Scene} from '../scene.js' */

/** @param {Scene} scene */
export function panelsOf({event: {measure: {labelsTitle}, id}}) {
  // The table of sites says more about deoptimizations than one of their reasons would.
  const labels = labelsTitle && id !== 'deopt' ? [{id: 'labels', title: labelsTitle, content: labelsPanel}] : [];
  return [
    {id: 'functions', title: 'Functions', content: functionsPanel},
    {id: 'lines', title: 'Lines', content: linesPanel},
    ...labels,
    {id: 'callers', title: 'Callers', content: callersPanel},
    {id: 'source', title: 'Source', content: sourcePanel},
    {id: 'deopts', title: 'Deopts', content: deoptsPanel},
  ];
}

/** @param {Scene} scene */
export function fillPanel(scene) {
  const panel = panelsOf(scene).find(({id}) => id === scene.state.panel);
  const aside = byId('panel', HTMLElement);
  const hadFocus = aside.contains(document.activeElement);
  aside.hidden = !panel;
  aside.setAttribute('aria-label', panel?.title ?? '');
  refill('panel', panel?.content(scene) ?? []);
  if (hadFocus && !aside.contains(document.activeElement)) aside.focus();
  if (!panel) return;
  aside.scrollTo(0, 0);
  const chosen = aside.querySelector('.chosen');
  if (!chosen) return;
  const listing = chosen.closest('.scrolling') ?? aside;
  const distance = chosen.getBoundingClientRect().top - listing.getBoundingClientRect().top;
  listing.scrollTop = distance - listing.clientHeight / 2;
}
