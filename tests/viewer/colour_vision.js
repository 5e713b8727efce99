// How far apart two colours look, to normal and to dichromatic eyes.

// On linear RGB, from Machado, Oliveira and Fernandes (2009), at full severity.
export const VISIONS = {
  normal: [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
  protanopia: [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
  deuteranopia: [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
  tritanopia: [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
};

// Linear sRGB to XYZ, each row divided by the D65 white.
const TO_XYZ = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8727]];

function transform(matrix, vector) {
  return matrix.map((row) => Math.min(1, Math.max(0, row.reduce((sum, factor, i) => sum + factor * vector[i], 0))));
}

function lab(colour, vision) {
  const linear = colour.match(/\d+/g).map((byte) => byte / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  const [x, y, z] = transform(TO_XYZ, transform(vision, linear))
      .map((value) => (value > 0.008856 ? Math.cbrt(value) : 7.787 * value + 16 / 116));
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

/** The CIE76 difference of two "rgb(r, g, b)" colours. About 2.3 is just noticeable. */
export function colourDistance(first, second, vision) {
  const other = lab(second, vision);
  return Math.hypot(...lab(first, vision).map((value, i) => value - other[i]));
}
