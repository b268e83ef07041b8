// The stage, on the small programs in `live-pages` and the manual's example.

import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";

import { buildProject, launch, repository, serve } from "./harness.mjs";
import { assertNear, hideWebGpu, hurry, openStage, pixel, placeIn } from "./stage.mjs";

let browser, site, server;
const show = (t, name, options) => openStage(t, browser, `${server.url}${name}/live/`, options);

before(async () => {
  const folder = path.join(repository, "tests/browser/live-pages");
  const files = fs.readdirSync(folder).map((name) => [`laws/${name}`, fs.readFileSync(path.join(folder, name))]);
  const [, example] = fs.readFileSync(path.join(repository, "docs/live.md"), "utf8").match(/^````markdown\n(.*?)^````/ms);
  site = buildProject({ ...Object.fromEntries(files), "laws/spring.live.md": example });
  server = await serve(site, { base: "/under/here/" });
  browser = await launch({ webgpu: true });
});

after(async () => {
  await browser?.close();
  server?.close();
});

describe("running", () => {
  test("the manual's example runs from disk", async (t) => {
    const url = pathToFileURL(path.join(site, "spring/live/index.html")).href;
    const stage = await openStage(t, browser, url, { playing: true, before: hurry });
    await stage.reach(1000);
    const { live, checks } = await stage.state();
    assert.deepEqual([live, checks], ["running", "holding"]);
  });

  test("it starts paused under reduced motion, steps, plays, pauses and resets", async (t) => {
    const stage = await show(t, "controls");
    await stage.idle();
    assert.deepEqual(await stage.state(), { live: "paused", checks: "holding", step: 0 });
    await stage.step();
    assertNear(await stage.value("at"), [0.2, 0], 1e-6);
    await stage.button("Play").click();
    await stage.reach(10);
    await stage.button("Pause").click();
    await stage.until('[data-live="paused"]');
    const { step } = await stage.state();
    await stage.idle();
    assertNear(await stage.value("at"), [0.2 * step, 0], 0.01);
    await stage.button("Reset").click();
    await stage.until('[data-step="0"]');
    assert.deepEqual(await stage.value("at"), [0, 0]);
  });

  test("it stops while hidden", async (t) => {
    const stage = await show(t, "controls", { playing: true });
    const hide = (value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    };
    await stage.page.evaluate(hide, true);
    await stage.until('[data-live="paused"]');
    const { step } = await stage.state();
    await stage.idle();
    assert.equal((await stage.state()).step, step);
    await stage.page.evaluate(hide, false);
    await stage.reach(step + 1);
  });

  test("a program of many dispatches agrees with the build's run and the closed form", async (t) => {
    const stage = await show(t, "crowd");
    await stage.step(40);
    assert.deepEqual(await stage.value("moment"), [3 * 40]);
    const recorded = await show(t, "crowd", { before: hideWebGpu });
    assert.deepEqual(await recorded.values(), await stage.values());
  });

  test("a slow GPU is never given a second submission, and the run slows", async (t) => {
    const slowReadBack = () => {
      const { submit } = GPUQueue.prototype;
      const { mapAsync } = GPUBuffer.prototype;
      Object.assign(window, { waiting: 0, mostWaiting: 0, submissions: 0 });
      GPUQueue.prototype.submit = function (commands) {
        window.submissions++;
        window.mostWaiting = Math.max(window.mostWaiting, ++window.waiting);
        submit.call(this, commands);
      };
      GPUBuffer.prototype.mapAsync = async function (...range) {
        await new Promise((resolve) => setTimeout(resolve, 100));
        await mapAsync.apply(this, range);
        window.waiting--;
      };
    };
    const stage = await show(t, "controls", { playing: true, before: `(${slowReadBack})(); (${hurry})()` });
    await stage.reach(80);
    const { step } = await stage.state();
    const [mostWaiting, submissions] = await stage.page.evaluate(() => [window.mostWaiting, window.submissions]);
    assert.equal(mostWaiting, 1);
    // Hundreds of steps fall due during each, but only a quarter of a second's are ever owed.
    assert.ok(step <= 16 * submissions, `${step} steps in ${submissions} submissions`);
  });
});

