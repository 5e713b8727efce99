// Text reaches the page through these functions, textContent and the canvas, and never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} kindId */
export function swatch(kindId) {
  const made = element('span', 'swatch');
  made.style.background = `var(--${kindId})`;
  return made;
}

/**
 * A button. It keeps the keyboard's focus when `refill` replaces it with one of the same key.
 * @param {string} className
 * @param {string} key
 * @param {() => void} action
 * @param {(Node | string)[]} children
 */
export function button(className, key, action, ...children) {
  const made = element('button', className, ...children);
  made.dataset.key = key;
  made.addEventListener('click', action);
  return made;
}

/**
 * @param {HTMLElement} target
 * @param {string} title
 */
export function titled(target, title) {
  target.title = title;
  return target;
}

/**
 * @param {HTMLElement} target
 * @param {boolean} isPressed
 */
export function pressed(target, isPressed) {
  target.setAttribute('aria-pressed', String(isPressed));
  return target;
}

/**
 * Fills an element's background from the left.
 * @param {HTMLElement} target
 * @param {number} part
 * @param {number} whole
 */
export function barred(target, part, whole) {
  target.classList.add('bar');
  target.style.setProperty('--share', `${whole === 0 ? 0 : 100 * part / whole}%`);
  return target;
}

/**
 * A child that is there already stays untouched, since moving it would end what the user is doing in it.
 * @param {string} id
 * @param {(Node | string)[]} children
 */
export function refill(id, children) {
  const parent = byId(id, HTMLElement);
  const {activeElement} = document;
  const key = activeElement instanceof HTMLElement && parent.contains(activeElement) && activeElement.dataset.key;
  const wanted = new Set(children);
  for (const old of [...parent.childNodes]) if (!wanted.has(old)) old.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else if (next) next.before(child);
    else parent.append(child);
  }
  if (!key || parent.contains(document.activeElement)) return;
  for (const each of parent.querySelectorAll('[data-key]')) {
    if (each instanceof HTMLElement && each.dataset.key === key) each.focus({preventScroll: true});
  }
}
