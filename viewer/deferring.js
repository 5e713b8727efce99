// Lets the graph of a large profile appear before what can wait.

/** @import {Stacks} from './stacks.js' */

/** With fewer, everything is done in a few milliseconds. */
const MANY_STACKS = 1_000_000;

/**
 * Runs `work` now or, for a large profile, once the screen has been painted.
 * @param {Stacks} stacks
 * @param {() => void} work
 */
export function soon({size}, work) {
  if (size < MANY_STACKS) work();
  else requestAnimationFrame(() => setTimeout(work));
}