describe("checks", () => {
  test("one false step turns the strip red until reset, and prevents the restart", async (t) => {
    const stage = await show(t, "late", { before: hurry });
    assert.match(await stage.strip(), /Both checks hold/);
    const colour = () => stage.root.getByRole("status").evaluate((strip) => getComputedStyle(strip).borderLeftColor);
    const [red, green] = (await colour()).match(/[\d.]+/g).map(Number);
    assert.ok(green > red);
    await stage.button("Play").click();
    await stage.page.waitForFunction(() => document.querySelector("[data-live]").dataset.step > 600);
    assert.equal((await stage.state()).checks, "failed");
    assert.deepEqual(await stage.value("steady"), [true]);
    assert.equal(await stage.strip(), "The check “steady” failed at step 321.");
    const [redAfter, greenAfter] = (await colour()).match(/[\d.]+/g).map(Number);
    assert.ok(redAfter > greenAfter);
    await stage.button("Pause").click();
    await stage.button("Reset").click();
    await stage.until('[data-step="0"][data-checks="holding"]');
  });

  test("a run whose checks hold restarts, and keeps the controls", async (t) => {
    const stage = await show(t, "late");
    await stage.widget("blink").click();
    await stage.step(500);
    await stage.button("Step").evaluate((button) => Array.from({ length: 400 }, () => button.click()));
    await stage.until('[data-step="400"]');
    assert.deepEqual(await stage.value("step"), [400]);
    assert.equal((await stage.state()).checks, "holding");
  });

  test("a fault stops the run and says where", async (t) => {
    const stage = await show(t, "late");
    await stage.widget("overrun").click();
    await stage.button("Play").click();
    await stage.until('[data-live="paused"][data-checks="failed"]');
    assert.match(await stage.strip(), /index is out of range/);
    await stage.button("Defaults").click();
    await stage.until('[data-live="running"][data-checks="holding"]');
  });
});

describe("controls", () => {
  test("a slider, a choice and a toggle each change the simulation", async (t) => {
    const stage = await show(t, "controls");
    await stage.page.getByRole("slider", { name: "stride" }).fill("35");
    await stage.page.getByRole("slider", { name: "repeats" }).fill("-2");
    await stage.step();
    assertNear(await stage.value("at"), [-0.7, 0], 1e-6);
    assert.match(await stage.widget("stride").textContent(), /35 cm/);
    await stage.page.getByRole("combobox", { name: "heading" }).selectOption("north");
    await stage.step();
    assertNear(await stage.value("at"), [-0.7, -0.7], 1e-6);
    await stage.page.getByRole("checkbox", { name: "frozen" }).check();
    await stage.step();
    assertNear(await stage.value("at"), [-0.7, -0.7], 1e-6);
  });

  test("keys stop at a slider's ends, and a focused control keeps its own", async (t) => {
    const stage = await show(t, "controls");
    const type = async (...keys) => {
      for (const key of keys) await stage.page.keyboard.press(key);
    };
    await stage.root.focus();
    await type("PageDown", "PageDown", "PageDown", "PageUp", "ArrowUp", "h", "h", "h", "h");
    await stage.step();
    assertNear(await stage.value("at"), [0, 2 * 0.15], 1e-6);
    // The arrows belong to the slider that has the focus.
    await stage.page.getByRole("slider", { name: "stride" }).focus();
    await type("ArrowUp");
    await stage.step();
    assertNear(await stage.value("at"), [0, 2 * 0.15 + 2 * 0.2], 1e-6);
    await type("f");
    await stage.step();
    assertNear(await stage.value("at"), [0, 0.7], 1e-6);
  });

  test("a control redraws a paused page, survives Reset and yields to Defaults", async (t) => {
    const stage = await show(t, "controls");
    const shows = (label, value) => stage.root.locator(`[data-label="${label}"][data-value^="${value}"]`).waitFor();
    await stage.page.getByRole("slider", { name: "stride" }).fill("50");
    await shows("two strides", 1);
    assert.equal((await stage.state()).step, 0);
    await stage.button("Reset").click();
    await shows("first stride", 0.5);
    await stage.button("Defaults").click();
    await shows("first stride", 0.2);
    assert.equal(await stage.page.getByRole("slider", { name: "stride" }).inputValue(), "20");
  });

  for (const gesture of ["click", "tap"]) {
    test(`the shortest ${gesture} on a scene reaches the program, in the scene's units`, async (t) => {
      const stage = await show(t, "controls", { hasTouch: true });
      await stage.widget("frozen").click();
      await stage.button("Play").click();
      const canvas = stage.page.getByRole("img", { name: "Scene" });
      await canvas[gesture]({ position: await placeIn(canvas, 0.75, 0.125) });
      await stage.root.locator('[data-label="presses"]:not([data-value="0"])').waitFor();
      await stage.root.locator('[data-label="pressed"][data-value="false"]').waitFor();
      assertNear(await stage.value("at"), [11, 21.5], 0.03);
    });
  }

  test("the keyboard moves and presses the pointer", async (t) => {
    const stage = await show(t, "controls");
    const canvas = stage.page.getByRole("img", { name: "Scene" });
    await canvas.hover();
    await stage.step();
    // A scroll would take the scene from under the mouse, and with it the place that the keys start from.
    await stage.widget("call").evaluate((button) => button.focus({ preventScroll: true }));
    for (const key of ["ArrowRight", "ArrowRight", "ArrowUp"]) await stage.page.keyboard.press(key);
    await stage.page.keyboard.down("Space");
    await stage.step();
    assertNear(await stage.value("at"), [10.2, 20.1], 0.03);
  });
});

