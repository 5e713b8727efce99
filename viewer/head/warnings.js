// What keeps the profile from being complete or exact.
import {button, element, refill, titled} from '../elements.js';
import {formatCount, formatShare} from '../figures.js';

/** @import {Scene} from '../scene.js' */

const MOST_LIBRARIES = 3;

/** @param {Scene} scene */
function symbolNotice({slice}) {
  /** @type {Map<string, number>} */
  const byLibrary = new Map();
  slice.stacks.frames.forEach(({lacksSymbol, library}, i) => {
    const self = lacksSymbol ? slice.selfByFrame[i] : 0;
    if (self > 0) byLibrary.set(library, (byLibrary.get(library) ?? 0) + self);
  });
  const sum = [...byLibrary.values()].reduce((a, b) => a + b, 0);
  if (sum <= slice.total / 1000) return [];
  const names = [...byLibrary].sort((a, b) => b[1] - a[1]).map(([library]) => library);
  const rest = names.length > MOST_LIBRARIES ? ` and ${names.length - MOST_LIBRARIES} more` : '';
  const libraries = names.slice(0, MOST_LIBRARIES).join(', ') + rest;
  return [`${formatShare(sum, slice.total)} is in code with no symbol: ${libraries}`];
}

/** @param {Scene} scene */
export function warningsOf(scene) {
  return [...scene.event.caveats, ...symbolNotice(scene)];
}

/**
 * The toolbar has their count and the start of them, and the overview all.
 * @param {Scene} scene
 */
export function fillWarningLine(scene) {
  const warnings = warningsOf(scene);
  const count = formatCount(warnings.length, 'warning', 'warnings');
  const line = button('cut', 'warnings', () => scene.go({panel: 'overview'}),
      element('strong', '', `\u26a0 ${count}:`), ` ${warnings.join('; ')}`);
  refill('warning-line', warnings.length === 0 ? [] : [titled(line, warnings.join('\n'))]);
}
