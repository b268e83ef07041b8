// The stage under a reader's hands: a paused control, keys, a pointer that leaves, a finger, and the Back button.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import { buildProject, launch, leaveAndReturn, repository, seriousFindings, serve } from "./harness.mjs";
import { assertNear, openStage, pixel } from "./stage.mjs";

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

let browser, server;
const show = (t, name, options) => openStage(t, browser, `${server.url}${name}/live/`, options);

before(async () => {
  const folder = path.join(repository, "tests/browser/live-pages");
  const files = fs.readdirSync(folder).map((name) => [`laws/${name}`, fs.readFileSync(path.join(folder, name))]);
  server = await serve(buildProject(Object.fromEntries(files)));
  browser = await launch({ webgpu: true, backForwardCache: true });
});

after(async () => {
  await browser?.close();
  server?.close();
});

const picture = (canvas) => canvas.evaluate((canvas) => canvas.toDataURL());

/** Puts a finger down in the middle of a canvas. Gives functions that move it, in small steps, and lift it. */
async function touch(canvas) {
  await canvas.scrollIntoViewIfNeeded();
  const session = await canvas.page().context().newCDPSession(canvas.page());
  const box = await canvas.boundingBox();
  const at = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const send = (type, touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const landed = send("touchStart", [at]);
  return {
    async move(right, down) {
      const places = [1, 2, 3, 4].map((part) => ({ x: at.x + (right * part) / 4, y: at.y + (down * part) / 4 }));
      // Sent together, lest a busy machine turn a swipe into a hold.
      await Promise.all([landed, ...places.map((place) => send("touchMove", [place]))]);
    },
    lift: () => send("touchEnd", []),
  };
}

test("a control that moves while paused says that it waits, until a step or a reset", async (t) => {
  const stage = await show(t, "late");
  for (const settle of ["Step", "Reset"]) {
    await stage.widget("blink").click();
    await stage.root.locator('.live-strip[data-verdict="none"]').getByText("waits for the next step").waitFor();
    await stage.button(settle).click();
    await stage.root.getByText("Both checks hold").waitFor();
  }
  assert.deepEqual(await seriousFindings(stage.page), []);
});

test("a state that goes NaN turns the strip red, and is named", async (t) => {
  const stage = await show(t, "blown");
  await stage.step(2);
  assert.equal(await stage.strip(), "The check holds.");
  await stage.widget("spoil").click();
  await stage.button("Play").click();
  await stage.until('[data-checks="failed"]');
  assert.match(await stage.strip(), /at step 3: .*tank\.level.*NaN/);
});

test("a lattice whose colour has three components is drawn, opaque", async (t) => {
  const stage = await show(t, "blown");
  assert.deepEqual(await pixel(stage.page.getByRole("img", { name: "Picture" }), 0, 0), [255, 0, 255, 255]);
});

test("a check that no step has assigned yet is not shown as failing", async (t) => {
  const stage = await show(t, "blown");
  assert.equal(await stage.widget("level").textContent(), "level not yet");
  await stage.step();
  assert.equal(await stage.widget("level").textContent(), "level holds");
});

test("a key works with no click and in either case, but not in a field or out of sight", async (t) => {
  const stage = await show(t, "controls");
  const { keyboard } = stage.page;
  const frozen = async () => {
    await stage.idle(3);
    return stage.widget("frozen").locator("input").isChecked();
  };
  await keyboard.press("f");
  assert.equal(await frozen(), true);
  await stage.page.locator("body").dispatchEvent("keydown", { key: "F", modifierCapsLock: true });
  assert.equal(await frozen(), false);

  await keyboard.press("/");
  await keyboard.press("f");
  assert.equal(await stage.page.getByRole("combobox", { name: "Search" }).inputValue(), "f");
  await keyboard.press("Escape");
  await stage.page.addStyleTag({ content: ".live { margin-top: 200vh !important }" });
  await keyboard.press("f");
  assert.equal(await frozen(), false);
});

test("a pointer that leaves the scene is released, and a pointer alone earns Defaults", async (t) => {
  const stage = await show(t, "stray");
  const atDefault = stage.root.locator('[data-label="pointer"][data-value="3,4"]');
  await stage.root.locator("canvas").hover();
  await atDefault.waitFor({ state: "detached" });
  assertNear(await stage.value("pointer"), [4.5, 0], 0.1);
  await stage.button("Defaults").hover();
  await atDefault.waitFor();
});

describe("what one means of pointing holds, another does not let go", () => {
  /** The mouse rests in the middle of the scene, at (10 m, 20 m), and the pointer's button has the focus. */
  async function hoverAndFocus(t, options) {
    const stage = await show(t, "controls", options);
    const canvas = stage.page.getByRole("img", { name: "Scene" });
    await canvas.hover();
    await stage.widget("call").evaluate((button) => button.focus({ preventScroll: true }));
    return { stage, canvas, mouse: stage.page.mouse, keyboard: stage.page.keyboard };
  }

  /** A release waits for a step to have seen the press, so it is the second step that tells. */
  async function assertHeldAt(stage, place) {
    await stage.idle(3);
    await stage.step();
    await stage.step();
    assert.deepEqual(await stage.value("pressed"), [true]);
    assertNear(await stage.value("pointer"), place, 0.03);
  }

  const letGo = async (stage) => {
    await stage.root.locator('[data-label="pressed"][data-value="false"]').waitFor();
    await stage.root.locator('[data-label="pointer"][data-value="0,0"]').waitFor();
  };

  test("the keys', when the mouse leaves", async (t) => {
    const { stage, mouse, keyboard } = await hoverAndFocus(t);
    await keyboard.press("ArrowRight");
    await keyboard.down("Space");
    await mouse.move(0, 0);
    await assertHeldAt(stage, [10.1, 20]);
    await stage.widget("call").blur();
    await letGo(stage);
  });

  test("the mouse's, when its press takes the focus from the button", async (t) => {
    const { stage, mouse, keyboard } = await hoverAndFocus(t);
    await keyboard.press("ArrowRight");
    await mouse.down();
    await assertHeldAt(stage, [10, 20]);
    await mouse.up();
    await mouse.move(0, 0);
    await letGo(stage);
  });

  test("a finger's, when the mouse moves and leaves", async (t) => {
    const { stage, canvas, mouse } = await hoverAndFocus(t, { hasTouch: true });
    const hold = await touch(canvas);
    await stage.root.locator('[data-label="pressed"][data-value="true"]').waitFor();
    await mouse.move(0, 0, { steps: 10 });
    await assertHeldAt(stage, [10, 20]);
    await hold.lift();
    await letGo(stage);
  });
});

test("a fitted scene lets one row fly off, and Reset brings the first view back", async (t) => {
  const stage = await show(t, "stray");
  const canvas = stage.root.locator("canvas");
  /** Where each separate dot crosses the middle of the canvas. */
  const dots = async () => {
    await stage.idle(3);
    return canvas.evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 2 - 3, canvas.width, 1);
      const isDot = (x) => data[4 * x] === 0 && data[4 * x + 1] === 255;
      return [...Array(canvas.width).keys()].filter((x) => isDot(x) && !isDot(x - 1));
    });
  };
  const first = await dots();
  assert.equal(first.length, 10);
  await stage.step();
  await stage.step(20);
  assert.equal((await dots()).length, 9);
  await stage.button("Reset").evaluate((button) => button.click());
  await stage.until('[data-step="0"]');
  assertNear(await dots(), first, 1);
});

