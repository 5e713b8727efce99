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
   * @param {string} name  of a custom property
   * @returns {Paint}
   */
  paint(name) {
    let paint = this.#paints.get(name);
    if (!paint) {
      const fill = this.#style.getPropertyValue(`--${name}`).trim();
      paint = {fill, ink: isDark(fill) ? '#ffffff' : '#000000'};
      this.#paints.set(name, paint);
    }
    return paint;
  }
}

/**
 * Follows the system's light or dark theme, and switches it at a click on `button`.
 * @param {HTMLElement} button
 * @param {() => void} changed
 */
export function controlTheme(button, changed) {
  const {dataset} = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const apply = (/** @type {boolean} */ dark) => {
    dataset.theme = dark ? 'dark' : 'light';
    changed();
  };
  system.addEventListener('change', () => apply(system.matches));
  button.addEventListener('click', () => apply(dataset.theme !== 'dark'));
  apply(system.matches);
}