describe("drawing", () => {
  for (const [name, before] of [["live", undefined], ["recorded", hideWebGpu]]) {
    test(`each mark of a ${name} run is where its fields say`, async (t) => {
      const stage = await show(t, "marks", { before, deviceScaleFactor: 2 });
      await stage.idle(3);
      const flat = stage.widget("flat").locator("canvas");
      const at = (x, y) => pixel(flat, 0.5 + x / 10, 0.5 - y / 10);
      assert.ok(await flat.evaluate((canvas) => canvas.width === 2 * canvas.clientWidth));
      assert.deepEqual(await at(-3.3, 3.5), [255, 0, 0, 255]);
      assert.deepEqual(await at(3, 3.5), [255, 255, 0, 255]);
      assert.deepEqual(await at(0.5, 1.6), [0, 255, 0, 255]);
      assert.deepEqual(await at(3, -0.5), [0, 0, 255, 255]);
      assert.deepEqual(await at(3.3, -3.6), [255, 0, 255, 255]);
      assert.equal((await at(3.3, -2.3))[3], 0, "a dart narrows to its tip");
      assert.deepEqual([(await at(1.5, -2.5))[3], (await at(0.5, -2.5))[3]], [255, 0], "a circle is hollow");
      const fitted = stage.page.getByRole("img", { name: "fitted" });
      const { width, height } = await fitted.boundingBox();
      for (const side of [-0.31, 0.31]) {
        assert.deepEqual(await pixel(fitted, 0.5 + (side * width) / height, 0.5), [0, 255, 255, 255], "it fits the width");
      }
      const picture = stage.page.getByRole("img", { name: "Picture" });
      assert.deepEqual([await pixel(picture, 0, 0), await pixel(picture, 0.5, 0.5)], [[0, 255, 0, 255], [255, 0, 0, 255]]);
    });

    test(`a ${name} image lies at its lattice's place, and the nearest triangle is seen`, async (t) => {
      const stage = await show(t, "mesh", { before });
      await stage.idle(3);
      const plate = stage.widget("plate").locator("canvas");
      const { width, height } = await plate.boundingBox();
      assertNear([width / height], [4], 0.05);
      assert.ok(width > 0.9 * (await stage.root.boundingBox()).width);
      const at = (x, y) => pixel(plate, 0.5 + (x - 1.5) / 2, 0.5 - (y - 0.5) / 2);
      assert.deepEqual([await at(-0.4, 0.3), await at(3.4, 0.7)], [[38, 24, 84, 255], [250, 236, 112, 255]]);
      assert.equal((await at(3.7, 0.3))[3], 0);
      assert.match(await stage.widget("warmth").innerText(), /0 K\s*7 K/);

      for (const way of ["Up", "Right", "Right"]) await stage.button(`Turn the view ${way}`).click();
      await stage.idle(3);
      const sails = stage.widget("sails").locator("canvas");
      const [left, right] = [await pixel(sails, 0.35, 0.7), await pixel(sails, 0.65, 0.7)];
      assert.ok(left[0] > 80 && left[0] < 255 && left[1] === 0, `${left}`);
      assert.ok(right[1] > 80 && right[1] < 255 && right[0] === 0, `${right}`);
      if (before) return;
      await plate.hover({ position: await placeIn(plate, 1.25, 0.25) });
      await stage.step();
      assertNear(await stage.value("pointed"), [3, 1], 0.03);
    });

    test(`a ${name} chart shows a spike of one step`, async (t) => {
      const spy = () => {
        const { fillText } = CanvasRenderingContext2D.prototype;
        window.labels = new Set();
        CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
          window.labels.add(text);
          fillText.call(this, text, ...place);
        };
      };
      const stage = await show(t, "late", { before: `(${spy})(); (${before ?? "() => {}"})()` });
      if (!before) await stage.step(100);
      const chart = stage.page.getByRole("img", { name: "spike" });
      const { peak, left, right } = await chart.evaluate((canvas) => {
        const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const coloured = [];
        for (let at = 0; at < data.length; at += 4) {
          if (data[at + 3] > 100 && data[at + 2] - data[at] > 80) coloured.push((at / 4) % width);
        }
        return { peak: coloured[0], left: Math.min(...coloured), right: Math.max(...coloured) };
      });
      // The chart holds steps 11 to 100.
      assertNear([11 + (89 * (peak - left)) / (right - left)], [37], 0.5);
      assert.ok(await stage.page.evaluate(() => ["6", "step"].every((label) => window.labels.has(label))));
    });
  }

  test("a solid scene turns, and its pointer stays in the plane that faces the reader", async (t) => {
    const stage = await show(t, "marks");
    const solid = stage.widget("solid").locator("canvas");
    const turn = async (way, times) => {
      for (let n = 0; n < times; n++) await stage.button(`Turn the view ${way}`).click();
      await stage.idle(3);
    };
    // The view starts 30° round and 15° down, and a button turns it by 15°. This looks along the x axis.
    await turn("Up", 1);
    await turn("Left", 4);
    const [red, green] = await pixel(solid, 0.2, 0.52);
    assert.ok(red > 100 && green === 0);
    const place = await placeIn(solid, 0.7, 0.4);
    await solid.hover({ position: place });
    await stage.step();
    const pointed = await stage.value("pointer");
    assertNear(pointed, [0, 1, -1], 0.06);
    await stage.page.keyboard.down("Shift");
    await stage.page.mouse.down();
    await solid.hover({ position: { x: place.x + 100, y: place.y } });
    await stage.step();
    assert.equal((await pixel(solid, 0.2, 0.54))[3], 0);
    assert.deepEqual(await stage.value("pointer"), pointed);
  });

  test("a paused page is redrawn when the theme changes", async (t) => {
    const stage = await show(t, "marks");
    const circle = async () => {
      await stage.idle(3);
      return pixel(stage.widget("flat").locator("canvas"), 0.65, 0.75);
    };
    const light = await circle();
    await stage.page.emulateMedia({ colorScheme: "dark" });
    assert.notDeepEqual(await circle(), light);
    await stage.page.evaluate(() => (document.documentElement.dataset.theme = "light"));
    assert.deepEqual(await circle(), light);
  });

  for (const colorScheme of ["light", "dark"]) {
    test(`in ${colorScheme} at 360 px it fits, keeps labels as text, and passes axe`, async (t) => {
      const stage = await show(t, "controls", { colorScheme, viewport: { width: 360, height: 740 } });
      assert.ok(await stage.page.evaluate(() => document.documentElement.scrollWidth <= 360));
      assert.equal(await stage.widget("<b>x</b></script>").textContent(), "<b>x</b></script>");
      await stage.page.addScriptTag({ path: createRequire(import.meta.url).resolve("axe-core") });
      const { violations } = await stage.page.evaluate(() => window.axe.run("[data-live]"));
      assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
    });
  }
});

