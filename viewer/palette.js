// The canvas takes its colours from the style sheet, so that it agrees with the legend and follows the theme.

/** @typedef {{fill: string, ink: string}} Paint */

/** @param {string} colour  #rrggbb */
function isDark(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.18;
}

export class Palette {
  #style = getComputedStyle(document.documentElement);
  /** @type {Map<string, Paint>} */
  #paints = new Map();

  /**
   * @param {string} name  of a custom property, or #rrggbb
   * @returns {Paint}
   */
  paint(name) {
    let paint = this.#paints.get(name);
    if (!paint) {
      const fill = name.startsWith('#') ? name : this.#style.getPropertyValue(`--${name}`).trim();
      paint = {fill, ink: isDark(fill) ? '#ffffff' : '#000000'};
      this.#paints.set(name, paint);
    }
    return paint;
  }
}

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** @param {string} theme  light or dark; anything else is the system's */
export function applyTheme(theme) {
  const dark = theme === 'dark' || (theme !== 'light' && systemIsDark.matches);
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
}

export function otherTheme() {
  return document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
}

/** @param {() => void} changed */
export function followSystemTheme(changed) {
  systemIsDark.addEventListener('change', changed);
}

/**
 * A window that moves to another screen keeps its size and changes its pixels.
 * @param {() => void} changed
 */
export function followPixelRatio(changed) {
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', () => {
    changed();
    followPixelRatio(changed);
  }, {once: true});
}

/**
 * Gives a canvas a pixel for each of the screen's, and lets it be drawn on in CSS pixels.
 * @param {CanvasRenderingContext2D} context
 * @param {number} width
 * @param {number} height
 */
export function sizeCanvas(context, width, height) {
  const {canvas} = context;
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across) canvas.width = across;
  if (canvas.height !== down) canvas.height = down;
  canvas.style.width = `${across / devicePixelRatio}px`;
  canvas.style.height = `${down / devicePixelRatio}px`;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
}
