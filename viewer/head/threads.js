// The list that filters by thread and by pool.
import {barred, byId, element, refill} from '../elements.js';
import {formatCount, formatShare} from '../figures.js';

/** @import {PageData} from '../data.js' */
/** @import {Scene} from '../scene.js' */

/** @param {PageData['threads'][number]} thread */
function threadName({name, tid, virtualId}) {
  if (virtualId) return `${name} vthread=${virtualId}`.trim();
  return tid === 0 ? name || 'no thread' : `${name} tid=${tid}`.trim();
}

/**
 * Threads are of one pool if their names differ only in the last number: "pool-1-thread-*", "GC Thread#*".
 * @param {PageData} data
 */
function poolsOf({threads}) {
  /** @type {Map<string, number[]>} */
  const pools = new Map();
  threads.forEach(({name, virtualId}, thread) => {
    const pool = name.replace(/\d+$/, '*') || (virtualId ? 'virtual threads' : 'unnamed');
    if (!pools.get(pool)?.push(thread)) pools.set(pool, [thread]);
  });
  return [...pools].map(([name, members]) => ({name, members}));
}

/**
 * "GC Thread#*", "main tid=12" or "3 threads"
 * @param {Scene} scene
 */
export function describeThreads({data, slice: {filter: {threads, takesThread}}}) {
  if (threads.length === 1) return threadName(data.threads[threads[0]]);
  const pool = poolsOf(data).find(({members}) =>
    members.length === threads.length && members.every((thread) => takesThread[thread]));
  return pool?.name ?? formatCount(threads.length, 'thread', 'threads');
}

/** @param {Scene} scene */
export function fillThreads({data, slice, go}) {
  if (!byId('threads', HTMLDetailsElement).open) return;
  const chosen = new Set(slice.filter.threads);
  const countOf = (/** @type {number[]} */ threads) => threads.reduce((sum, each) => sum + slice.byThread[each], 0);
  const whole = slice.byThread.reduce((sum, count) => sum + count, 0);

  /** @type {(className: string, name: string, threads: number[]) => HTMLElement[]} */
  const choice = (className, name, threads) => {
    const box = Object.assign(document.createElement('input'), {type: 'checkbox'});
    const count = countOf(threads);
    const isPicked = threads.some((thread) => chosen.has(thread));
    if (count === 0 && !isPicked) return [];
    box.dataset.key = `${className} ${threads[0]}`;
    box.checked = threads.every((thread) => chosen.has(thread));
    box.indeterminate = isPicked && !box.checked;
    box.addEventListener('change', () => {
      threads.forEach((thread) => (box.checked ? chosen.add(thread) : chosen.delete(thread)));
      go({threads: [...chosen].sort((a, b) => a - b).join('.')});
    });
    const share = element('span', 'share', formatShare(count, whole));
    const label = element('label', `entry ${className}`, box, share, ' ', element('span', 'cut', name));
    return [barred(label, count, whole)];
  };

  const pools = poolsOf(data).sort((a, b) => countOf(b.members) - countOf(a.members));
  refill('thread-list', pools.flatMap(({name, members}) => {
    members.sort((a, b) => slice.byThread[b] - slice.byThread[a]);
    const alone = (/** @type {string} */ className) =>
      members.flatMap((thread) => choice(className, threadName(data.threads[thread]), [thread]));
    if (members.length === 1) return alone('thread');
    return [...choice('pool', `${name} (${members.length} threads)`, members), ...alone('member')];
  }));
}

export function toggleThreadList() {
  const list = byId('threads', HTMLDetailsElement);
  list.open = !list.open;
  (list.open ? list.querySelector('summary') : byId('scroller', HTMLElement))?.focus();
}

/** @param {() => Scene} scene  gives the present one */
export function startThreadList(scene) {
  const list = byId('threads', HTMLDetailsElement);
  list.addEventListener('toggle', () => fillThreads(scene()));
  list.addEventListener('keydown', (event) => {
    if (!list.open || !['Escape', 'ArrowUp', 'ArrowDown'].includes(event.key)) return;
    event.preventDefault();
    const boxes = [...list.querySelectorAll('input')];
    const place = boxes.findIndex((box) => box === event.target);
    if (event.key === 'Escape') toggleThreadList();
    else boxes[place + (event.key === 'ArrowUp' ? -1 : 1)]?.focus();
  });
  document.addEventListener('pointerdown', ({target}) => {
    if (target instanceof Node && !list.contains(target)) list.open = false;
  });
}
