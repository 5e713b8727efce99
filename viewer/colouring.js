// What the colours of frames stand for.
import {CONTRAST_COLOURS} from './contrast.js';
import {element, refill, swatch} from './elements.js';

/** @import {Colour, Frame} from './data.js' */
/** @import {Scene} from './scene.js' */
/** @import {TreeNode} from './tree.js' */

/** By the kind of a Java frame. */
const TIER_COLOURS = new Map([['interpreted', 'interpreted'], ['c1', 'C1'], ['c2', 'C2'], ['inlined-java', 'inlined']]
    .map(([id, text]) => [id, {id, text}]));

/** The JVM's frames have the timeline's colour of these activities, where they are part of one. */
const JVM_ACTIVITIES = [{activity: 'gc', id: 'work-gc', text: 'GC'}, {activity: 'jit', id: 'work-jit', text: 'JIT'}];
const MOST_STACKS_ASKED = 4;
const MOST_SAMPLES_ASKED = 20;

/** @type {WeakMap<TreeNode, string>} */
const coloursOfJvmNodes = new WeakMap();

/**
 * The colour of the activity that nearly all of a node's samples are part of, judged by a few of them.
 * @param {Scene} scene
 * @param {TreeNode} node
 */
function colourInJvm({tree, event: {works}, slice: {samples}}, node) {
  const stacks = tree.stacksOf(node);
  /** @type {Map<string, number>} */
  const weights = new Map();
  let whole = 0;
  for (let i = 0; i < stacks.length && works.length > 0; i += Math.ceil(stacks.length / MOST_STACKS_ASKED)) {
    const [first, end] = [samples.firstFrom(stacks[i]), samples.firstFrom(tree.stacks.end[stacks[i]])];
    const step = Math.ceil((end - first) / MOST_SAMPLES_ASKED);
    for (let sample = first; sample < end; sample += step, whole += step) {
      const {activity} = works[samples.work[sample]];
      weights.set(activity, (weights.get(activity) ?? 0) + step);
    }
  }
  return JVM_ACTIVITIES.find(({activity}) => (weights.get(activity) ?? 0) > 0.9 * whole)?.id;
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
  if (scene.contrast) return scene.contrast.colourOf(scene.tree, node);
  const {id} = colourOfFrame(scene, node.frame);
  if (id !== 'jvm') return id;
  const colour = coloursOfJvmNodes.get(node) ?? colourInJvm(scene, node) ?? id;
  coloursOfJvmNodes.set(node, colour);
  return colour;
}

/** @param {Scene} scene */
export function fillLegend(scene) {
  const {isByTask, event, slice: {samples, stacks: {frames, colours}}} = scene;
  const used = new Set();
  for (const frame of frames) {
    if (isByTask || !frame.isCompileTask) used.add(colourOfFrame(scene, frame));
  }
  const activities = JVM_ACTIVITIES.filter(({activity}) =>
    event.works.some((work, i) => work.activity === activity && samples.work.includes(i)));
  const ofCode = [...TIER_COLOURS.values(), ...colours].filter((colour) => used.has(colour))
      .flatMap((colour) => (colour.id === 'jvm' ? [colour, ...activities] : [colour]));
  const shown = scene.contrast ? CONTRAST_COLOURS : ofCode;
  refill('legend', shown.map(({id, text}) => element('li', '', swatch(id), text)));
}
