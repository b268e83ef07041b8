// node compile.mjs FOLDER: has Chromium compile each shader in the folder, and fails if it refuses one.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "./harness.mjs";

const folder = process.argv[2];
const shaders = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);
const blank = join(folder, "blank.html");
writeFileSync(blank, "<!doctype html>");

const browser = await launch({ webgpu: true });
try {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(blank).href);
  const refusals = await page.evaluate(async (shaders) => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const found = [];
    for (const [name, code] of shaders) {
      const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
      for (const { type, lineNum, message } of messages) {
        if (type === "error") found.push(`${name}:${lineNum}: ${message}\n${code.split("\n")[lineNum - 1]}`);
      }
    }
    return found;
  }, shaders);
  if (refusals.length) throw new Error(refusals.join("\n"));
} finally {
  await browser.close();
}
