// `docsite serve` as an author sees it: the page follows the files, and errors stand over the last good build.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";

import { build, docsite, launch, makeProject, open, seriousFindings } from "./harness.mjs";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Serves a project of one page until the test ends. Gives the open page, and a function that saves its Markdown. */
async function preview(context, markdown, others = {}) {
  const root = makeProject({ "laws/note.md": markdown, ...others });
  const args = ["serve", "--port", "0", "--adapter", "interpreter", "--timeout", "600"];
  const server = spawn(docsite, args, { cwd: root, stdio: ["ignore", "pipe", "ignore"] });
  context.after(() => server.kill());
  const [greeting] = await once(server.stdout, "data");
  const page = await open(browser, `${/http:\S+/.exec(greeting)[0]}note/`);
  context.after(() => page.close());
  return { root, page, save: (text) => fs.writeFileSync(path.join(root, "laws/note.md"), text) };
}

/** Waits for the page that has this element, and for the rest of it: an element is there before what follows is parsed. */
async function loadedWith(element) {
  await element.waitFor();
  await element.page().waitForLoadState();
}

test("saving a file reloads the page, and the written site has no such script", async (context) => {
  const { root, page, save } = await preview(context, "# First draft");
  for (const title of ["Second draft", "Third draft"]) {
    save(`# ${title}`);
    await loadedWith(page.getByRole("heading", { name: title }));
  }
  assert.deepEqual(page.problems, []);
  assert.match(await page.content(), /reload\.js/);
  assert.doesNotMatch(fs.readFileSync(path.join(build(root), "note/index.html"), "utf8"), /reload\.js/);
});

test("an error is shown as text over the last good page until it is mended", async (context) => {
  const { page, save } = await preview(context, "# Good");
  const errors = page.getByRole("alertdialog");
  save("# Bad\n\n[<b id=bold>gone</b>](gone.md)");
  await loadedWith(errors);
  assert.match(await errors.innerText(), /laws\/note\.md:3:1[^]*<b id=bold>/);
  assert.equal(await page.locator("#bold").count(), 0);
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), "Good");

  await errors.getByRole("button", { name: "Hide" }).click();
  await errors.waitFor({ state: "hidden" });

  // The mark outlasts the errors, on every page, and brings them back.
  const mark = page.getByRole("button", { name: /This page is old/ });
  await mark.waitFor();
  await page.getByRole("link", { name: "Overview" }).click();
  await loadedWith(page.getByRole("heading", { name: "Laws", level: 1 }));
  assert.equal(await errors.count(), 0);
  assert.match(await page.locator("main").evaluate((main) => getComputedStyle(main).filter), /grayscale/);
  assert.deepEqual(await seriousFindings(page), []);
  await mark.click();
  await errors.waitFor();
  assert.deepEqual(await seriousFindings(page), []);

  save("# Mended");
  await loadedWith(page.getByRole("heading", { name: "Mended" }));
  assert.equal(await page.locator("#docsite-errors, #docsite-failed").count(), 0);
});

test("a proof that fails is shown with its own plot", async (context) => {
  const proof = (claim, label) => `## Curve: a\n\n\`\`\`proof\nlet x = linspace(1, 2, 5);\nexpect ${claim};\nplot(line(x, x, "${label}"), line(x, 2 * x, "twice"));\n\`\`\`\n`;
  const { page, save } = await preview(context, proof("x > 0", "before"));
  save(proof("x < 0", "after"));
  await loadedWith(page.getByRole("alertdialog"));
  await page.getByRole("button", { name: "Hide" }).click();
  assert.deepEqual(await page.locator(".legend li").allTextContents(), ["after", "twice"]);
  assert.equal(await page.locator(".claim .badge").textContent(), "fails");
  assert.doesNotMatch(await page.locator("#docsite-failed").textContent(), /old/);
});

test("a slow build has a sign and yields to a newer save, and the page keeps its folds and its place", async (context) => {
  const prose = (title) => `# ${title}\n\n<details><summary>More</summary>\n\n${"Folded.\n\n".repeat(60)}</details>\n\n${"Prose.\n\n".repeat(60)}`;
  const endless = `
\`\`\`program
namespace slow;
struct { float x; } state;
void main() { for (i in 0..1000) { state.x = sin(state.x + 1); } }
\`\`\`

## Limit: it takes hours

\`\`\`proof
let end = run(slow, steps = 2000000000, every = 2000000000);
expect end.state.x < 2;
\`\`\`
`;
  const { page, save } = await preview(context, prose("First"));
  await page.getByText("More").click();
  await page.evaluate(() => scrollTo(0, 3000));
  save(prose("Slow") + endless);
  await page.getByText("Rebuilding…").waitFor();
  save(prose("Quick"));
  await loadedWith(page.getByRole("heading", { name: "Quick" }));
  assert.deepEqual(await page.evaluate(() => [document.querySelector("details").open, scrollY]), [true, 3000]);
  assert.equal(await page.getByText(/Rebuilding|build failed/).count(), 0);
});

test("the link of a missing page stays in the preview, whatever the site's address", async (context) => {
  const { page } = await preview(context, "# Note", { "docsite.json": '{ "base_url": "https://example.org/laws" }' });
  await page.goto(new URL("missing/", page.url()).href);
  assert.equal(await page.getByRole("link").evaluate((link) => link.href), new URL("/", page.url()).href);
});
