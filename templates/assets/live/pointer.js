// What a reader can do to a scene, by any means: point into it, and turn the view.
/* global make, makeButton */
/* exported addSceneTools */
"use strict";

/** Each arrow key's direction on the canvas. @type {Record<string, number[] | undefined>} */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const RADIANS_PER_PIXEL = 0.01;

/** Sets the fields of a scene's `pointer` widgets. A `means` is an event's `pointerType`, or "keyboard". */
class Pointer {
  /** @param {Widget[]} widgets @param {Camera} camera @param {Host} host */
  constructor(widgets, camera, host) {
    this.widgets = widgets;
    this.camera = camera;
    this.host = host;
    this.buttons = widgets.map((widget) => this.keyboardButton(widget));
  }

  get pixel() {
    const { position } = this.widgets[0].fields;
    return this.camera.project([0, 1, 2].map((axis) => this.host.run?.setting(position, axis) ?? 0));
  }

  /** @param {number[]} pixel @param {string} means */
  point(pixel, means) {
    for (const { fields } of this.widgets) this.host.run?.set(fields.position, this.camera.unproject(pixel), means);
    this.host.wake();
  }

  /** @param {boolean} down @param {string} means */
  press(down, means) {
    for (const { fields } of this.widgets.filter(({ fields }) => "pressed" in fields)) {
      if (down) this.host.run?.set(fields.pressed, [1], means);
      else this.host.run?.release(fields.pressed, means, [0]);
    }
    this.host.wake();
  }

  /** Gives the program its own defaults back. @param {string} means */
  leave(means) {
    this.press(false, means);
    for (const { fields } of this.widgets) this.host.run?.release(fields.position, means);
  }

  /** @param {Widget} widget */
  keyboardButton({ text: { label }, fields }) {
    const hint = `arrow keys move${"pressed" in fields ? ", Space presses" : ""}`;
    const button = make("button", { type: "button", "data-label": label ?? "" }, `✛ ${label ?? "pointer"}`);
    button.append(make("span", { class: "live-hint" }, `: ${hint}`));
    button.onkeydown = (event) => {
      const arrow = ARROW_KEYS[event.key];
      if (arrow) this.nudge(arrow);
      else if (event.key === " ") this.press(true, "keyboard");
      else return;
      event.preventDefault();
    };
    button.onkeyup = (event) => event.key === " " && this.press(false, "keyboard");
    button.onfocus = this.host.wake;
    button.onblur = () => this.leave("keyboard");
    return button;
  }

  /** @param {number[]} direction */
  nudge(direction) {
    const { size } = this.camera;
    const stride = Math.min(...size) / 40;
    const moved = direction.map((way, axis) => Math.max(0, Math.min(size[axis], this.pixel[axis] + way * stride)));
    this.point(moved, "keyboard");
  }

  /** Shows where the keyboard is pointing. @param {Pen} pen */
  draw(pen) {
    for (const button of this.buttons) button.disabled = !this.host.run;
    const [x, y] = this.pixel;
    if (this.buttons.some((button) => button.matches(":focus"))) pen.strokeRect(x - 6, y - 6, 12, 12);
  }
}

/** How long a finger rests before it points, in milliseconds, and how far it may slip meanwhile, in CSS pixels. */
const HOLD_TIME = 250;
const SLIP = 8;

/**
 * A mouse points wherever it is, and turns by dragging, with Shift if there is a pointer too. A finger points by a tap
 * or a hold. Its swipe up or down is left to the browser, and one sideways turns, or points where nothing turns.
 * @param {HTMLCanvasElement} canvas @param {Pointer | null} pointer @param {((by: number[]) => void) | null} turn
 * @param {Host} host
 */