describe("falling back", () => {
  async function assertRecorded(stage, reason) {
    await stage.until('[data-live="unavailable"]');
    assert.match(await stage.notice(), reason);
    assert.ok(await stage.root.getByRole("alert").isVisible());
    assert.deepEqual(await stage.state(), { live: "unavailable", checks: "holding", step: 100 });
    assert.deepEqual(await stage.value("step"), [100]);
    assert.ok(await stage.widget("blink").locator("input").isDisabled());
  }

  function keepDevice() {
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function () {
      return (window.device = await requestDevice.call(this));
    };
  }

  /** An adapter that cuts a loop short in any submission of more than `most` steps. */
  const cutLoops = (most) => {
    const { getMappedRange } = GPUBuffer.prototype;
    window.cuts = 0;
    GPUBuffer.prototype.getMappedRange = function (...range) {
      const words = new Uint32Array(getMappedRange.apply(this, range).slice(0));
      if (words[0] > most) words.fill(++window.cuts);
      return words.buffer;
    };
  };

  test("with no WebGPU", async (t) => {
    await assertRecorded(await show(t, "late", { before: hideWebGpu }), /no WebGPU/);
  });

  test("with no adapter", async (t) => {
    const plain = await launch();
    try {
      await assertRecorded(await openStage(t, plain, `${server.url}late/live/`), /no GPU adapter/);
    } finally {
      await plain.close();
    }
  });

  test("when the shader is rejected", async (t) => {
    const before = () => {
      const { createShaderModule } = GPUDevice.prototype;
      GPUDevice.prototype.createShaderModule = function ({ code }) {
        return createShaderModule.call(this, { code: `${code}\nconst wrong: u32 = -1;` });
      };
    };
    await assertRecorded(await show(t, "late", { before }), /rejected the program's shader/);
  });

  test("when the device is lost", async (t) => {
    const stage = await show(t, "late", { before: keepDevice });
    await stage.widget("blink").click();
    await stage.button("Play").click();
    await stage.reach(10);
    await stage.page.evaluate(() => window.device.destroy());
    await assertRecorded(stage, /device was lost/);
  });

  test("when the GPU drops a submission", async (t) => {
    const stage = await show(t, "late");
    await stage.page.evaluate(() => (GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}));
    await stage.button("Step").click();
    await assertRecorded(stage, /dropped/);
  });

  test("when the GPU reports an error, even where assigning a handler does nothing", async (t) => {
    const stage = await show(t, "late", { before: `(${keepDevice})(); delete GPUDevice.prototype.onuncapturederror` });
    await stage.page.evaluate(() => {
      window.device.createBuffer({ size: 4, usage: 0 });
      window.device.queue.submit([]);
    });
    await assertRecorded(stage, /reported an error/);
  });

  test("and a check that had failed stays red", async (t) => {
    const stage = await show(t, "late", { before: keepDevice });
    await stage.step(321);
    await stage.page.evaluate(() => window.device.destroy());
    await stage.until('[data-live="unavailable"][data-checks="failed"]');
    assert.equal(await stage.strip(), "The check “steady” failed at step 321.");
  });

  test("when a single step's loop is cut", async (t) => {
    const stage = await show(t, "late", { playing: true, before: `(${cutLoops})(0)` });
    await assertRecorded(stage, /ends the program's loops early/);
  });

  test("but not when shorter submissions get through, from where the run stood", async (t) => {
    const stage = await show(t, "controls", { before: `(${cutLoops})(2)` });
    // A run that started again would take every step at the later stride.
    await stage.step();
    await stage.page.getByRole("slider", { name: "stride" }).fill("50");
    await stage.step(40);
    assertNear(await stage.value("at"), [0.2 + 40 * 0.5, 0], 1e-4);
    assert.ok((await stage.page.evaluate(() => window.cuts)) > 0);
  });
});

test("the script is under 60 KB, and only live pages load it", () => {
  const folder = path.join(site, "assets/live");
  const scripts = fs.readdirSync(folder).filter((name) => name.endsWith(".js"));
  const bytes = scripts.reduce((sum, name) => sum + fs.statSync(path.join(folder, name)).size, 0);
  assert.ok(bytes > 0 && bytes < 60_000, `${bytes} bytes`);
  assert.doesNotMatch(fs.readFileSync(path.join(site, "index.html"), "utf8"), /assets\/live/);
});
