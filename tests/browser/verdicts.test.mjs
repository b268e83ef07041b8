// A site written with `--keep-going`: whatever is wrong shows on its page, its card, its folders and the total.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { buildProject, launch, open, seriousFindings, serve } from "./harness.mjs";

const proof = (kind, claim) => `## ${kind}: it is so\n\n\`\`\`proof\nexpect ${claim};\n\`\`\`\n\n`;

/** A law that doubles, with the curve and the limit that the project requires. */
function law(path, { more = "", body = "2 * x", page = (proofs) => proofs.join("") } = {}) {
  const name = path.split("/").at(-1);
  return {
    [`laws/${path}.trait`]: `namespace demo;\nfloat ${name}(float x) { return ${body}; }\n${more}`,
    [`laws/${path}.md`]: page([proof("Curve", `${name}(1.0) == 2`), proof("Limit", `${name}(0.0) == 0`)]),
  };
}

const REQUIRE = { "docsite.json": '{ "require": ["curve", "limit"] }' };
/** Each has a folder `a` with a folder `b` in it. In all but the last, every proof that runs holds. */
const PROJECTS = {
  "a unit error": law("a/b/twice", { more: "float<m> wrong(float<s> t) { return t; }\n" }),
  "a syntax error": law("a/b/twice", { more: "float wrong(float t) { return t +; }\n" }),
  "a missing required proof": law("a/b/twice", { page: ([curve]) => curve }),
  "a hidden cell": law("a/b/twice", { page: (proofs) => `${proofs.join("")}<!--\n\n${proof("Curve", "false")}` }),
  "a broken link": law("a/b/twice", { page: (proofs) => `[gone](gone.md)\n\n${proofs.join("")}` }),
};

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Builds `files` beside a sound law in the folder `sound`, and opens the home page. */
async function home(context, files, status) {
  const args = ["--keep-going", "--adapter", "interpreter"];
  const server = await serve(buildProject({ ...REQUIRE, ...law("sound/fine"), ...files }, { args, status }));
  const page = await open(browser, server.url);
  context.after(async () => {
    await page.close();
    server.close();
  });
  return { page, go: (address) => page.goto(server.url + address) };
}

const RED = ".verdict:is(.failed, .error)";
const markedFolders = (page) => page.locator(`.shelf h2:has(${RED}) > a`).allTextContents();
const markedEntries = async (page) => (await page.locator(`.library a:has(${RED})`).allTextContents()).map((text) => text.trim());
const isTotalGreen = async (page) => (await page.locator(".totals .passed").count()) > 0;

for (const [mistake, files] of Object.entries(PROJECTS)) {
  test(`${mistake} marks the law's card, its folders and the total`, async (context) => {
    const { page, go } = await home(context, files, 2);
    assert.equal(await isTotalGreen(page), false);
    assert.deepEqual(await markedFolders(page), ["A", "A / B"]);
    assert.deepEqual(await markedEntries(page), ["A", "B", "twice"]);
    assert.deepEqual(await page.locator(`.cards li:has(${RED}) h3`).allTextContents(), ["twice"]);
    for (const [folder, green] of [["a/", false], ["sound/", true], ["a/b/", false]]) {
      await go(folder);
      assert.equal(await isTotalGreen(page), green, folder);
    }
    await page.locator(".cards").getByRole("link", { name: "twice" }).click();
    await page.locator(".facts").getByRole("link", { name: "1 error" }).click();
    assert.match(await page.locator(":target").innerText(), /laws\/a\/b\/twice\.\w+:\d+:\d+/);
  });
}

test("a badge says how many fail, of how many", async (context) => {
  const page = (proofs) => proofs.join("") + proof("Curve", "twice(1.0) == 3");
  const site = await home(context, law("a/twice", { page }), 1);
  assert.deepEqual(await site.page.locator(`.cards ${RED}`).allInnerTexts(), ["curve: 1 of 2 fails"]);
  assert.deepEqual(await seriousFindings(site.page), []);
  await site.go("a/twice/");
  await site.page.locator(".facts").getByRole("link", { name: "curve: 1 of 2 fails" }).click();
  assert.equal(await site.page.locator(".claim:has(:target) .badge").textContent(), "fails");
});

test("a proof that fails in a folder's own page marks the folder", async (context) => {
  const { page } = await home(context, { ...law("a/b/twice"), "laws/a/index.md": proof("Limit", "demo.twice(1.0) == 3") }, 1);
  assert.equal(await isTotalGreen(page), false);
  assert.deepEqual(await markedFolders(page), ["A"]);
  assert.deepEqual(await markedEntries(page), ["A"]);
});

for (const body of ["x + 1 m", "x +"]) {
  test(`a proof that \`return ${body};\` in a shared file stops says so, and where`, async (context) => {
    const shared = { "laws/_shared.trait": `namespace demo;\n\nfloat helper(float x) { return ${body}; }\n` };
    const { page, go } = await home(context, { ...shared, ...law("a/twice", { body: "helper(x)" }) }, 2);
    assert.match(await page.locator("#docsite-problems").innerText(), /laws\/_shared\.trait:3:/);
    await go("a/twice/");
    assert.deepEqual(await page.locator(".claim .badge").allTextContents(), ["could not run", "could not run"]);
    assert.match(await page.locator(".claim + .problem").first().innerText(), /laws\/_shared\.trait:3:/);
    assert.deepEqual(await seriousFindings(page), []);
  });
}

test("a live page with no check is not said to hold", async (context) => {
  const program = "```program steps=1\nnamespace idle;\nstruct { float x; } state;\nvoid main() { state.x = state.x + 1; }\n```\n";
  const { page } = await home(context, { "laws/sound/fine.live.md": program }, 0);
  assert.deepEqual(await page.locator(".cards .badge").allTextContents(), ["curve holds", "limit holds"]);
  assert.equal(await page.locator(".totals .passed strong").textContent(), "2 of 2");
});

test("what a search found fits a phone, passes axe, and marks the card if it breaks the claim", async (context) => {
  const page = () => proof("Curve", "twice(uniform(0, 1, 8)) > 0") + proof("Limit", "twice(uniform(0, 1, 8)) <= 2");
  const site = await home(context, { ...law("a/twice", { page }), "docsite.json": '{ "search": true }' }, 1);
  assert.deepEqual(await site.page.locator(`.cards ${RED}`).allInnerTexts(), ["curve fails"]);
  await site.page.setViewportSize({ width: 360, height: 740 });
  await site.go("a/twice/");
  assert.ok(await site.page.locator(".searched").first().isVisible());
  assert.ok(await site.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.deepEqual(await seriousFindings(site.page), []);
});
