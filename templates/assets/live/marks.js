// What a scene draws for each row.
/* global make, setText, showField, strokeLine, Extent */
/* exported drawMark, rowColour, imagePainter, trianglePainter */
"use strict";

/** @param {Readings} readings @param {number} index A colour field. */
function rowColour(readings, index, row = 0) {
  const alpha = readings.live.fields[index].width > 3 ? readings.get(index, row, 3) : 1;
  return `rgb(${readings.vector(index, row).map((value) => Math.round(255 * value)).join(" ")} / ${alpha})`;
}

/** @param {Pen} pen @param {number[][]} corners */
function fillPolygon(pen, corners) {
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.fill();
}

/** @param {Pen} pen @param {number[]} at @param {number[]} direction @param {number} radius @param {boolean} solid */
function drawDart(pen, [x, y], direction, radius, solid) {
  const length = Math.hypot(...direction);
  const ahead = length > 0 ? direction.map((value) => value / length) : [1, 0, 0];
  const flat = Math.hypot(ahead[0], ahead[1]);
  const side = flat > 0 ? [-ahead[1] / flat, ahead[0] / flat] : [0, 1];
  const over = [-ahead[2] * side[1], ahead[2] * side[0]];
  /** @param {number} a @param {number} s */
  const corner = (a, s, o = 0) => [x, y].map((at, n) => at + radius * (a * ahead[n] + s * side[n] + o * over[n]));
  const tip = corner(1, 0);
  if (!solid) return fillPolygon(pen, [tip, corner(-0.8, 0.55), corner(-0.8, -0.55)]);

  const [a, b, c] = [corner(-0.7, 0.6, -0.35), corner(-0.7, -0.6, -0.35), corner(-0.7, 0, 0.7)];
  const colour = pen.fillStyle;
  [[tip, b, a], [tip, c, b], [tip, a, c], [a, b, c]].forEach((face, n) => {
    const [p, q, r] = face;
    const facesAway = (q[0] - p[0]) * (r[1] - p[1]) < (q[1] - p[1]) * (r[0] - p[0]);
    if (facesAway) return;
    for (const paint of [colour, `rgb(0 0 0 / ${[0.2, 0, 0.3, 0.45][n]})`]) {
      pen.fillStyle = paint;
      fillPolygon(pen, face);
    }
  });
  pen.fillStyle = colour;
}

/**
 * Draws in the pen's colour, unless the widget has its own.
 * @param {Pen} pen @param {Widget} widget @param {Readings} readings @param {Camera} camera
 */
function drawMark(pen, widget, readings, camera) {
  const { kind, fields: { position, from, to, direction, radius, colour } } = widget;
  const count = readings.rows(widget);
  const solid = [position, direction].some((index) => readings.live.fields[index]?.width === 3);
  const usualRadius = (kind === "darts" ? 1.6 : 1) * (count > 2000 ? 1.5 : count > 20 ? 3.5 : 6);
  const pixels = Array.from({ length: count }, (_, row) => camera.project(readings.vector(position ?? from, row)));
  const rows = [...pixels.keys()];
  if (solid) rows.sort((a, b) => pixels[a][2] - pixels[b][2]);

  Object.assign(pen, { lineWidth: 2, lineCap: "round" });
  const eachColoured = colour !== undefined && readings.live.fields[colour].rows > 1;
  if (colour !== undefined) pen.fillStyle = pen.strokeStyle = rowColour(readings, colour);
  for (const row of rows) {
    if (eachColoured) pen.fillStyle = pen.strokeStyle = rowColour(readings, colour, row);
    const at = pixels[row];
    const size = radius === undefined ? usualRadius : Math.max(0, readings.get(radius, row) * camera.zoom);
    if (kind === "segments") {
      strokeLine(pen, at, camera.project(readings.vector(to, row)));
    } else if (kind === "path") {
      if (radius !== undefined) pen.lineWidth = Math.max(1, 2 * size);
      if (row > 0) strokeLine(pen, pixels[row - 1], at);
    } else if (kind === "darts") {
      drawDart(pen, at, camera.rotate(readings.vector(direction, row)), size, solid);
    } else {
      pen.beginPath();
      pen.arc(at[0], at[1], size && Math.max(1, size), 0, 2 * Math.PI);
      if (kind === "circle") pen.stroke();
      else pen.fill();
    }
  }
}

