// Every live page in `laws/`, as Chromium compiles and runs it.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";

import { buildLibrary, launch, repository, serve } from "./harness.mjs";
import { assertNear, hideWebGpu, hurry, openStage } from "./stage.mjs";

const pages = fs
  .readdirSync(path.join(repository, "laws"), { recursive: true })
  .filter((name) => name.endsWith(".live.md"))
  .map((name) => name.slice(0, -".live.md".length).replaceAll(path.sep, "/"))
  .sort();

let browser, server;
const show = (t, name, options) => openStage(t, browser, `${server.url}${name}/live/`, options);

before(async () => {
  server = await serve(buildLibrary());
  browser = await launch({ webgpu: true });
});

after(async () => {
  await browser?.close();
  server?.close();
});

/** Lets `frames` read-backs bring new steps, then asserts that the page is still running and green. */
async function assertStaysGreen(stage, frames, when) {
  await stage.root.evaluate(async ({ dataset }, frames) => {
    for (let step = dataset.step; frames && dataset.live === "running"; step = dataset.step) {
      await new Promise((resolve) => requestAnimationFrame(resolve));
      if (dataset.step !== step) frames--;
    }
  }, frames);
  const { live, checks } = await stage.state();
  assert.deepEqual([live, checks], ["running", "holding"], `${when}: ${await stage.notice()} ${await stage.strip()}`);
}

/** Sets the nth control to its first or last value, or for a choice to any: `picks[n]` counts round them. */
function setControls(controls, picks) {
  controls.forEach((control, n) => {
    if (control.type === "range") control.value = picks[n] % 2 ? control.max : control.min;
    else if (control.type === "checkbox") control.checked = picks[n] % 2 === 1;
    else control.selectedIndex = picks[n] % control.length;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

for (const name of pages) {
  test(`${name} stays green, also with its controls at their extremes`, async (t) => {
    const stage = await show(t, name, { playing: true, before: hurry });
    await assertStaysGreen(stage, 20, "as it starts");
    assert.match(await stage.strip(), /checks? holds?\./);

    const controls = stage.root.locator("input, select");
    const numbers = [...Array(await controls.count()).keys()];
    const options = await controls.evaluateAll((all) => Math.max(2, ...all.map((control) => control.length ?? 0)));
    // All low, all high and each further option. Then each bit of a control's number, and its opposite, decides:
    // so every two controls meet at all four pairs of their ends.
    const settings = Array.from({ length: options }, (_, pick) => numbers.map(() => pick));
    for (let bit = 0; 1 << bit < numbers.length; bit++) {
      settings.push(...[0, 1].map((flip) => numbers.map((n) => ((n >> bit) & 1) ^ flip)));
    }
    const pointed = await stage.root.locator("canvas.live-pointed").all();
    for (const [round, picks] of settings.entries()) {
      await controls.evaluateAll(setControls, picks);
      for (const canvas of pointed) {
        const { width, height } = await canvas.boundingBox();
        const [x, y] = [width, height].map((length, axis) => (round & (1 << axis) ? 0.97 : 0.03) * length);
        await canvas.hover({ position: { x, y } });
        await stage.page.mouse.down();
      }
      await assertStaysGreen(stage, 12, `with the controls at ${picks}`);
      await stage.page.mouse.up();
    }
    await stage.button("Reset").click();
    await assertStaysGreen(stage, 12, "after a reset");
  });
}

test("the pendulums agree with the build's run at the same step, and with 2π√(L/g)", async (t) => {
  const name = "integrator/pendulum_constraint";
  assert.ok(pages.includes(name));
  const recorded = await show(t, name, { before: hideWebGpu });
  const stage = await show(t, name);
  await stage.step((await recorded.state()).step);
  for (const length of [0.25, 0.5, 1]) {
    const label = `${length} m, measured`;
    const period = 2 * Math.PI * Math.sqrt(length / 9.80665);
    // The two adapters may round each step differently, which moves a period by far less than the swing's own 0.14%.
    assertNear(await stage.value(label), await recorded.value(label), 5e-4 * period);
    assertNear(await stage.value(label), [period], 5e-3 * period);
  }
});
