// Buttons that split the samples by what they were part of, and filter by that.
import {barred, button, element, pressed, refill, swatch, titled} from '../elements.js';
import {formatAmount, formatShare} from '../figures.js';

/** @import {Work} from '../data.js' */
/** @import {Scene} from '../scene.js' */

/**
 * @param {Scene} scene
 * @param {Work | undefined} work  none for all
 */
function chooseWork({go, slice: {filter}}, work) {
  go({[filter.workKey]: work?.id ?? filter.allWork});
}

/**
 * Those that have samples, the largest first.
 * @param {Scene} scene
 * @param {Work[]} works
 */
function countWorks({slice: {byWork, filter}}, works) {
  const countOf = (/** @type {Work} */ {id}) =>
    filter.works.reduce((sum, each, i) => sum + (each.id === id || each.activity === id ? byWork[i] : 0), 0);
  return works.map((work) => ({work, count: countOf(work)})).filter(({count}) => count > 0)
      .sort((a, b) => b.count - a.count);
}

/**
 * @param {Scene} scene
 * @param {Work[]} works
 */
export function workRows(scene, works) {
  const counts = countWorks(scene, works);
  const whole = counts.reduce((sum, {count}) => sum + count, 0);
  return counts.map(({work, count}) => {
    const isChosen = scene.slice.filter.work === work;
    const control = button('entry', work.id, () => chooseWork(scene, isChosen ? undefined : work),
        ...(work.id === work.activity ? [swatch(`work-${work.id}`)] : []),
        element('span', 'share', formatShare(count, whole)), ' ', work.text);
    titled(control, `${formatAmount(count, scene.units)}. Click to show ${isChosen ? 'everything' : 'only these'}.`);
    return element('li', '', pressed(work.id === work.activity ? control : barred(control, count, whole), isChosen));
  });
}

/** @param {Scene} scene */
export function fillActivities(scene) {
  refill('activities', workRows(scene, scene.slice.filter.activities));
}

/**
 * After the last come all.
 * @param {Scene} scene
 */
export function chooseNextActivity(scene) {
  const {activities, work} = scene.slice.filter;
  const order = countWorks(scene, activities).map((each) => each.work);
  chooseWork(scene, order[order.findIndex((each) => each === work) + 1]);
}

/** @param {Scene} scene */
export function toggleIdle(scene) {
  const {works, work, workKey} = scene.slice.filter;
  if (workKey === 'occupation') chooseWork(scene, work ? undefined : works.find(({id}) => id === 'working'));
}