function listenForGestures(canvas, pointer, turn, host) {
  /** What the button or finger that is down does. @type {"undecided" | "point" | "turn" | null} */
  let gesture = null;
  /** What began the gesture. */
  let means = "";
  let last = [0, 0];
  let holdTimer = 0;

  function beginPointing() {
    gesture = "point";
    pointer?.point(last, means);
    pointer?.press(true, means);
  }

  /** A second finger has no say, nor has the mouse while a finger is down. @param {PointerEvent} event */
  const hasSay = (event) => event.isPrimary && (!gesture || event.pointerType === means);

  canvas.addEventListener("pointerdown", (event) => {
    if (!hasSay(event) || event.button !== 0) return;
    means = event.pointerType;
    canvas.setPointerCapture(event.pointerId);
    last = [event.offsetX, event.offsetY];
    if (!pointer || !host.run || (turn && event.shiftKey)) gesture = "turn";
    else if (means !== "touch") beginPointing();
    else {
      gesture = "undecided";
      clearTimeout(holdTimer);
      holdTimer = setTimeout(() => gesture === "undecided" && beginPointing(), HOLD_TIME);
    }
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!hasSay(event)) return;
    const pixel = [event.offsetX, event.offsetY];
    const by = pixel.map((value, axis) => value - last[axis]);
    if (gesture === "undecided") {
      if (Math.hypot(...by) < SLIP) return;
      if (turn || Math.abs(by[1]) > Math.abs(by[0])) gesture = "turn";
      else beginPointing();
    }
    last = pixel;
    if (gesture === "turn") turn?.(by);
    else if (!(turn && event.shiftKey)) pointer?.point(pixel, event.pointerType);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!hasSay(event)) return;
    if (gesture === "undecided") beginPointing();
    gesture = null;
    pointer?.press(false, event.pointerType);
  });
  // A finger leaves when it lifts, and when the browser takes it to scroll.
  canvas.addEventListener("pointerleave", (event) => {
    if (hasSay(event)) gesture = null;
    if (event.isPrimary) pointer?.leave(event.pointerType);
  });
  // While a finger points, the page neither scrolls nor offers a menu.
  for (const type of ["touchmove", "contextmenu"]) {
    canvas.addEventListener(type, (event) => gesture === "point" && event.preventDefault(), { passive: false });
  }
}

/** How to turn and point, for the reader's kind of device. @param {{ solid: boolean, pointed: boolean }} scene */
function gestureHint({ solid, pointed }) {
  if (!matchMedia("(pointer: coarse)").matches) return solid ? `${pointed ? "Shift-drag" : "Drag"} to turn` : "";
  if (!solid) return pointed ? "Touch and hold to point" : "";
  return `Swipe sideways to turn${pointed ? ", hold to point" : ""}`;
}

/**
 * Makes a scene answer to the mouse and to touch, and puts in `tools` the buttons that do the same from the keyboard.
 * @param {{ canvas: HTMLCanvasElement, tools: HTMLElement, camera: Camera, solid: boolean }} scene
 * @param {Widget[]} pointers @param {Host} host
 */
function addSceneTools({ canvas, tools, camera, solid }, pointers, host) {
  const pointer = pointers.length ? new Pointer(pointers, camera, host) : null;
  /** @param {number[]} by */
  function turn([right, down], radians = RADIANS_PER_PIXEL) {
    camera.turn(right * radians, down * radians);
    host.wake();
  }
  const turnButtons = Object.entries(solid ? ARROW_KEYS : {}).map(([key, by = []], n) =>
    makeButton("←→↑↓"[n], () => turn(by, Math.PI / 12), `Turn the view ${key.replace("Arrow", "")}`),
  );
  const hint = gestureHint({ solid, pointed: pointer !== null });
  tools.append(...(pointer?.buttons ?? []));
  if (hint) tools.append(make("span", { class: "live-turn" }, hint, make("span", {}, ...turnButtons)));
  if (solid) canvas.dataset.turns = "true";
  canvas.classList.toggle("live-pointed", pointer !== null);
  if (pointer || solid) listenForGestures(canvas, pointer, solid ? turn : null, host);
  return pointer;
}
