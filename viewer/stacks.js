import {readFrames} from './data.js';
import {decodeLinks} from './links.js';

/** @import {Frame, StackData} from './data.js' */
/** @import {Links} from './links.js' */

/** @typedef {Float64Array | Uint32Array} Weights  by stack */

export const EMPTY_STACK = 0;

/**
 * A frame that stands for no code.
 * @param {string} label
 * @param {number} labelId
 * @returns {Frame}
 */
function ownFrame(label, labelId) {
  return {
    kind: {id: 'root', text: ''}, label, labelId, functionName: label, functionId: -1, className: '', name: label,
    library: '', position: '', ranAs: '', file: 0, line: 0, isLauncher: false, isTrivial: false,
    lacksSymbol: false, isCompileTask: false, colour: {id: 'root', text: ''}, rank: 0,
  };
}

/**
 * Every stack of one event, unmerged and with no weights. A stack is an index in preorder, so those that continue it
 * are the range up to `end[stack]`.
 */
export class Stacks {
  /**
   * @param {StackData} data
   * @param {Frame[]} frames  these two if they are decoded already
   * @param {Links} links
   */
  constructor(data, frames = readFrames(data), links = decodeLinks(data)) {
    this.size = data.stackCount;
    this.colours = data.colours;
    this.launcherFrame = ownFrame('thread start', data.labelCount);
    this.rootFrame = ownFrame('all', data.labelCount + 1);
    this.labelCount = data.labelCount + 2;
    this.frames = [...frames, this.rootFrame];
    this.labelOfFrame = new Uint32Array(this.frames.map(({labelId}) => labelId));
    this.parent = links.parent;
    this.end = links.end;
    /** The innermost, as an index of `frames`. */
    this.frameOf = links.frameOf;
    /** 1 for the stacks that hold only a thread's frame, if any, and launcher frames. */
    this.inLauncher = new Uint8Array(this.size);
    /** @type {Set<Frame>} */
    this.launcherFrames = new Set();
    this.#findLaunchers();
  }

  /** @param {number} stack */
  frame(stack) {
    return this.frames[this.frameOf[stack]];
  }

  /**
   * Each stack's weight plus that of all that continue it.
   * @param {Float64Array} self
   */
  totals(self) {
    return this.sumUp(self.slice());
  }

  /**
   * The same in place.
   * @param {Weights} totals
   */
  sumUp(totals) {
    const {parent} = this;
    for (let stack = this.size - 1; stack > EMPTY_STACK; stack--) totals[parent[stack]] += totals[stack];
    return totals;
  }

  /**
   * The stacks that end in a chosen frame and have no other, with some weight.
   * @param {(frame: Frame) => boolean} isChosen
   * @param {Weights} totals
   */
  outermost(isChosen, totals) {
    const chosen = new Uint8Array(this.frames.map((frame) => Number(isChosen(frame))));
    const found = [];
    for (let stack = 1; stack < this.size;) {
      const isEmpty = totals[stack] === 0;
      if (!isEmpty && chosen[this.frameOf[stack]]) found.push(stack);
      stack = isEmpty || chosen[this.frameOf[stack]] ? this.end[stack] : stack + 1;
    }
    return found;
  }

  #findLaunchers() {
    for (let stack = 1; stack < this.size;) {
      const frame = this.frame(stack);
      if (frame.isLauncher) {
        this.inLauncher[stack] = 1;
        this.launcherFrames.add(frame);
      }
      stack = frame.isLauncher || frame.kind.id === 'thread' ? stack + 1 : this.end[stack];
    }
  }
}