test("a finger turns a solid scene that has a pointer, points by holding, and is told how", async (t) => {
  const stage = await show(t, "marks", PHONE);
  const canvas = stage.widget("solid").locator("canvas");
  assert.match(await stage.widget("solid").textContent(), /Swipe sideways to turn, hold to point/);
  const first = await picture(canvas);
  const swipe = await touch(canvas);
  await swipe.move(100, 0);
  await stage.idle(3);
  assert.deepEqual(await stage.value("pointer"), [0, 0, 0]);
  await swipe.lift();
  assert.notEqual(await picture(canvas), first);

  const unpointed = stage.root.locator('[data-label="pointer"][data-value="0,0,0"]');
  const hold = await touch(canvas);
  await unpointed.waitFor({ state: "detached" });
  const top = await stage.page.evaluate(() => scrollY);
  await hold.move(0, -80);
  await stage.page.waitForFunction(() => document.querySelector('[data-value][data-label="pointer"]').dataset.value.split(",")[1] > 2);
  assert.equal(await stage.page.evaluate(() => scrollY), top);
  await hold.lift();
  await unpointed.waitFor();
});

for (const [name, scene] of [["marks", "solid"], ["stray", "fitted"]]) {
  test(`a finger scrolls the page past the ${scene} scene's pointer`, async (t) => {
    const stage = await show(t, name, PHONE);
    const canvas = stage.page.getByRole("img", { name: `Scene: ${scene}` });
    await canvas.scrollIntoViewIfNeeded();
    const top = await stage.page.evaluate(() => scrollY);
    const swipe = await touch(canvas);
    await swipe.move(0, -120);
    await swipe.lift();
    await stage.page.waitForFunction((top) => scrollY > top + 50, top);
  });
}

test("after Back the page runs again, and a check that had failed stays red", async (t) => {
  const stage = await show(t, "late");
  await stage.step(321);
  await stage.button("Play").click();
  const until = await leaveAndReturn(stage.page, server.url);
  const dataset = 'document.querySelector("[data-live]").dataset';
  const step = await until(`${dataset}.live === "running" && ${dataset}.step`);
  await until(`${dataset}.live === "running" && ${dataset}.step !== "${step}" && ${dataset}.checks === "failed"`);
});
