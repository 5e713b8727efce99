// The profile as output/page.cpp writes it into the page.

/**
 * @typedef {object} Kind
 * @property {string} id  names a colour of the style sheet
 * @property {string} text
 * @property {number} self  samples whose innermost frame, labels aside, is of this kind
 */

/**
 * @typedef {object} Measure  what the counts stand for
 * @property {string} one  sample, or event
 * @property {string} many
 * @property {string} unit  what a count amounts to: ns, bytes, events, or empty if it is only a count
 * @property {number} unitsPerCount
 * @property {boolean} byAmount  whether samples count for their amounts, so that the counts are in the unit already
 * @property {string} selfCaption
 */

/**
 * @typedef {object} PageData
 * @property {string} title
 * @property {{name: string, value: string}[]} facts
 * @property {string[]} caveats
 * @property {Kind[]} kinds
 * @property {Measure} measure
 * @property {boolean} total  whether the measure's unit is shown in place of counts
 * @property {boolean} reverse  whether stacks run from the leaf to the root
 * @property {string[]} strings
 * @property {string} frames  numbers: for each frame its kind, then its six strings
 * @property {number} nodeCount  with the root
 * @property {string} nodes  numbers: for each node after the root, in preorder, how many nodes end before it, how many
 *     frames were merged into it, and each of those with its samples
 */

/**
 * @typedef {object} Frame
 * @property {Kind} kind
 * @property {string} label  as in collapsed stacks
 * @property {string} className  java/util/HashMap; empty unless it is a Java frame
 * @property {string} name  put, or G1RemSet::scan_heap_roots
 * @property {string} library
 * @property {string} position  HashMap.java:12; empty if not known
 * @property {string} ranAs  the kind, with the tier
 */

const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const DIGIT_OF_CHARACTER = Uint8Array.from({length: 128}, (_, code) => ALPHABET.indexOf(String.fromCharCode(code)));

/** Reads numbers of five bits a character, the lowest first. The second half of the alphabet says that more follow. */
export class NumberReader {
  /**
   * @param {string} text
   * @param {number} at
   */
  constructor(text, at = 0) {
    this.text = text;
    this.at = at;
  }

  get done() {
    return this.at >= this.text.length;
  }

  next() {
    let number = 0;
    for (let scale = 1; !this.done; scale *= 32) {
      const digit = DIGIT_OF_CHARACTER[this.text.charCodeAt(this.at++)];
      number += (digit & 31) * scale;
      if (digit < 32) break;
    }
    return number;
  }
}

/**
 * @param {PageData} data
 * @returns {Frame[]}
 */
export function readFrames(data) {
  const numbers = new NumberReader(data.frames);
  const text = () => data.strings[numbers.next()];
  const frames = [];
  while (!numbers.done) {
    const kind = data.kinds[numbers.next()];
    frames.push({
      kind, label: text(), className: text(), name: text(), library: text(), position: text(), ranAs: text(),
    });
  }
  return frames;
}
