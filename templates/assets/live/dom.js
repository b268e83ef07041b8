// Elements, numbers as text, and canvases that follow the theme and the screen's density.
/* exported make, makeButton, setText, showField, readTheme, seriesColour, beginCanvas, strokeLine, addLegend */
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | undefined>} attributes
 * @param {(Node | string)[]} children
 */
function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} text @param {() => void} onclick @param {string} [label] */
function makeButton(text, onclick, label) {
  return Object.assign(make("button", { type: "button", "aria-label": label }, text), { onclick });
}

/** Leaves unchanged text alone, so that it is not announced again. @param {Node} node @param {string} text */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Field} field @param {number[]} components In SI. @param {boolean} [trim] Drops trailing zeros. */
function showField({ scalar, scale, unit }, components, trim) {
  const texts = components.map((value) => {
    if (scalar === "bool") return value ? "holds" : "fails";
    const shown = value / scale;
    if (scalar !== "float" || shown === 0) return String(shown);
    if (Math.abs(shown) < 1e-3) return shown.toExponential(trim ? 2 : 3);
    return trim ? String(Number(shown.toPrecision(4))) : shown.toPrecision(5);
  });
  const text = texts.length > 1 ? `(${texts.join(", ")})` : texts[0];
  return `${text.replace(/(?<!e)-/g, "−")} ${unit}`.trim();
}

/** The CSS variable for the nth line or mark. @param {number} n */
function seriesColour(n) {
  return `var(--series-${(n % 8) + 1})`;
}

/** @param {HTMLElement} stage @returns {Theme} */
function readTheme(stage) {
  const probe = stage.appendChild(make("span", { hidden: "" }));
  /** @param {string} colour */
  const resolve = (colour) => {
    probe.style.color = colour;
    return getComputedStyle(probe).color;
  };
  const [text, muted, border] = ["text", "muted", "border"].map((name) => resolve(`var(--${name})`));
  const series = Array.from({ length: 8 }, (_, n) => resolve(seriesColour(n)));
  probe.remove();
  return { text, muted, border, series, font: `12px ${getComputedStyle(stage).fontFamily}` };
}

/** Clears a canvas, to be drawn in CSS pixels. @param {HTMLCanvasElement} canvas @param {Theme} theme */
function beginCanvas(canvas, theme) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width + 1, height + 1);
  Object.assign(pen, { font: theme.font, textBaseline: "middle", lineJoin: "round", lineWidth: 1 });
  return { pen, width, height };
}

/** @param {Pen} pen @param {number[][]} points */
function strokeLine(pen, ...points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

/** Gives the swatch of the nth line or mark. @param {Element} legend @param {Widget} widget @param {number} n */
function addLegend(legend, { kind, text: { label = "" } }, n) {
  const swatch = make("i", { class: `live-swatch live-${kind}`, style: `color: ${seriesColour(n)}` });
  legend.append(make("span", { "data-label": label, hidden: label ? undefined : "" }, swatch, label));
  return swatch;
}
