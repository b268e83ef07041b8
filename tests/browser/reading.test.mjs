// A site on paper, behind the Back button and at a wrong address, and plots in which a series might be lost.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, test } from "node:test";

import { buildProject, launch, leaveAndReturn, open, serve } from "./harness.mjs";

const numbered = (count, item) => Array.from({ length: count }, (_, n) => item(n + 1));

const LAW = `namespace demo;
float chain(float x)
{
${numbered(90, (n) => `  let link${n} = x + ${n};`).join("\n")}
  // ${"a very long comment ".repeat(12)}end_of_the_comment
  return ${numbered(90, (n) => `link${n}`).join(" + ")};
}
`;

const PAGE = `# Wide and long

$$${numbered(44, (n) => `x_{${n}}`).join(" + ")} + 987654$$

In a line, $${numbered(44, (n) => `y_{${n}}`).join(" + ")} + 456789$ too.

| ${numbered(14, (n) => `Heading number ${n}`).join(" | ")} | Z |
|${"---|".repeat(15)}
| ${numbered(14, () => "incomprehensibilities").join(" | ")} | Ж |

<details><summary>An aside</summary>

Folded prose.

</details>

## Limit: zero

\`\`\`proof
let x = [0.0, 1.0];
expect chain(x) == 90 * x + 4095;
print(${numbered(12, (n) => `a_rather_long_name_${n} = x + ${n}.125`).join(", ")}, Ю = x);
\`\`\`
`;

const PLOTS = `\`\`\`proof
let x = linspace(1, 2, 5);
plot(line(x, x, "one"), line(x, x, "two"), line(x, x, "three"));
plot(line(x, x, "above"), line(x, -x, "below"), log = "y");
\`\`\`
`;

let browser, server;

before(async () => {
  const files = { "laws/chain.trait": LAW, "laws/chain.md": PAGE, "laws/plots.md": PLOTS };
  server = await serve(buildProject(files, { args: ["--adapter", "gpu"] }), { base: "/team/docs/" });
  browser = await launch({ backForwardCache: true });
});

after(async () => {
  server?.close();
  await browser?.close();
});

async function visit(context, address, options) {
  const page = await open(browser, server.url + address, options);
  context.after(() => page.close());
  return page;
}

test("all of a page's text is in its PDF", async (context) => {
  const page = await visit(context, "chain/");
  const squeezed = (text) => text.replace(/\s/g, "");
  const code = (await page.locator("article pre").allTextContents()).flatMap((listing) => listing.split("\n"));
  assert.ok((await page.locator(".folds pre").last().textContent()).split("\n").length > 90, "the WGSL is longer than a sheet");

  // pdftotext leaves out what lies off the sheet, and Chromium what a box clips.
  const input = await page.pdf({ format: "A4", margin: { left: "15mm", right: "15mm", top: "15mm", bottom: "15mm" } });
  const printed = squeezed(execFileSync("pdftotext", ["-raw", "-", "-"], { input, encoding: "utf8" }));
  const ends = ["987654", "456789", "Ж", "Folded prose."];
  assert.deepEqual([...code, ...ends].filter((text) => !printed.includes(squeezed(text))), []);
  assert.equal(printed.match(/Ю/g).length, 2, "once in the cell, and once in its table");
  assert.equal(await page.locator("details[open]").count(), 0, "the folds close again");
});

test("Back shows the theme that was chosen meanwhile, and no open menu", async (context) => {
  const page = await visit(context, "chain/", { viewport: { width: 360, height: 740 }, colorScheme: "light" });
  await page.getByRole("button", { name: "Pages" }).click();
  const until = await leaveAndReturn(page, server.url, () => page.getByRole("button", { name: "Dark mode" }).click());
  await until('document.documentElement.dataset.theme === "dark"');
  await until('document.querySelector("[data-theme-toggle]").ariaPressed === "true"');
  await until('!document.querySelector(":popover-open")');
});

test("a missing page under a sub-path leads back into the site, in the reader's theme", async (context) => {
  const page = await visit(context, "", { colorScheme: "light" });
  await page.getByRole("button", { name: "Dark mode" }).click();
  await page.goto(`${server.url}chain/no/such/page.html`);
  await page.locator(`a[href="${server.url}"]`).waitFor();
  assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor), "rgb(20, 22, 26)");
});

test("each of three lines that coincide shows, and a series that a log axis loses has a note", async (context) => {
  const page = await visit(context, "plots/", { deviceScaleFactor: 2 });
  const [coinciding, logarithmic] = await page.locator(".plot").all();
  const strokes = await coinciding.locator("path.line").evaluateAll((all) => all.map((path) => getComputedStyle(path).stroke));
  const shot = (await coinciding.locator(".area").screenshot()).toString("base64");
  const pixels = await page.evaluate(async ([shot, strokes]) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${shot}`)).blob());
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const words = new Uint32Array(pen.getImageData(0, 0, image.width, image.height).data.buffer);
    const packed = (stroke) => new Uint32Array(Uint8Array.of(...stroke.match(/\d+/g), 255).buffer)[0];
    return strokes.map(packed).map((colour) => words.filter((word) => word === colour).length);
  }, [shot, strokes]);
  assert.equal(new Set(strokes).size, 3);
  assert.ok(Math.min(...pixels) > Math.max(...pixels) / 3 && Math.min(...pixels) > 100, String(pixels));
  assert.match(await logarithmic.locator("figcaption").innerText(), /Nothing of “below” is drawn/);
});
