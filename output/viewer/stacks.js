import {NumberReader, readFrames} from './data.js';

/** @import {Frame, StackData} from './data.js' */

/** @typedef {Float64Array | Uint32Array} Weights  by stack */

export const EMPTY_STACK = 0;
const LONGEST_RUN = 8;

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
    lacksSymbol: false,
  };
}

/**
 * In `calls`, each callee is followed by where its own callees begin, which saves a cache miss for every stack.
 * @param {string} encoded
 * @param {number} frameCount
 */
function readCalls(encoded, frameCount) {
  const numbers = new NumberReader(encoded);
  const first = new Int32Array(frameCount);
  const calls = new Int32Array(2 * encoded.length);
  let length = 0;
  for (let frame = 0; frame < frameCount; frame++) {
    first[frame] = length;
    for (let count = numbers.next(); count > 0; count--, length += 2) calls[length] = numbers.next();
  }
  for (let call = 0; call < length; call += 2) calls[call + 1] = first[calls[call]];
  return {first, calls};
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
    this.launcherFrame = ownFrame('thread start', data.labelCount);
    this.rootFrame = ownFrame('all', data.labelCount + 1);
    this.labelCount = data.labelCount + 2;
    this.frames = [...readFrames(data), this.rootFrame];
    this.labelOfFrame = new Uint32Array(this.frames.map(({labelId}) => labelId));
    this.parent = new Uint32Array(this.size);
    this.end = new Uint32Array(this.size);
    /** The innermost, as an index of `frames`. */
    this.frameOf = new Uint32Array(this.size);
    this.frameOf[EMPTY_STACK] = this.frames.length - 1;
    this.#read(data);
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

  /** @param {StackData} data */
  #read(data) {
    const {parent, end, frameOf, size} = this;
    const {first, calls} = readCalls(data.callees, this.frames.length);
    const numbers = new NumberReader(data.stacks);
    let callees = first[frameOf[EMPTY_STACK]];
    for (let stack = 1; stack < size;) {
      const number = numbers.next() - LONGEST_RUN;
      if (number <= 0) {
        for (const last = stack + number + LONGEST_RUN; stack < last; stack++) {
          parent[stack] = stack - 1;
          frameOf[stack] = calls[callees];
          callees = calls[callees + 1];
        }
        continue;
      }
      let caller = stack - 1;
      if (number & 1) {
        for (let closed = numbers.next(); closed > 0; closed--) {
          end[caller] = stack;
          caller = parent[caller];
        }
        callees = first[frameOf[caller]];
      }
      const call = callees + (number & ~1);
      parent[stack] = caller;
      frameOf[stack++] = calls[call];
      callees = calls[call + 1];
    }
    for (let open = size - 1; open !== EMPTY_STACK; open = parent[open]) end[open] = size;
    end[EMPTY_STACK] = size;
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
