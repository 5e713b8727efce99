// The two directions in which a tree can run through the stacks.
import {EMPTY_STACK} from './stacks.js';

/** @import {Stacks, Weights} from './stacks.js' */

/** A list of places in stacks. Each is the frame that ends `at`, and weighs what the stack `origin` does. */
export class Members {
  at = new Uint32Array(1024);
  origin = new Uint32Array(1024);
  length = 0;

  /** @param {number} more */
  reserve(more) {
    if (this.length + more <= this.at.length) return;
    const {at, origin} = this;
    this.at = new Uint32Array(2 * (this.length + more));
    this.origin = new Uint32Array(this.at.length);
    this.at.set(at);
    this.origin.set(origin);
  }

  /**
   * @param {number} at
   * @param {number} origin
   */
  push(at, origin) {
    if (this.length === this.at.length) this.reserve(1);
    this.at[this.length] = at;
    this.origin[this.length++] = origin;
  }
}

/** From callers to callees. */
export class CalleeWalk {
  /**
   * @param {Stacks} stacks
   * @param {Weights} totals
   */
  constructor(stacks, totals) {
    this.stacks = stacks;
    this.totals = totals;
  }

  /** @param {Members} out */
  first(out) {
    this.next(EMPTY_STACK, EMPTY_STACK, out);
  }

  /**
   * @param {number} at
   * @param {number} _origin
   * @param {Members} out
   */
  next(at, _origin, out) {
    const {end} = this.stacks;
    for (let callee = at + 1; callee < end[at]; callee = end[callee]) {
      if (this.totals[callee] > 0) out.push(callee, callee);
    }
  }

  /**
   * @param {number} at
   * @param {Members} out
   */
  pastLauncher(at, out) {
    const {end, inLauncher} = this.stacks;
    for (let callee = at + 1; callee < end[at]; callee = inLauncher[callee] ? callee + 1 : end[callee]) {
      if (!inLauncher[callee] && this.totals[callee] > 0) out.push(callee, callee);
    }
  }
}

/** From the running function to its callers. A thread's frame stays first. */
export class CallerWalk {
  /**
   * @param {Stacks} stacks
   * @param {Weights} self
   */
  constructor(stacks, self) {
    this.stacks = stacks;
    this.self = self;
    this.hasThreads = stacks.size > 1 && stacks.frame(1).kind.id === 'thread';
  }

  /** @param {Members} out */
  first(out) {
    const {parent, size} = this.stacks;
    for (let stack = 1, outermost = 1; stack < size; stack++) {
      if (parent[stack] === EMPTY_STACK) outermost = stack;
      if (this.self[stack] > 0) out.push(this.hasThreads ? outermost : stack, stack);
    }
  }

  /**
   * @param {number} at
   * @param {number} origin
   * @param {Members} out
   */
  next(at, origin, out) {
    const {parent} = this.stacks;
    const caller = parent[at];
    if (caller === EMPTY_STACK) {
      if (this.hasThreads && at !== origin) out.push(origin, origin);
    } else if (!this.hasThreads || parent[caller] !== EMPTY_STACK) {
      out.push(caller, origin);
    }
  }

  /** Nothing calls the launcher. */
  pastLauncher() {}
}
