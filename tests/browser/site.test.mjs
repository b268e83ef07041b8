// The site as a reader meets it: hosted under a sub-path, from disk, on a phone, in the dark and with no scripts.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { buildLibrary, buildProject, launch, open, seriousFindings, serve } from "./harness.mjs";

const LAW = `// Drag on a small sphere.
// Source: Stokes (1851).
namespace fluid;
float<N> stokes_drag_force(float<Pa*s> viscosity, float<m> radius, float<m/s> speed) { return 6 * pi * viscosity * radius * speed; }
`;

const PAGE = `# Creeping flow

The force is $F = 6 \\pi \\mu r v + 0 \\cdot (a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q)$.[^slow]

$$a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t + u + v + w + x + y + z$$

[^slow]: Only where inertia is negligible.

## Curve: it grows with speed

\`\`\`proof
let speed = linspace(1 mm/s, 9 mm/s, 9);
let force = stokes_drag_force(1 Pa*s, 1 m, speed);
print(speed, force);
expect force == 6 * pi * 1 Pa*s*m * speed within 1%;
plot(line(speed, force, "drag"), x = "speed", y = "force", caption = "A straight line.");
let (x, y) = grid(linspace(0, 1, 8), linspace(0, 1, 8));
plot(heatmap(x, y, x * y));
\`\`\`

## Limit: this one is false

\`\`\`proof
expect stokes_drag_force(1 Pa*s, 1 m, 0 m/s) == 1 N within 1%;
\`\`\`
`;

const GUIDE = `# Guide

See [the curve](fluid/stokes.md#curve-it-grows-with-speed). ![A dot](dot.svg)

> [!WARNING]
> A_name_that_is_far_too_long_for_any_phone_to_show_on_a_single_line_of_text

| Fluid | Viscosity | Temperature | Pressure | Measured by | Remarks |
|---|---|---|---|---|---|
| honey | considerable | comfortable | atmospheric | spoonfuls | sticky |

- [x] read it

\`\`\`rust
fn main() { println!("{}", 1); } // a comment
\`\`\`

## Other scripts

Élasticité, ВЯЗКОСТЬ, 流体の粘性抵抗について, and \`<img src=x>\` as text.
`;

const FILES = {
  "laws/fluid/stokes.trait": LAW,
  "laws/fluid/stokes.md": PAGE,
  "laws/fluid/wake.trait": "namespace fluid;\nfloat wake(float x) { return x; }\n",
  "laws/guide.md": GUIDE,
  "laws/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="9"/>',
};
const PAGES = ["", "guide/", "fluid/", "fluid/stokes/", "fluid/wake/"];
const PHONE = { viewport: { width: 360, height: 740 } };

let browser, folder, server;

before(async () => {
  folder = buildProject(FILES, { args: ["--keep-going"], status: 1 });
  server = await serve(folder, { base: "/team/docs/" });
  browser = await launch();
});

after(async () => {
  server?.close();
  await browser?.close();
});

/** Runs `use` on a page, which must then have had no error and no failed request. */
async function visit(address, options, use) {
  const page = await open(browser, new URL(address, server.url).href, options);
  await use(page);
  assert.deepEqual(page.problems, []);
  await page.close();
}

async function search(page, words) {
  await page.getByRole("combobox").fill(words);
  await page.getByRole("status").filter({ hasText: "result" }).waitFor();
  return page.getByRole("option").locator("strong").allTextContents();
}

const scrollsSideways = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
const style = (page, selector, name) => page.locator(selector).first().evaluate((element, name) => getComputedStyle(element)[name], name);
const brightness = (colour) => colour.match(/\d+/g).reduce((sum, channel) => sum + Number(channel), 0) / 3;

test("under a sub-path, every address on every page leads to a file and its anchor", async () => {
  for (const address of PAGES) {
    await visit(address, {}, async (page) => {
      const broken = await page.evaluate(async () => {
        const addresses = [...document.querySelectorAll("a[href], link, [src]")].map((element) => element.href ?? element.src);
        const results = [...new Set(addresses)].map(async (address) => {
          const response = await fetch(address);
          const there = new DOMParser().parseFromString(await response.text(), "text/html");
          const anchor = decodeURIComponent(new URL(address).hash.slice(1));
          return response.ok && (!anchor || there.getElementById(anchor)) ? [] : [address];
        });
        return (await Promise.all(results)).flat();
      });
      assert.deepEqual(broken, []);
    });
  }
});

test("search finds parts of names and text in any script, and loads its index only when opened", () =>
  visit("guide/", {}, async (page) => {
    assert.equal(await page.evaluate(() => "docsiteSearchIndex" in window), false);
    await page.keyboard.press("/");
    for (const words of ["drag_for", "okes_dr", "FORCE drag", "fluid.stokes_drag_force", "stokes_drag_force(1 Pa*s,"]) {
      assert.equal((await search(page, words))[0], "fluid.stokes_drag_force", words);
    }
    for (const words of ["creeping", "1851"]) assert.equal((await search(page, words))[0], "Creeping flow", words);
    for (const words of ["elasticite", "вязк", "粘性", "<img"]) {
      assert.deepEqual(await search(page, words), ["Guide › Other scripts"], words);
    }
    assert.deepEqual(await page.locator("dialog mark").allTextContents(), ["<img"]);
    assert.deepEqual(await search(page, "honey 1851"), []);
    await page.keyboard.press("Escape");
    assert.equal(await page.getByRole("dialog").count(), 0);
  }));

