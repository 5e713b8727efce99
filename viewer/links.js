// Decodes how the stacks continue one another. It is the longest step before a large page's first drawing.
import {DIGIT_OF_CHARACTER, NumberReader} from './data.js';

/** @import {StackData} from './data.js' */
/** @typedef {Pick<StackData, 'callees' | 'stacks' | 'stackCount' | 'frameCount'>} EncodedLinks */
/** @typedef {{parent: Uint32Array, end: Uint32Array, frameOf: Uint32Array}} Links  by stack, as in Stacks */

const LONGEST_RUN = 8;

/**
 * `first` has the place in `calls` where each frame's callees begin.
 * @param {string} encoded
 * @param {number} frameCount
 */
function readCalls(encoded, frameCount) {
  const numbers = new NumberReader(encoded);
  const first = new Int32Array(frameCount);
  const calls = new Int32Array(encoded.length);
  let length = 0;
  for (let frame = 0; frame < frameCount; frame++) {
    first[frame] = length;
    for (let count = numbers.next(); count > 0; count--) calls[length++] = numbers.next();
  }
  return {first, calls};
}

/**
 * The empty stack is 0, and has the frame after the last.
 * @param {EncodedLinks} data
 * @returns {Links}
 */
export function decodeLinks(data) {
  const size = data.stackCount;
  const parent = new Uint32Array(size);
  const end = new Uint32Array(size);
  const frameOf = new Uint32Array(size);
  const {first, calls} = readCalls(data.callees, data.frameCount + 1);
  const numbers = new NumberReader(data.stacks);
  frameOf[0] = data.frameCount;
  const usual = first.map((place) => calls[place]);
  for (let stack = 1; stack < size;) {
    const number = numbers.next() - LONGEST_RUN;
    if (number <= 0) {
      for (const last = stack + number + LONGEST_RUN; stack < last; stack++) {
        parent[stack] = stack - 1;
        frameOf[stack] = usual[frameOf[stack - 1]];
      }
      continue;
    }
    let caller = stack - 1;
    if (number & 1) {
      for (let closed = numbers.next(); closed > 0; closed--) {
        end[caller] = stack;
        caller = parent[caller];
      }
    }
    const frame = frameOf[caller];
    if (number > 1) usual[frame] = calls[first[frame] + (number >> 1) - 1];
    parent[stack] = caller;
    frameOf[stack++] = usual[frame];
  }
  for (let open = size - 1; open !== 0; open = parent[open]) end[open] = size;
  end[0] = size;
  return {parent, end, frameOf};
}

/** @param {MessageEvent<EncodedLinks>} message */
function answerWithLinks({data}) {
  const links = decodeLinks(data);
  postMessage(links, {transfer: Object.values(links).map(({buffer}) => buffer)});
}

/**
 * The same on another thread, or on this one where the page may not start any.
 * @param {EncodedLinks} encoded
 * @returns {Promise<Links>}
 */
export function decodeLinksAside(encoded) {
  // A page is one file, so the worker's script is made of the page's own functions.
  const script = `const DIGIT_OF_CHARACTER = new Uint8Array([${DIGIT_OF_CHARACTER}]), LONGEST_RUN = ${LONGEST_RUN};
      const NumberReader = ${NumberReader}; ${readCalls} ${decodeLinks} onmessage = ${answerWithLinks};`;
  return new Promise((resolve, reject) => {
    const worker = new Worker(URL.createObjectURL(new Blob([script], {type: 'text/javascript'})));
    worker.addEventListener('message', ({data}) => {
      worker.terminate();
      resolve(data);
    });
    worker.addEventListener('error', reject);
    worker.postMessage(encoded);
  }).catch(() => decodeLinks(encoded));
}
