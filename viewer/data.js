// The profile as output/page/ writes it into the page. Times are microseconds since the recording began.
// A member that is said to hold numbers is a text for NumberReader.

/** @import {LabelData, SpanData} from './spans.js' */

/** @typedef {{id: string, text: string}} Name */
/** @typedef {Name} Kind  of frame */
/** @typedef {Name} Colour  its id is in the style sheet */
/** @typedef {Name & {activity: string}} Work  an activity, such as gc, or a phase of one, such as gc.marking */

/**
 * @typedef {object} Measure  what the counts stand for
 * @property {string} one  sample, or event
 * @property {string} many
 * @property {string} unit  what a count amounts to: ns, bytes, events, or empty if it is only a count
 * @property {number} unitsPerCount
 * @property {boolean} byAmount  whether samples count for their amounts, so that the counts are in the unit already
 * @property {number} decimals  counts are in tenths, hundredths and so on
 * @property {string} kindsTitle
 * @property {string} labelsTitle  empty unless the stacks end in labels
 */

/** @typedef {{measure: Measure, total: boolean}} Units  `total` shows the measure's unit in place of counts */
/** @typedef {{title: string, facts: {name: string, value: string}[], caveats: string[]}} Overview */

/**
 * @typedef {object} StackData
 * @property {Kind[]} kinds
 * @property {Colour[]} colours
 * @property {string[]} strings  the labels come first, sorted
 * @property {number} labelCount
 * @property {string} functions  numbers, in the order of readFunctions
 * @property {string} frames  numbers, in the order of EncodedFrame
 * @property {number} frameCount
 * @property {string} callees  numbers: for each frame and then the root, how many frames follow it, and which
 * @property {number} stackCount  with the empty one
 * @property {string} stacks  numbers, for the other stacks in preorder. One up to 8 stands for that many stacks that
 *     each add the usual callee to the last: the one that its frame had last time, and at first its first. Else, less
 *     8, it is twice the place of a stack's innermost frame among its caller's callees, counted from 1, or 0 for the
 *     usual one; if that has 1 added, the next is how many stacks end before it
 */

/**
 * @typedef {object} SampleData
 * @property {string} id  cpu, alloc, live and so on
 * @property {Measure} measure
 * @property {Finding[]} findings
 * @property {Work[]} works  empty unless the event is of CPU time, a counter or wall-clock time
 * @property {boolean} hasIdleAndWorking
 * @property {boolean} hasDurations
 * @property {number} tick  the unit of the samples' times
 * @property {number} sampleCount
 * @property {string} samples  numbers: for each twice how far its stack is after the last one's, and its time. If the
 *     first has 1 added, there follows what else is as in the last: its thread; its count; its place among the works,
 *     if there are any; and with hasDurations, its duration
 * @property {string} compileTasks  numbers: for each sample that has one, twice the frame that says what the JIT was
 *     compiling. If that has 1 added, the next is how many samples before it have none
 * @property {string} contexts  numbers: for each sample its set of labels and its innermost span; empty if all are 0
 */

/** @typedef {Overview & StackData & SampleData} EventData */

/** @typedef {{functionName: string, position: string, file: number, line: number}} Place */

/** @typedef {{kind: string, share: number, text: string, span: string, place: Place | null}} Finding */

/**
 * @typedef {object} DeoptSite
 * @property {number} reason
 * @property {Place} at
 * @property {string} compiled  the method whose code was given up
 * @property {string[]} actions
 * @property {Place | null} culprit  what invalidated its code
 * @property {number} costNs
 * @property {string[]} storms  those that it leads
 */

/**
 * @typedef {object} DeoptData
 * @property {DeoptSite[]} sites
 * @property {{label: string, meaning: string, advice: string}[]} reasons
 * @property {string} ofSamples  numbers: for each sample of the event deopt twice its site, and 1 added if it is a
 *     running frame that merely followed
 */

/** @typedef {{at: Place, samples: number, reason: string, why: string, advice: number}} JitChoice */
/** @typedef {JitChoice & {callee: string, overhead: number, receivers: string}} LeftCall */

/**
 * @typedef {object} JitData  it is of the whole recording, as CodeData is
 * @property {number} whole  the samples of running code
 * @property {string} about
 * @property {number} callCount
 * @property {LeftCall[]} calls  the hottest
 * @property {(JitChoice & {tiers: string})[]} methods
 * @property {string[]} advice
 */

/**
 * @typedef {[address: string, text: string, comment: string, samples: number, called: number, loops: number,
 *     scope: number]} Instruction
 */

/**
 * @typedef {object} Listing  of one compilation, stub or native function
 * @property {string} title
 * @property {string} functionName
 * @property {number} samples
 * @property {{samples: number, rows: Instruction[]}[]} regions
 * @property {{text: string, at: Place | null}[]} scopes
 */

/** @typedef {{whole: number, about: string, leftOut: number, listings: Listing[]}} CodeData */

/**
 * @typedef {object} SourceFile
 * @property {string} name
 * @property {number} [length]  in lines
 * @property {Record<number, string>} [text]  of the lines near those with samples
 */

