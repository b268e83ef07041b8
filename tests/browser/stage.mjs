// Drives a live page's stage, as a reader would.

import assert from "node:assert/strict";

import { open } from "./harness.mjs";

/** Runs the page's clock fifty times too fast. The stage makes up at most a quarter of a second in a frame. */
export function hurry() {
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => request((now) => callback(50 * now));
}

export function hideWebGpu() {
  delete Navigator.prototype.gpu;
}

/** Opens a live page, paused unless `playing`, and waits until it has started or given up. It closes with `test`. */
export async function openStage(test, browser, url, { playing = false, ...options } = {}) {
  const page = await open(browser, url, { reducedMotion: playing ? "no-preference" : "reduce", ...options });
  test.after(async () => {
    await page.close();
    assert.deepEqual(page.problems, []);
  });
  const root = page.locator("[data-live]");
  const widget = (label) => root.locator(`[data-label="${label}"]`);
  const button = (name) => root.getByRole("button", { name, exact: true });
  const state = () => root.evaluate(({ dataset }) => ({ ...dataset, step: Number(dataset.step) }));
  const until = (attributes) => page.locator(`[data-live]${attributes}`).waitFor({ timeout: 120_000 });
  /** Waits for a step, or for whatever keeps the run from getting there. */
  const reach = (step) =>
    page.waitForFunction(
      (step) => {
        const { dataset } = document.querySelector("[data-live]");
        return Number(dataset.step) >= step || dataset.live === "unavailable" || dataset.checks === "failed";
      },
      step,
      { timeout: 120_000 },
    );
  await until(':not([data-live="loading"])');
  return {
    page,
    root,
    widget,
    button,
    state,
    until,
    reach,
    strip: () => root.getByRole("status").textContent(),
    notice: () => root.locator("[role=alert]").textContent(),
    value: async (label) => JSON.parse(`[${await widget(label).getAttribute("data-value")}]`),
    values: () => root.locator("[data-value]").evaluateAll((all) => all.map(({ dataset }) => ({ ...dataset }))),
    /** Takes exactly `count` steps of a paused run. */
    async step(count = 1) {
      const { step } = await state();
      await button("Step").evaluate((button, count) => Array.from({ length: count }, () => button.click()), count);
      await until(`[data-step="${step + count}"]`);
    },
    /** Waits for some frames, to show that something does not happen. */
    async idle(frames = 10) {
      await page.evaluate(async (frames) => {
        while (frames--) await new Promise((resolve) => requestAnimationFrame(resolve));
      }, frames);
    },
  };
}

/** The place at shares of the largest square in the middle of a canvas, which is what a scene's `width` spans. */
export async function placeIn(canvas, across, down) {
  const { width, height } = await canvas.boundingBox();
  const side = Math.min(width, height);
  return { x: width / 2 + (across - 0.5) * side, y: height / 2 + (down - 0.5) * side };
}

/** The red, green, blue and opacity of a picture at shares of its width and height, or of a scene as for `placeIn`. */
export function pixel(canvas, across, down) {
  return canvas.evaluate(
    (canvas, shares) => {
      const size = [canvas.width, canvas.height];
      const spans = canvas.closest(".live-picture") ? size : size.map(() => Math.min(...size));
      const [x, y] = shares.map((share, axis) => size[axis] / 2 + (share - 0.5) * spans[axis]);
      return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
    },
    [across, down],
  );
}

export function assertNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const near = actual.every((value, n) => Math.abs(value - expected[n]) <= tolerance);
  assert.ok(near, `${actual} is not within ${tolerance} of ${expected}`);
}
