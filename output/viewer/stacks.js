import {NumberReader, readFrames} from './data.js';

/** @import {Frame, StackData} from './data.js' */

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
    library: '', position: '', positionId: -1, ranAs: '', file: 0, line: 0, isLauncher: false, isTrivial: false,
    lacksSymbol: false,
  };
}

/**
 * Every stack of one event, unmerged and with no weights. A stack is an index in preorder, so those that continue it
 * are the range up to `end[stack]`.
 */
export class Stacks {
  /** @param {StackData} data */
  constructor(data) {
    this.size = data.stackCount;
    this.kinds = data.kinds;
    this.launcherFrame = ownFrame('thread start', data.labels.length);
    this.rootFrame = ownFrame('all', data.labels.length + 1);
    this.labelCount = data.labels.length + 2;
    this.frames = [...readFrames(data), this.rootFrame];
    this.labelOfFrame = new Uint32Array(this.frames.map(({labelId}) => labelId));
    this.parent = new Uint32Array(this.size);
    this.end = new Uint32Array(this.size).fill(this.size);
    /** The innermost, as an index of `frames`. */
    this.frameOf = new Uint32Array(this.size);
    this.frameOf[EMPTY_STACK] = this.frames.length - 1;
    this.#read(data.stacks);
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
    const {parent} = this;
    const totals = self.slice();
    for (let stack = this.size - 1; stack > EMPTY_STACK; stack--) totals[parent[stack]] += totals[stack];
    return totals;
  }

  /**
   * The stacks that end in a chosen frame and have no other, with some weight.
   * @param {(frame: Frame) => boolean} isChosen
   * @param {Float64Array} totals
   */
  outermost(isChosen, totals) {
    const chosen = Uint8Array.from(this.frames, (frame) => Number(isChosen(frame)));
    const found = [];
    for (let stack = 1; stack < this.size;) {
      const isEmpty = totals[stack] === 0;
      if (!isEmpty && chosen[this.frameOf[stack]]) found.push(stack);
      stack = isEmpty || chosen[this.frameOf[stack]] ? this.end[stack] : stack + 1;
    }
    return found;
  }

  /** @param {string} encoded */
  #read(encoded) {
    const {parent, end, frameOf, size} = this;
    const numbers = new NumberReader(encoded);
    for (let stack = 1; stack < size; stack++) {
      const number = numbers.next();
      let caller = stack - 1;
      for (let closed = number & 1 ? numbers.next() : 0; closed > 0; closed--) {
        end[caller] = stack;
        caller = parent[caller];
      }
      parent[stack] = caller;
      frameOf[stack] = number >>> 1;
    }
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
