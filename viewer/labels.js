// Fits a frame's name into its box. The method's own name is the last thing to go.

/** @import {Frame} from './data.js' */

// An operator's name, whose < and > are not brackets, or any one character.
const NAME_TOKEN = /\boperator\s*(?:<=>|<<=?|>>=?|->\*?|[<>]=?|\(\))|[^]/g;

/**
 * ['Queue', 'pop'] for "Queue<Task<int>, 2>::pop".
 * @param {string} name
 */
function scopesOf(name) {
  if (!/[<(]/.test(name)) return name.split('::');
  let plain = '';
  let open = 0;
  for (const [token] of name.replaceAll('(anonymous namespace)::', '').matchAll(NAME_TOKEN)) {
    if (token === '<' || token === '(') open++;
    else if (open === 0) plain += token;
    else if (token === '>' || token === ')') open--;
  }
  return (plain || name).split('::');
}

/**
 * Ever shorter names for a frame.
 * @param {Frame} frame
 */
function shortNames({kind, className, name, library}) {
  if (className) {
    const simple = className.slice(className.lastIndexOf('/') + 1);
    const inner = /\$([A-Z]\w*)$/.exec(simple)?.[1] ?? simple;
    // A constructor is known by its class.
    return [`${simple}.${name}`, `${inner}.${name}`, name === '<init>' ? `new ${inner}` : name];
  }
  if (kind.id === 'label' && !name.startsWith('[')) return [name.slice(name.lastIndexOf('/') + 1)];  // a class
  if (!library) return [name];
  const scopes = scopesOf(name);
  return [name, scopes.join('::'), scopes.slice(-2).join('::'), scopes[scopes.length - 1]];
}

/**
 * The name for a narrow column: "HashMap.put" or "Queue::pop".
 * @param {Frame} frame
 */
export function briefName(frame) {
  if (frame.kind.id === 'label' && !frame.isCompileTask) return frame.functionName;
  return shortNames(frame)[frame.library ? 2 : 0];
}

/**
 * The label and its shorter forms, the longest first.
 * @param {Frame} frame
 */
export function labelForms(frame) {
  const names = shortNames(frame).map((name) => (frame.isCompileTask ? `[compiling ${name}]` : name));
  const withLine = frame.position !== '' && frame.label.includes(` (${frame.position})`);
  const line = withLine ? frame.position.slice(frame.position.lastIndexOf(':')) : '';
  return [...new Set([frame.label, ...names.map((name) => name + line), names[names.length - 1]])];
}

export class LabelFitter {
  /** @type {Map<Frame, {text: string, width: number}[]>} */
  #forms = new Map();
  #measure;

  /** @param {(text: string) => number} measure  the width of a text */
  constructor(measure) {
    this.#measure = measure;
  }

  /**
   * @param {Frame} frame
   * @param {number} room
   */
  fit(frame, room) {
    const forms = this.#forms.get(frame) ?? labelForms(frame).map((text) => ({text, width: this.#measure(text)}));
    this.#forms.set(frame, forms);
    return forms.find(({width}) => width <= room)?.text ?? this.#cut(forms[forms.length - 1], room);
  }

  /**
   * @param {{text: string, width: number}} form
   * @param {number} room
   */
  #cut({text, width}, room) {
    const characters = [...text];
    for (let kept = Math.floor(characters.length * room / width); kept >= 2; kept--) {
      const cut = `${characters.slice(0, kept).join('')}\u2026`;
      if (this.#measure(cut) <= room) return cut;
    }
    return '';
  }
}

/** @param {string} name */
export function withoutPackage(name) {
  return name.replace(/^([\w$]+\/)+/, '');
}
