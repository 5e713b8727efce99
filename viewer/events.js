import {readFrames} from './data.js';
import {byId} from './elements.js';
import {decodeLinksAside} from './links.js';
import {Samples} from './samples.js';
import {Stacks} from './stacks.js';

/** @import {EventData, PageData} from './data.js' */
/** @import {EncodedLinks, Links} from './links.js' */

/** For fewer, a second thread takes longer to start than it saves. */
const MANY_STACKS = 3_000_000;

/** The page's events, each decoded when it is first shown. */
export class Events {
  #data;
  /** @type {Map<EventData, {stacks: Stacks, samples: Samples}>} */
  #decoded = new Map();

  /** @param {PageData} data */
  constructor(data) {
    this.#data = data;
  }

  /**
   * The event of that name, else the one that the page opens on.
   * @param {string} name
   */
  named(name) {
    const find = (/** @type {string} */ wanted) => this.#data.events.find(({id}) => id === wanted);
    return /** @type {EventData} */ (find(name) ?? find(this.#data.event));
  }

  /** @param {EventData} event */
  decoded(event) {
    const decoded = this.#decoded.get(event) ?? {stacks: new Stacks(event), samples: new Samples(event)};
    this.#decoded.set(event, decoded);
    return decoded;
  }

  /**
   * @param {EventData} event
   * @param {Promise<Links>} links  its own, which are being decoded meanwhile
   */
  async decodeWith(event, links) {
    const frames = readFrames(event);
    const samples = new Samples(event);
    this.#decoded.set(event, {stacks: new Stacks(event, frames, await links), samples});
  }
}

/**
 * Calls `open` once the page has been read. The links of the event that it opens on come first in the file, so that a
 * second thread can decode them while the browser reads the rest.
 * @param {(data: PageData, events: Events) => void} open
 */
export function loadEvents(open) {
  /** @type {EncodedLinks} */
  const encoded = JSON.parse(byId('links', HTMLScriptElement).text);
  const links = encoded.stackCount < MANY_STACKS ? null : decodeLinksAside(encoded);
  const finish = async () => {
    /** @type {PageData} */
    const data = JSON.parse(byId('profile', HTMLScriptElement).text);
    const events = new Events(data);
    const first = Object.assign(events.named(data.event), encoded);
    if (links) await events.decodeWith(first, links);
    open(data, events);
  };
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', finish);
  else finish();
}
