// Formulas and animated plots, as Chromium sets them.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { buildProject, launch, open, seriousFindings, serve } from "./harness.mjs";

const PAGE = String.raw`# Heat

\begin{align}
a + b + c &= d \label{eq-long} \\
e &= f + g \label{eq-short}
\end{align}

$$ h = i $$ {#eq-alone}

~~~program
namespace warm;
struct cell { float<m> x; float<K> t; };
lattice<cell, 1> cells(spacing = 1 m, boundary = wall);
void main() { cells.t += cells.x * 1 K/m; }
~~~

~~~proof
let path = run(warm, steps = 46, cells.x = linspace(0 m, 1 m, 8));
plot(heatmap(path.cells.x, 0 m, path.cells.t), x = "place");
~~~
`;

let browser, site;
before(async () => {
  [browser, site] = await Promise.all([launch(), serve(buildProject({ "laws/heat.md": PAGE }))]);
});
after(async () => {
  site.close();
  await browser.close();
});

const shownSteps = (page) => page.locator(".frames image:visible").evaluateAll((images) => images.map((image) => image.dataset.step));

test("equations line up at their signs, and their numbers at the margin", async () => {
  const page = await open(browser, `${site.url}heat/`);
  const edges = (locator) => locator.evaluateAll((all) => all.map((one) => Math.round(one.getBoundingClientRect().right)));
  const [first, second] = await edges(page.locator("mtable mo", { hasText: "=" }));
  assert.equal(first, second);
  const numbers = await edges(page.locator(".number"));
  assert.equal(numbers.length, 3);
  assert.ok(Math.max(...numbers) - Math.min(...numbers) <= 2, String(numbers));
  assert.deepEqual(await seriousFindings(page), []);
});

test("a heat map over steps plays its frames, and prints the last", async () => {
  const page = await open(browser, `${site.url}heat/`);
  assert.equal(await page.locator(".frames image").count(), 24);
  await page.getByRole("slider").fill("20");
  assert.deepEqual(await shownSteps(page), ["40"]);
  assert.equal(await page.locator(".player output").innerText(), "step 40");
  await page.emulateMedia({ media: "print" });
  assert.deepEqual(await shownSteps(page), ["46"]);
  await page.emulateMedia({ media: "screen" });
  await page.getByRole("button", { name: "Play" }).click();
  await page.locator(".player output", { hasText: "step 46" }).waitFor();
  assert.deepEqual(page.problems, []);
});

test("with no script, it shows its last frame and no controls", async () => {
  const page = await open(browser, `${site.url}heat/`, { javaScriptEnabled: false });
  assert.equal(await page.locator(".frames image:visible").getAttribute("data-step"), "46");
  assert.equal(await page.locator(".player :is(button, input)").count(), 0);
});