/** Dark to light, as in a proof's heat map. */
const RAMP = [[38, 24, 84], [52, 72, 140], [36, 126, 148], [52, 174, 128], [150, 212, 84], [250, 236, 112]];
/** An image's cells are blended where each has fewer CSS pixels than this. */
const SMALLEST_SQUARE = 12;

/** Pixels that are filled one by one, and then drawn. */
class Bitmap {
  canvas = make("canvas");
  image = new ImageData(1, 1);

  /** Gives its red, green, blue and opacity, all zero. @param {number} width @param {number} height */
  clear(width, height) {
    if (this.image.width !== width || this.image.height !== height) this.image = new ImageData(width, height);
    return this.image.data.fill(0);
  }

  /** @param {Pen} pen @param {number} width @param {number} height */
  draw(pen, width, height) {
    const { canvas, image } = this;
    if (canvas.width !== image.width || canvas.height !== image.height) {
      Object.assign(canvas, { width: image.width, height: image.height });
    }
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    pen.drawImage(canvas, 0, 0, width, height);
  }
}

/** Each part is from 0 to 255. @param {Readings} readings @param {number} index A colour field. @param {number} row */
function colourBytes(readings, index, row) {
  const opacity = readings.live.fields[index].width > 3 ? readings.get(index, row, 3) : 1;
  return [...readings.vector(index, row), opacity].map((part) => 255 * part);
}

/** Nothing, for a share that is not a number. @param {number} share */
function rampBytes(share) {
  if (Number.isNaN(share)) return [0, 0, 0, 0];
  const along = Math.max(0, Math.min(1, share)) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(along), RAMP.length - 2);
  return [...RAMP[stop].map((from, part) => from + (along - stop) * (RAMP[stop + 1][part] - from)), 255];
}

/** The ends of an image's colour bar. @param {Widget} image @param {Readings} readings */
function imageRange({ fields: { quantity, low, high } }, readings) {
  const found = new Extent();
  if (low === undefined || high === undefined) {
    for (let row = readings.live.fields[quantity].rows - 1; row >= 0; row--) found.add(readings.get(quantity, row));
  }
  const least = low === undefined ? found.low : readings.get(low);
  const most = high === undefined ? found.high : readings.get(high);
  return low === undefined ? [Math.min(least, most), most] : [least, Math.max(least, most)];
}

/** @param {Widget} widget @param {HTMLElement} swatch It becomes the colour bar. @returns {Painter} */
function imagePainter(widget, swatch) {
  const { colour, quantity, spacing } = widget.fields;
  const [across, up] = widget.size ?? [1, 1];
  const bitmap = new Bitmap();
  const ends = [make("b"), make("b")];
  if (quantity === undefined) swatch.hidden = true;
  else {
    swatch.style.background = `linear-gradient(to right, ${RAMP.map((stop) => `rgb(${stop.join(" ")})`).join(", ")})`;
    const entry = swatch.parentElement;
    entry?.append(" ", ends[0], swatch, ends[1]);
    entry?.removeAttribute("hidden");
  }
  return (pen, readings, { camera }) => {
    const range = quantity === undefined ? [] : imageRange(widget, readings);
    range.forEach((end, n) => setText(ends[n], Number.isFinite(end) ? showField(readings.live.fields[quantity], [end], true) : ""));
    const [low, high] = range;
    const bytes = bitmap.clear(across, up);
    for (let row = 0; row < across * up; row++) {
      const share = quantity === undefined ? 0 : (readings.get(quantity, row) - low) / (high - low || 1);
      bytes.set(quantity === undefined ? colourBytes(readings, colour, row) : rampBytes(share), 4 * row);
    }
    // Each row stands in the middle of its square.
    const side = readings.get(spacing);
    const [x, y] = camera.project([-side / 2, -side / 2, 0]);
    const [right, above] = [[side, 0, 0], [0, side, 0]].map((edge) => camera.rotate(edge).map((part) => part * camera.zoom));
    pen.save();
    pen.transform(right[0], right[1], above[0], above[1], x, y);
    pen.imageSmoothingEnabled = side * camera.zoom < SMALLEST_SQUARE;
    bitmap.draw(pen, across, up);
    pen.restore();
  };
}

