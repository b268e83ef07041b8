// What the browser tests share: Chromium, built projects and a static server.
//
// `CHROMIUM` names the browser if it is not on `PATH`, and `DOCSITE` the binary if it is not `target/debug/docsite`.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const docsite = path.resolve(repository, process.env.DOCSITE ?? "target/debug/docsite");

function findChromium() {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  if (!found) throw new Error("Chromium is not on PATH: install it, or set CHROMIUM to its executable");
  return found;
}

/** Starts headless Chromium. With no `webgpu` it has the API but no adapter. */
export function launch({ webgpu = false, backForwardCache = false } = {}) {
  const args = ["--disable-quic", webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu"];
  const ignoreDefaultArgs = backForwardCache ? ["--disable-back-forward-cache"] : [];
  return chromium.launch({ executablePath: findChromium(), args, ignoreDefaultArgs });
}

/** Opens `url` in a context of its own. `page.problems` collects its uncaught errors and failed requests. */
export async function open(browser, url, { before, ...options } = {}) {
  const page = await browser.newPage(options);
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(String(error.stack ?? error)));
  page.on("response", (response) => {
    if (response.status() >= 400) page.problems.push(`${response.status()} ${response.url()}`);
  });
  if (before) await page.addInitScript(before);
  await page.goto(url);
  return page;
}

/** What axe-core finds on the page that is serious or worse. */
export async function seriousFindings(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 120)).join("\n")}`);
}

/**
 * Leaves for `url`, runs `meanwhile` there, and comes back to the very page that was left. Playwright loses track of
 * such a page, so this gives a function that evaluates an expression in it, once the expression is true.
 */
export async function leaveAndReturn(page, url, meanwhile = async () => {}) {
  const session = await page.context().newCDPSession(page);
  await page.evaluate(() => (window.wasKept = true));
  await page.goto(url);
  await meanwhile();
  await page.evaluate(() => void setTimeout(() => history.back()));
  const until = async (expression) => {
    for (const began = Date.now(); Date.now() - began < 60_000; await new Promise((resolve) => setTimeout(resolve, 50))) {
      const { result } = await session.send("Runtime.evaluate", { expression, returnByValue: true }).catch(() => ({}));
      if (result?.value) return result.value;
    }
    throw new Error(`never true after Back: ${expression}`);
  };
  await until("window.wasKept");
  return until;
}

const scratchFolders = [];
process.on("exit", () => scratchFolders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

/** Writes `files`, texts by relative path, to a folder that is deleted at exit. `docsite.json` is `{}` unless given. */
export function makeProject(files) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "docsite-"));
  scratchFolders.push(root);
  for (const [name, text] of Object.entries({ "docsite.json": "{}", ...files })) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  return root;
}

/** Runs `docsite build` in `root` and gives the site's folder. Any other exit status than `status` throws. */
export function build(root, { args = [], status = 0 } = {}) {
  const result = spawnSync(docsite, ["build", ...args], { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });
  if (result.error) throw new Error(`cannot run ${docsite}: run \`cargo build\`, or set DOCSITE`, { cause: result.error });
  if (result.status !== status) {
    throw new Error(`docsite build exited with ${result.status}, not ${status}:\n${result.stdout}${result.stderr}`);
  }
  return path.join(root, "site");
}

/** Builds a project made of `files`, and gives the site's folder. */
export function buildProject(files, options) {
  return build(makeProject(files), options);
}

/** Builds a copy of this repository's laws, and gives the site's folder. The copy keeps its cache between test files. */
export function buildLibrary() {
  const root = path.join(repository, "target/tmp/library");
  for (const name of ["docsite.json", "laws", "references.bib"]) {
    fs.rmSync(path.join(root, name), { recursive: true, force: true });
    fs.cpSync(path.join(repository, name), path.join(root, name), { recursive: true });
  }
  return build(root);
}

const contentTypes = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};

/** The file of `folder` that a request's address means, if any. */
function locate(folder, base, address) {
  const { pathname } = new URL(address, "http://127.0.0.1");
  if (!pathname.startsWith(base)) return undefined;
  const name = decodeURIComponent(pathname.slice(base.length)) + (pathname.endsWith("/") ? "index.html" : "");
  const file = path.join(folder, name);
  const inside = !path.relative(folder, file).startsWith("..");
  return inside && fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? file : undefined;
}

/**
 * Serves `folder` on loopback as a static host would, under `base` (such as `/docs/`), with its `404.html` for the
 * rest. Gives the site's `url`, which ends in a slash, and `close`.
 */
export async function serve(folder, { base = "/" } = {}) {
  const server = http.createServer((request, response) => {
    if (request.url === "/favicon.ico") return response.writeHead(204).end();
    const found = locate(folder, base, request.url);
    const file = found ?? locate(folder, "/", "/404.html");
    response.writeHead(found ? 200 : 404, { "content-type": contentTypes[path.extname(file ?? "")] ?? "text/plain" });
    response.end(file ? fs.readFileSync(file) : "not found");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}${base}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