/**
 * @typedef {object} PageData
 * @property {EventData[]} events  the links of the one to open on lie apart; see events.js
 * @property {string} event  the one to open on
 * @property {boolean} total
 * @property {boolean} reverse  whether to open on stacks that run from the leaf to the root
 * @property {boolean} inverted  whether to open with the root at the other edge
 * @property {number} end
 * @property {string} pauses  numbers: for each its start, its length in nanoseconds, and twice the nanoseconds
 *     that went on reaching the safepoint, with 1 added if it collected garbage
 * @property {boolean} idle  whether to open with idle threads shown
 * @property {boolean} compiling  whether to open with the JIT grouped by method
 * @property {{name: string, tid: number, virtualId: string}[]} threads
 * @property {DeoptData | null} deopts
 * @property {SpanData | null} spans
 * @property {JitData | null} jit
 * @property {CodeData | null} code
 * @property {LabelData} labels
 * @property {string} whyNoDeopts  empty if they were captured
 * @property {SourceFile[]} files
 * @property {boolean} hasSourceText  whether any was asked for
 * @property {string[]} sourceCaveats
 */

/**
 * @typedef {object} Frame
 * @property {Kind} kind
 * @property {Colour} colour
 * @property {number} rank  as in profile/ownership.hpp
 * @property {string} label  as in collapsed stacks
 * @property {number} labelId  its rank among the labels
 * @property {string} functionName  the label without line or annotation
 * @property {number} functionId  the same for frames with the same functionName
 * @property {string} className  java/util/HashMap; empty unless it is a Java frame
 * @property {string} name  put, or G1RemSet::scan_heap_roots
 * @property {string} library
 * @property {string} position  HashMap.java:12; empty if not known
 * @property {string} ranAs  the kind, with the tier
 * @property {number} file  among the page's, counted from 1; 0 if not known
 * @property {number} line
 * @property {boolean} isLauncher  these three as in profile/folding.hpp
 * @property {boolean} isTrivial
 * @property {boolean} lacksSymbol
 * @property {boolean} isCompileTask
 */

const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
/** Any other character, and so the end of the text, ends a number. */
export const DIGIT_OF_CHARACTER =
    Uint8Array.from({length: 128}, (_, code) => Math.max(0, ALPHABET.indexOf(String.fromCharCode(code))));

/** Reads numbers of five bits a character, the lowest first. The second half of the alphabet says that more follow. */
export class NumberReader {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  get done() {
    return this.at >= this.text.length;
  }

  next() {
    const digit = DIGIT_OF_CHARACTER[this.text.charCodeAt(this.at++) & 127];
    return digit < 32 ? digit : this.#long(digit);
  }

  /** @param {number} first */
  #long(first) {
    let digit = first;
    let number = digit & 31;
    // Integer arithmetic is quicker, and nearly all numbers fit.
    for (let shift = 5; digit >= 32 && shift < 30; shift += 5) {
      digit = DIGIT_OF_CHARACTER[this.text.charCodeAt(this.at++) & 127];
      number |= (digit & 31) << shift;
    }
    return digit < 32 ? number : number + this.#rest();
  }

  #rest() {
    let number = 0;
    for (let scale = 2 ** 30, digit = 32; digit >= 32; scale *= 32) {
      digit = DIGIT_OF_CHARACTER[this.text.charCodeAt(this.at++) & 127];
      number += (digit & 31) * scale;
    }
    return number;
  }
}

/** @param {string} text */
export function decodeNumbers(text) {
  const numbers = [];
  for (const reader = new NumberReader(text); !reader.done;) numbers.push(reader.next());
  return numbers;
}

/** @param {number[]} numbers */
export function encodeNumbers(numbers) {
  let text = '';
  for (let number of numbers) {
    for (; number >= 32; number = Math.floor(number / 32)) text += ALPHABET[32 + number % 32];
    text += ALPHABET[number];
  }
  return text;
}

/** @param {StackData} data */
function readFunctions({functions, strings}) {
  const read = [];
  for (const numbers = new NumberReader(functions); !numbers.done;) {
    const id = numbers.next();
    read.push({
      id, functionName: strings[id], className: strings[numbers.next()], name: strings[numbers.next()],
      library: strings[numbers.next()], isLauncher: numbers.next() === 1, lacksSymbol: numbers.next() === 1,
      isCompileTask: numbers.next() === 1,
    });
  }
  return read;
}

/**
 * A page may have hundreds of thousands, so each holds only what is its own.
 * @implements {Frame}
 */
class EncodedFrame {
  /**
   * @param {NumberReader} numbers
   * @param {StackData} data
   * @param {ReturnType<typeof readFunctions>} functions
   */
  constructor(numbers, {kinds, colours, strings}, functions) {
    this.kind = kinds[numbers.next()];
    this.labelId = numbers.next();
    this.label = strings[this.labelId];
    this.function = functions[numbers.next()];
    this.fileName = strings[numbers.next()];
    this.ranAs = strings[numbers.next()];
    this.file = numbers.next();
    this.line = numbers.next();
    this.colour = colours[numbers.next()];
    this.traits = numbers.next();
  }

  get rank() { return this.traits >> 1; }
  get isTrivial() { return (this.traits & 1) === 1; }
  get position() { return this.line === 0 ? '' : `${this.fileName}:${this.line}`; }
  get functionId() { return this.function.id; }
  get functionName() { return this.function.functionName; }
  get className() { return this.function.className; }
  get name() { return this.function.name; }
  get library() { return this.function.library; }
  get isLauncher() { return this.function.isLauncher; }
  get lacksSymbol() { return this.function.lacksSymbol; }
  get isCompileTask() { return this.function.isCompileTask; }
}

/**
 * @param {StackData} data
 * @returns {Frame[]}
 */
export function readFrames(data) {
  const functions = readFunctions(data);
  const numbers = new NumberReader(data.frames);
  const frames = [];
  while (!numbers.done) frames.push(new EncodedFrame(numbers, data, functions));
  return frames;
}