test("the keyboard alone reaches a result, also in a site opened from disk", async () => {
  for (const home of [server.url, pathToFileURL(path.join(folder, "index.html")).href]) {
    await visit(home, {}, async (page) => {
      await page.keyboard.press("Control+k");
      await page.keyboard.type("speed");
      for (const key of ["ArrowDown", "ArrowUp", "Enter"]) await page.keyboard.press(key);
      await page.waitForURL(/stokes\/(index\.html)?#curve-it-grows-with-speed$/);
      assert.equal(await page.locator("h1").textContent(), "Creeping flow");
    });
  }
});

test("dark mode follows the system until the reader chooses, and plots follow it", () =>
  visit("fluid/stokes/", { colorScheme: "dark" }, async (page) => {
    const colours = () => Promise.all([style(page, "body", "backgroundColor"), style(page, "path.line", "stroke")]);
    const dark = await colours();
    await page.getByRole("button", { name: "Dark mode", pressed: true }).click();
    await page.reload();
    const light = await colours();
    assert.ok(brightness(dark[0]) < 50 && brightness(light[0]) > 200, `${dark} and ${light}`);
    assert.ok(brightness(dark[1]) > brightness(light[1]));

    await page.getByRole("button", { name: "Dark mode", pressed: false }).click();
    assert.deepEqual(await colours(), dark);
    await page.emulateMedia({ media: "print" });
    assert.equal(await style(page, "path.line", "stroke"), light[1]);
    assert.equal(await page.getByRole("navigation", { name: "Library" }).count(), 0);
  }));

test("a copy button copies the code as it was written", () =>
  visit("fluid/stokes/", { permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
    await page.locator(".kernel").getByRole("button", { name: "Copy" }).click();
    await page.getByText("Copied").waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), LAW.trimEnd());
  }));

test("with JavaScript off, a phone shows the results and can open the navigation", () =>
  visit("fluid/stokes/", { ...PHONE, javaScriptEnabled: false }, async (page) => {
    assert.ok(await page.getByRole("img", { name: /force \(N\) against speed/ }).isVisible());
    assert.deepEqual(await page.locator(".expectation .verdict").allInnerTexts(), ["holds", "fails"]);
    assert.equal(await page.getByRole("button").count(), 1, "no button that needs a script is shown");
    await page.getByRole("button", { name: "Pages" }).click();
    await page.getByRole("navigation", { name: "Library" }).getByRole("link", { name: "Guide" }).click();
    await page.waitForURL(`${server.url}guide/`);
  }));

test("from disk with JavaScript off, a page is reached through the list of its folder, as the manual says", () =>
  visit(pathToFileURL(path.join(folder, "index.html")).href, { javaScriptEnabled: false }, async (page) => {
    await page.locator(".cards").getByRole("link", { name: "Creeping flow" }).click();
    await page.waitForURL(/fluid\/stokes\/$/);
    await page.goto(`${page.url()}index.html`);
    assert.deepEqual(await page.locator(".expectation .verdict").allInnerTexts(), ["holds", "fails"]);
    assert.equal(await style(page, ".listing", "borderTopStyle"), "solid");
  }));

test("at 360 px nothing scrolls sideways, and a plot's labels keep their size and stay apart", async () => {
  for (const address of PAGES) {
    await visit(address, PHONE, async (page) => assert.equal(await scrollsSideways(page), false, address));
  }
  await visit("fluid/stokes/", PHONE, async (page) => {
    const labels = await page.locator(".plot").first().locator(".x-ticks text:visible").all();
    const boxes = await Promise.all(labels.map((label) => label.boundingBox()));
    assert.ok(boxes.length >= 3 && boxes.every(({ height }) => height >= 12));
    boxes.slice(1).forEach((box, at) => assert.ok(box.x > boxes[at].x + boxes[at].width));
  });
});

for (const options of [{ colorScheme: "light" }, { colorScheme: "dark", ...PHONE }]) {
  test(`axe-core finds nothing serious in ${options.colorScheme} mode`, async () => {
    for (const address of [...PAGES, "404.html"]) {
      await visit(address, options, async (page) => assert.deepEqual(await seriousFindings(page), [], address));
    }
    await visit("", options, async (page) => {
      await page.getByRole("button", { name: "Search" }).click();
      assert.ok((await search(page, "e")).length > 1);
      assert.deepEqual(await seriousFindings(page), []);
    });
  });
}

test("every law's page in the library is under 150 KB and fits a phone", async () => {
  const library = buildLibrary();
  const pages = fs.readdirSync(library, { recursive: true }).filter((name) => name.endsWith("index.html"));
  const laws = pages.map((name) => path.join(library, name)).filter((file) => fs.readFileSync(file).includes('class="law-page"'));
  assert.ok(laws.length > 0);
  await visit("", PHONE, async (page) => {
    for (const file of laws) {
      assert.ok(fs.statSync(file).size < 150_000, file);
      await page.goto(pathToFileURL(file).href);
      assert.equal(await scrollsSideways(page), false, file);
    }
  });
});