/** How many pixels of a mesh are drawn along one CSS pixel. More than the screen has softens its edges. */
const MESH_DENSITY = 2;
/** The light comes from over the reader's left shoulder, and this share of it from all round. */
const LIGHT = [-0.35, -0.55, 0.76];
const AMBIENT = 0.35;

/** How much light either side of a triangle gets. @param {number[][]} corners As the camera projects them. */
function brightness([a, b, c]) {
  const [u, v] = [b, c].map((corner) => corner.map((value, axis) => value - a[axis]));
  const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
  const facing = (normal[0] * LIGHT[0] + normal[1] * LIGHT[1] + normal[2] * LIGHT[2]) / Math.hypot(...normal);
  return AMBIENT + (1 - AMBIENT) * Math.abs(facing);
}

/**
 * Calls `visit` for each pixel whose centre a triangle covers, with the triangle's nearness there.
 * @param {number[][]} corners @param {number[]} size @param {(pixel: number, nearness: number) => void} visit
 */
function rasterise([a, b, c], [width, height], visit) {
  const area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  if (!area || !Number.isFinite(area)) return;
  const left = Math.max(0, Math.ceil(Math.min(a[0], b[0], c[0]) - 0.5));
  const right = Math.min(width, Math.max(a[0], b[0], c[0]) - 0.5 + 1e-6);
  const top = Math.max(0, Math.ceil(Math.min(a[1], b[1], c[1]) - 0.5));
  const bottom = Math.min(height, Math.max(a[1], b[1], c[1]) - 0.5 + 1e-6);
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const dx = x + 0.5 - a[0];
      const dy = y + 0.5 - a[1];
      const towardsB = (dx * (c[1] - a[1]) - dy * (c[0] - a[0])) / area;
      const towardsC = (dy * (b[0] - a[0]) - dx * (b[1] - a[1])) / area;
      if (towardsB < -1e-9 || towardsC < -1e-9 || towardsB + towardsC > 1 + 1e-9) continue;
      visit(y * width + x, a[2] + towardsB * (b[2] - a[2]) + towardsC * (c[2] - a[2]));
    }
  }
}

/** The bytes of the pen's colour, however CSS spells it. @param {Pen} pen */
function penBytes({ fillStyle }) {
  const probe = /** @type {Pen} */ (make("canvas", { width: "1", height: "1" }).getContext("2d"));
  probe.fillStyle = fillStyle;
  probe.fillRect(0, 0, 1, 1);
  return [...probe.getImageData(0, 0, 1, 1).data];
}

/** In three dimensions each pixel shows the nearest triangle of the scene. @param {Widget} widget @returns {Painter} */
function trianglePainter(widget) {
  const { a, b, c, colour } = widget.fields;
  const bitmap = new Bitmap();
  const theme = { style: /** @type {unknown} */ (null), bytes: [0, 0, 0, 0] };
  return (pen, readings, view) => {
    const { camera, solid } = view;
    if (theme.style !== pen.fillStyle) Object.assign(theme, { style: pen.fillStyle, bytes: penBytes(pen) });
    const size = camera.size.map((length) => Math.max(1, Math.round(length * MESH_DENSITY)));
    const pixels = new Uint32Array(bitmap.clear(size[0], size[1]).buffer);
    const nearest = solid ? (view.nearest ??= new Float32Array(pixels.length).fill(-Infinity)) : null;
    const paint = new Uint8ClampedArray(4);
    const word = new Uint32Array(paint.buffer);
    /** @param {number} pixel @param {number} nearness */
    const fill = (pixel, nearness) => {
      if (nearest && nearness < nearest[pixel]) return;
      if (nearest) nearest[pixel] = nearness;
      pixels[pixel] = word[0];
    };
    for (let row = 0, rows = readings.rows(widget); row < rows; row++) {
      const corners = [a, b, c].map((field) => camera.project(readings.vector(field, row)).map((part) => part * MESH_DENSITY));
      const light = solid ? brightness(corners) : 1;
      const bytes = colour === undefined ? theme.bytes : colourBytes(readings, colour, row);
      paint.set([bytes[0] * light, bytes[1] * light, bytes[2] * light, bytes[3]]);
      if (paint[3] > 0) rasterise(corners, size, fill);
    }
    bitmap.draw(pen, camera.size[0], camera.size[1]);
  };
}
