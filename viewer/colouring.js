// What the colours of frames stand for.
import {element, refill, swatch} from './elements.js';

/** @import {Colour, Frame, Work} from './data.js' */
/** @import {Samples} from './samples.js' */
/** @import {Scene} from './scene.js' */
/** @import {TreeNode} from './tree.js' */

/** By the kind of a Java frame. */
const TIER_COLOURS = new Map([['interpreted', 'interpreted'], ['c1', 'C1'], ['c2', 'C2'], ['inlined-java', 'inlined']]
    .map(([id, text]) => [id, {id, text}]));

/** The JVM's frames have the timeline's colour of these activities, where they are part of one. */
const JVM_ACTIVITIES = [{activity: 'gc', id: 'work-gc', text: 'GC'}, {activity: 'jit', id: 'work-jit', text: 'JIT'}];
const MOST_STACKS_ASKED = 16;

/** @type {WeakMap<Samples, Uint32Array[]>} */
const runningCounts = new WeakMap();
/** @type {WeakMap<TreeNode, string>} */
const coloursOfJvmNodes = new WeakMap();

/**
 * For each of those activities, by sample: how many earlier ones are part of it.
 * @param {Samples} samples
 * @param {Work[]} works
 */
function countsOf(samples, works) {
  const known = runningCounts.get(samples) ?? JVM_ACTIVITIES.map(({activity}) => {
    const isIt = Uint8Array.from(works, (work) => Number(work.activity === activity));
    const counts = new Uint32Array(samples.length + 1);
    for (let i = 0; i < samples.length && works.length > 0; i++) counts[i + 1] = counts[i] + isIt[samples.work[i]];
    return counts;
  });
  runningCounts.set(samples, known);
  return known;
}

/**
 * @param {Scene} scene
 * @param {TreeNode} node
 */
function colourInJvm({tree, event, slice: {samples}}, node) {
  const ranges = [...tree.stacksOf(node).subarray(0, MOST_STACKS_ASKED)]
      .map((stack) => [samples.firstFrom(stack), samples.firstFrom(tree.stacks.end[stack])]);
  const sum = (/** @type {(place: number) => number} */ upTo) =>
    ranges.reduce((count, [first, end]) => count + upTo(end) - upTo(first), 0);
  const most = sum((place) => place) * 0.9;
  return JVM_ACTIVITIES[countsOf(samples, event.works).findIndex((counts) => sum((place) => counts[place]) > most)]?.id;
}

/**
 * @param {Scene} scene
 * @param {Frame} frame
 * @returns {Colour}
 */
function colourOfFrame({state}, {kind, colour}) {
  return (state.colours === 'tiers' && TIER_COLOURS.get(kind.id)) || colour;
}

/**
 * The name of a colour of the style sheet.
 * @param {Scene} scene
 * @param {TreeNode} node
 */
export function colourOf(scene, node) {
  const {id} = colourOfFrame(scene, node.frame);
  if (id !== 'jvm') return id;
  const colour = coloursOfJvmNodes.get(node) ?? colourInJvm(scene, node) ?? id;
  coloursOfJvmNodes.set(node, colour);
  return colour;
}

/** @param {Scene} scene */
export function fillLegend(scene) {
  const {tree, event, slice: {samples, stacks: {frames, colours}}} = scene;
  const used = new Set();
  for (const frame of frames) {
    if (!(frame.isCompileTask && tree.hidesCompileTasks)) used.add(colourOfFrame(scene, frame));
  }
  const activities = JVM_ACTIVITIES.filter((_, i) => countsOf(samples, event.works)[i][samples.length] > 0);
  refill('legend', [...TIER_COLOURS.values(), ...colours].filter((colour) => used.has(colour))
      .flatMap((colour) => (colour.id === 'jvm' ? [colour, ...activities] : [colour]))
      .map(({id, text}) => element('li', '', swatch(id), text)));
}
