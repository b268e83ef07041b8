// Scenes, and pictures of lattices.
/* global make, addLegend, beginCanvas, Camera, Fit, placeFields, drawMark, rowColour, addSceneTools */
/* global imagePainter, trianglePainter */
/* exported sceneView, pictureView */
"use strict";

/** @param {Widget[]} widgets All that name one scene. @param {Host} host @returns {View} */
function sceneView(widgets, host) {
  const frame = widgets.find(({ kind }) => kind === "scene");
  const pointers = widgets.filter(({ kind }) => kind === "pointer");
  const marks = widgets.filter(({ kind }) => kind !== "scene" && kind !== "pointer");
  const places = [...marks, ...widgets].flatMap(placeFields).map((index) => host.fields[index]);
  const solid = places.some(({ width }) => width === 3);
  const label = frame?.text.label;
  const canvas = make("canvas", { role: "img", "aria-label": `Scene: ${label ?? widgets[0].text.scene ?? ""}` });
  const legend = make("div", { class: "live-legend" });
  const element = make("figure", { "data-label": label }, canvas, legend);
  if (label && label !== frame?.text.panel) element.prepend(make("figcaption", {}, label));
  const swatches = marks.map((mark, n) => addLegend(legend, mark, n));
  /** @type {Painter[]} */
  const painters = marks.map((mark, n) => {
    if (mark.kind === "image") return imagePainter(mark, swatches[n]);
    if (mark.kind === "triangles") return trianglePainter(mark);
    return (pen, readings, { camera }) => drawMark(pen, mark, readings, camera);
  });
  const camera = new Camera();
  if (solid) camera.turn(-Math.PI / 6, Math.PI / 12);
  const pointer = addSceneTools({ canvas, tools: legend, camera, solid }, pointers, host);

  const fit = new Fit();
  /** @param {Readings} readings */
  function aim(readings) {
    const { centre, width, height } = frame?.fields ?? {};
    const side = width === undefined ? 0 : readings.get(width);
    if (centre === undefined || !(side > 0)) fit.follow(marks, readings);
    const { box } = fit;
    camera.centre = centre === undefined ? box.map(({ low, high }) => (low + high) / 2 || 0) : readings.vector(centre);
    const reach = box.map(({ low, high }, axis) => Math.max(0, high - camera.centre[axis], camera.centre[axis] - low));
    if (side > 0) {
      camera.extent = [side, height !== undefined && readings.get(height) > 0 ? readings.get(height) : side];
    } else {
      const halves = solid ? [0, 1].map(() => Math.hypot(...reach)) : reach.slice(0, 2);
      camera.extent = halves.map((half) => 2.4 * (half || Math.max(...halves)) || 1);
    }
  }

  /** @type {View["draw"]} */
  function draw(readings, theme) {
    aim(readings);
    if (frame && "height" in frame.fields) canvas.style.aspectRatio = camera.extent.join(" / ");
    const { pen, width, height } = beginCanvas(canvas, theme);
    camera.size = [width, height];
    camera.drawGrid(pen, theme, host.fields[frame?.fields.width ?? -1] ?? places[0] ?? host.fields[marks[0]?.fields.spacing] ?? { unit: "", scale: 1 });
    const view = { camera, solid };
    marks.forEach((mark, n) => {
      pen.fillStyle = pen.strokeStyle = theme.series[n % 8];
      painters[n](pen, readings, view);
      if ("colour" in mark.fields) swatches[n].style.color = rowColour(readings, mark.fields.colour);
    });
    Object.assign(pen, { strokeStyle: theme.text, lineWidth: 2 });
    pointer?.draw(pen);
  }

  return { group: "scenes", element, draw };
}

/** One pixel for each item, which CSS enlarges. @param {Widget[]} widgets @returns {View} */
function pictureView([{ text: { label }, fields: { colour }, size }]) {
  const [width, height] = size ?? [1, 1];
  const canvas = make("canvas", { role: "img", "aria-label": `Picture: ${label ?? "a lattice's colours"}` });
  Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  const style = `--aspect: ${width / height}`;
  return {
    group: width > 4 * height ? "bands" : "scenes",
    element: make("figure", { class: "live-picture", "data-label": label, style }, canvas),
    draw(readings) {
      for (let row = 0; row < width * height; row++) {
        const at = 4 * ((height - 1 - Math.floor(row / width)) * width + (row % width));
        for (let part = 0; part < 4; part++) image.data[at + part] = 255 * readings.get(colour, row, part);
        if (readings.live.fields[colour].width < 4) image.data[at + 3] = 255;
      }
      canvas.getContext("2d")?.putImageData(image, 0, 0);
    },
  };
}
