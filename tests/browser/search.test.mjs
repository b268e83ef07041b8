// Search in a mounted library of a thousand functions.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { buildProject, launch, open, seriousFindings, serve } from "./harness.mjs";

const ACTIONS = ["blend", "clamp", "decode", "encode", "filter", "invert", "mix", "pack", "sample", "warp"];
const THINGS = ["albedo", "colour", "depth", "fog", "light", "normal", "shadow", "sky", "tangent", "water"];
const WAYS = ["cubic", "exact", "fast", "half", "linear", "near", "rough", "smooth", "tiled", "wide"];

/** Each thing has a module for each two actions. */
const FUNCTIONS = THINGS.flatMap((thing) =>
  ACTIONS.flatMap((action, n) => WAYS.map((way) => ({ module: `${thing}/part${n >> 1}`, name: `${action}_${thing}_${way}` }))),
);
const fullName = ({ module, name }) => `fx.${module.replace("/", ".")}.${name}`;

let browser, server;

before(async () => {
  const files = {
    "docsite.json": '{ "shaders": { "fx": "engine" } }',
    "laws/_shared.trait": "namespace demo;\nfloat shared_helper(float x) { return 2 * x + 1234; }\n",
    "laws/outer.trait": "namespace demo;\nfloat outer(float x) { return shared_helper(x); }\n",
  };
  const cases = Array.from({ length: 4000 }, (_, n) => `  if (i == ${n}) { return vec3f(0.25, 0.5, ${n}.0); }\n`);
  files["engine/palette.wgsl"] = `fn palette(i: i32) -> vec3f {\n${cases.join("")}  return vec3f();\n}\nfn short() -> f32 { return 4321.0; }\n`;
  for (const { module, name } of FUNCTIONS) {
    files[`engine/${module}.wgsl`] ??= "";
    files[`engine/${module}.wgsl`] += `/// Scales by two.\nfn ${name}(x: f32) -> f32 {\n  return 2.0 * x;\n}\n\n`;
  }
  server = await serve(buildProject(files), { base: "/docs/" });
  browser = await launch();
});

after(async () => {
  server?.close();
  await browser?.close();
});

async function visit(context, address, options) {
  const page = await open(browser, server.url + address, options);
  context.after(async () => {
    await page.close();
    assert.deepEqual(page.problems, []);
  });
  return page;
}

const isInView = (element) => {
  const { top } = element.getBoundingClientRect();
  return element.checkVisibility() && top >= document.querySelector(".bar").offsetHeight && top < innerHeight - 20;
};

test("part of its name finds any function first, and the result names it", async (context) => {
  const page = await visit(context, "");
  await page.keyboard.press("/");
  await page.getByRole("status").getByText("Type to search").waitFor();
  // Every seventh, which meets each action, thing and way. The first two letters and the last are left out.
  const queries = FUNCTIONS.filter((_, n) => n % 7 === 0).map((found) => [found.name.slice(2, -1), fullName(found)]);
  const missed = await page.evaluate(async (queries) => {
    const input = document.querySelector("dialog input");
    const missed = [];
    for (const [query, wanted] of queries) {
      input.value = query;
      input.dispatchEvent(new Event("input"));
      await new Promise((resolve) => setTimeout(resolve));
      const names = [...document.querySelectorAll("[role=option] strong")].map((name) => name.textContent);
      // `decode` and `encode` end alike.
      if (!names.slice(0, query.startsWith("code") ? 2 : 1).includes(wanted)) missed.push([query, names[0]]);
    }
    return missed;
  }, queries);
  assert.deepEqual(missed, []);
  assert.equal(await page.evaluate(() => window.docsiteSearchIndex.flatMap((page) => page[4]).length), FUNCTIONS.length + 3);
});

for (const query of ["part4.warp_sky_tiled", "fx::sky::part4::warp_sky_tiled", "warp_sky_tiled(", "Warp sky til"]) {
  test(`\`${query}\` leads to its function, in view and marked`, async (context) => {
    const page = await visit(context, "");
    await page.keyboard.press("/");
    await page.keyboard.type(query);
    await page.keyboard.press("Enter");
    await page.waitForURL(/fx\/sky\/part4\/#./);
    const target = page.locator(":target");
    assert.match(await target.innerText(), /warp_sky_tiled/);
    assert.ok(await target.evaluate(isInView));
    assert.notEqual(await target.evaluate((element) => getComputedStyle(element).backgroundColor), "rgba(0, 0, 0, 0)");
  });
}

test("a call of a function in a `_` file leads to its source", async (context) => {
  const page = await visit(context, "outer/");
  await page.locator(".kernel").getByRole("link", { name: "shared_helper" }).click();
  assert.ok(await page.locator(":target").evaluate(isInView));
  assert.ok(await page.getByText("1234").first().isVisible());
});

test("a module of 200 KB has a page under 150 KB, which leads to the rest", async (context) => {
  const page = await visit(context, "fx/palette/#fn.palette");
  assert.ok((await (await fetch(page.url())).text()).length < 150_000);
  assert.ok(await page.getByText("4321.0").first().isVisible());
  const address = await page.locator(":target .listing").getByRole("link").evaluate((link) => link.href);
  assert.match(await (await fetch(address)).text(), /i == 3999/);
});

for (const options of [{ colorScheme: "light" }, { colorScheme: "dark", viewport: { width: 360, height: 740 } }]) {
  test(`in ${options.colorScheme} mode a module's page and its folder fit, and pass axe`, async (context) => {
    for (const address of ["fx/sky/", "fx/sky/part4/"]) {
      const page = await visit(context, address, options);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), address);
      assert.deepEqual(await seriousFindings(page), [], address);
    }
  });
}
