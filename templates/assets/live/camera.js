// How a scene's space meets its canvas, the grid that shows it, and how much of it to show.
/* global Extent, axisTicks, roundStep, strokeLine, showField */
/* exported Camera, Fit, placeFields */
"use strict";

/** An orthographic view with equal axes. Unturned, x points right, y up and z at the reader. */
class Camera {
  centre = [0, 0, 0];
  /** The least that is shown across and up, in SI. */
  extent = [1, 1];
  /** The canvas, in CSS pixels. */
  size = [1, 1];
  yaw = 0;
  pitch = 0;
  /** The directions right, up and towards the reader. */
  basis = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

  /** Pixels for each unit of length. */
  get zoom() {
    return Math.min(this.size[0] / this.extent[0], this.size[1] / this.extent[1]);
  }

  /** @param {number} yaw @param {number} pitch In radians. */
  turn(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + pitch));
    const [s, c, sp, cp] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    this.basis = [[c, 0, s], [s * sp, cp, -c * sp], [-s * cp, sp, c * cp]];
  }

  /** A direction as the canvas sees it: right, down and nearer. @param {number[]} direction */
  rotate([x, y, z]) {
    const [right, up, near] = this.basis.map((axis) => axis[0] * x + axis[1] * y + axis[2] * z);
    return [right, -up, near];
  }

  /** A point's pixel and nearness. @param {number[]} point */
  project(point) {
    const seen = this.rotate(point.map((value, axis) => value - this.centre[axis]));
    const { zoom, size } = this;
    return [size[0] / 2 + seen[0] * zoom, size[1] / 2 + seen[1] * zoom, seen[2] * zoom];
  }

  /** The point under a pixel, in the plane through the centre that faces the reader. @param {number[]} pixel */
  unproject(pixel) {
    const [right, down] = this.size.map((size, axis) => (pixel[axis] - size / 2) / this.zoom);
    return this.centre.map((value, axis) => value + right * this.basis[0][axis] - down * this.basis[1][axis]);
  }

  /** @param {Pen} pen @param {Theme} theme @param {Field} field Gives the unit. */
  drawGrid(pen, theme, field) {
    Object.assign(pen, { strokeStyle: theme.border, fillStyle: theme.muted });
    if (Math.abs(this.yaw) + Math.abs(this.pitch) < 1e-6) this.drawPlane(pen, field);
    else this.drawFloor(pen, theme, field);
  }

  /** @param {Pen} pen @param {Field} field */
  drawPlane(pen, { scale, unit }) {
    const [across, down] = this.size;
    for (const [axis, size] of this.size.entries()) {
      const width = size / this.zoom;
      const extent = new Extent((this.centre[axis] - width / 2) / scale, (this.centre[axis] + width / 2) / scale);
      pen.textAlign = axis ? "left" : "center";
      for (const { value, label } of axisTicks(extent, size / 60)) {
        const at = Math.floor(size * (axis ? 1 - extent.share(value) : extent.share(value))) + 0.5;
        const text = `${label} ${unit}`.trim();
        if (axis) strokeLine(pen, [0, at], [across, at]);
        else strokeLine(pen, [at, 0], [at, down - 18]);
        if (at > 20 && at < size - 24) pen.fillText(text, axis ? 4 : at, axis ? at - 8 : down - 9);
      }
    }
  }

  /** A level grid, and the axes' directions. @param {Pen} pen @param {Theme} theme @param {Field} field */
  drawFloor(pen, theme, field) {
    const width = Math.min(...this.size) / this.zoom;
    const step = roundStep(width / field.scale / 14) * field.scale;
    const half = Math.max(1, Math.round(width / step / 3));
    const [cx, cy, cz] = this.centre;
    /** @param {number} x @param {number} z */
    const corner = (x, z) => this.project([cx + x * step, cy, cz + z * step]);
    for (let n = -half; n <= half; n++) {
      strokeLine(pen, corner(n, -half), corner(n, half));
      strokeLine(pen, corner(-half, n), corner(half, n));
    }
    pen.textAlign = "right";
    pen.fillText(`grid: ${showField(field, [step], true)}`, this.size[0] - 8, this.size[1] - 12);
    Object.assign(pen, { strokeStyle: theme.muted, textAlign: "center" });
    const [x, y] = [40, this.size[1] - 40];
    ["x", "y", "z"].forEach((name, axis) => {
      const [right, down] = this.rotate([0, 1, 2].map((other) => Number(other === axis)));
      strokeLine(pen, [x, y], [x + 22 * right, y + 22 * down]);
      pen.fillText(name, x + 30 * right, y + 30 * down);
    });
  }
}

/** A row has strayed if it is this many times farther from the middle of its mark's rows than the median one. */
const STRAY_DISTANCE = 8;
/** How many rows are enough to find a median. */
const MEDIAN_SAMPLE = 200;

/** The fields of a widget that are points of its scene. @param {Widget} widget */
function placeFields({ fields }) {
  const { centre, position, from, to, a, b, c } = fields;
  return [centre, position, from, to, a, b, c].filter((index) => index !== undefined);
}

/** @param {number[]} values */
function median(values) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A test of whether a point of a field lies far from most. @param {Readings} readings @param {number} index */
function strayTest(readings, index) {
  const { rows } = readings.live.fields[index];
  const length = Math.min(rows, MEDIAN_SAMPLE);
  const sample = Array.from({ length }, (_, n) => readings.vector(index, Math.floor((n * rows) / length)));
  const [x, y, z] = [0, 1, 2].map((axis) => median(sample.map((point) => point[axis])));
  /** @param {number[]} point */
  const distance = (point) => Math.hypot(point[0] - x, point[1] - y, point[2] - z);
  // Where most rows coincide, as at a spout, the others are what there is to see.
  const reach = STRAY_DISTANCE * median(sample.map(distance)) || Infinity;
  return (/** @type {number[]} */ point) => distance(point) > reach;
}

/** Holds all that has been drawn since the run started, but for rows that stray. */
class Fit {
  /** Along each axis. @type {Extent[]} */
  box = [];
  /** The run's start that the box belongs to. @type {object | null} */
  start = null;
  mostStrays = 0;

  /** @param {Widget[]} marks @param {Readings} readings */
  follow(marks, readings) {
    const now = [new Extent(), new Extent(), new Extent()];
    const strays = marks.reduce((sum, mark) => sum + this.enclose(now, mark, readings), 0);
    if (this.start !== readings.start) this.mostStrays = -1;
    this.start = readings.start;
    // A row widened the box on its way out, so the box starts afresh without it.
    if (strays > this.mostStrays) this.box = now;
    this.mostStrays = Math.max(this.mostStrays, strays);
    now.forEach(({ low, high }, axis) => [low, high].forEach((value) => this.box[axis].add(value)));
  }

  /** Gives how many points it left out. @param {Extent[]} box @param {Widget} mark @param {Readings} readings */
  enclose(box, mark, readings) {
    let strays = 0;
    mark.size?.forEach((rows, axis) => {
      for (const edge of [-0.5, rows - 0.5]) box[axis].add(edge * readings.get(mark.fields.spacing));
      box[2].add(0);
    });
    for (const index of placeFields(mark)) {
      const isStray = strayTest(readings, index);
      for (let row = readings.rows(mark) - 1; row >= 0; row--) {
        const point = readings.vector(index, row);
        const radius = "radius" in mark.fields ? readings.get(mark.fields.radius, row) : 0;
        if (isStray(point)) {
          strays++;
          continue;
        }
        point.forEach((value, axis) => {
          box[axis].add(value - radius);
          box[axis].add(value + radius);
        });
      }
    }
    return strays;
  }
}
