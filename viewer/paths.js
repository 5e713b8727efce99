// A node's place in a tree as numbers, which lead to it whichever frames are folded.
import {decodeNumbers, encodeNumbers} from './data.js';

/** @import {Tree, TreeNode} from './tree.js' */

/**
 * The labels that lead to a node.
 * @param {TreeNode} node
 * @param {number} shortBy  how many to leave off the end
 */
export function pathTo(node, shortBy = 0) {
  const path = [];
  for (let at = node; at.parent; at = at.parent) {
    path.push(at.frame.labelId);
    for (let i = at.folded.length - 1; i >= 0; i--) path.push(at.folded[i].labelId);
  }
  return encodeNumbers(path.slice(shortBy).reverse());
}

/** @param {TreeNode} node */
function firstLabel({folded, frame}) {
  return (folded[0] ?? frame).labelId;
}

/**
 * The widest node with this label that the open frames of the launcher lead to.
 * @param {Tree} tree
 * @param {TreeNode} start
 * @param {number} label
 */
function pastLauncher(tree, start, label) {
  const nodes = [start];
  for (let i = 0; i < nodes.length; i++) {
    if (i === 0 || nodes[i].frame.isLauncher) for (const child of tree.children(nodes[i])) nodes.push(child);
  }
  return nodes.slice(1).filter((node) => firstLabel(node) === label).sort((a, b) => b.total - a.total).at(0);
}

/**
 * Follows a path as far as the tree has it.
 * @param {Tree} tree
 * @param {string} encoded
 */
export function follow(tree, encoded) {
  const {launcherFrame, launcherFrames} = tree.stacks;
  const ofLauncher = new Set([launcherFrame, ...launcherFrames].map(({labelId}) => labelId));
  const path = decodeNumbers(encoded);
  let node = tree.root;
  for (let step = 0; step < path.length; step++) {
    const label = path[step];
    const children = tree.children(node);
    const wasFolded = path[step - 1] === launcherFrame.labelId && node.frame !== launcherFrame;
    const child = (wasFolded ? pastLauncher(tree, node, label) : children.find((each) => firstLabel(each) === label)) ??
        children.find(({frame}) => frame === launcherFrame && ofLauncher.has(label));
    if (!child && !ofLauncher.has(label)) break;
    node = child ?? node;
    step += child?.folded.length ?? 0;
  }
  return node;
}
