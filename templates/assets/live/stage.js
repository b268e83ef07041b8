// The stage: its strip and buttons, and the loop that runs and draws everything else.
/* global make, makeButton, setText, readTheme, recordedReadings, Executor, Run, layOutPanels, listenForKeys */
"use strict";

/** @param {number} count */
const showCount = (count) => count.toLocaleString("en");

/** The kinds of widget that set a field. */
const SETTERS = ["slider", "choice", "toggle", "pointer"];

/** @param {ReturnType<Readings["failures"]>} failures */
function describeFailures(failures) {
  return failures.map(({ name, step }) => `The check “${name}” failed at step ${showCount(step)}.`);
}

/** @implements {Host} */
class Stage {
  /** @type {Run | null} */
  run = null;
  /** The build's run, once it has taken the live one's place. @type {Readings | null} */
  recorded = null;
  /** What had gone wrong in a run whose device is gone. @type {string[]} */
  earlierProblems = [];
  /** @type {Host["keys"]} */
  keys = [];
  /** Takes the errors of the present device. One that was given up has no say. @type {((error: Error) => unknown) | null} */
  fail = null;
  /** Both outlast a device. @type {Run["settings"]} */
  settings = new Map();
  playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  inFlight = false;
  frameRequested = false;
  mustDraw = true;
  /** When the last frame was, if the clock was running then. @type {number | null} */
  lastFrame = null;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    /** @type {Live} */
    this.live = JSON.parse(element.querySelector("script")?.textContent ?? "");
    this.fields = this.live.fields;
    this.theme = readTheme(element);

    /** @param {string} text @param {(run: Run) => void} act */
    const button = (text, act) =>
      makeButton(text, () => {
        if (this.run) act(this.run);
        this.wake();
      });
    this.buttons = [
      button("Pause", (run) => run.play(!run.playing)),
      button("Step", (run) => run.stepOnce()),
      button("Reset", (run) => this.reset(run)),
    ];
    this.notice = make("p", { class: "live-notice", role: "alert", hidden: "" });
    this.strip = make("p", { class: "live-strip", role: "status" });
    this.counter = make("span", { class: "live-counter" });
    element.append(this.notice, this.strip, make("div", { class: "live-bar" }, ...this.buttons, this.counter));
    this.views = layOutPanels(element, this.live.widgets, this);
    if (this.live.widgets.some(({ kind }) => SETTERS.includes(kind))) {
      const defaults = button("Defaults", (run) => {
        run.settings.clear();
        this.reset(run);
      });
      this.counter.before(defaults);
      this.buttons.push(defaults);
    }
    this.listen();
    this.showStatus(null);
  }

  listen() {
    const restyle = () => {
      this.theme = readTheme(this.element);
      this.wake();
    };
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
    new MutationObserver(restyle).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    new ResizeObserver(this.wake).observe(this.element);
    const watchDensity = () => {
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, { once: true });
      this.wake();
    };
    watchDensity();
    document.addEventListener("visibilitychange", () => {
      this.lastFrame = null;
      this.wake();
    });
    listenForKeys(this.element, this);
    // A page that is kept for the Back button may lose its device meanwhile, and should not hold on to it.
    addEventListener("pagehide", () => this.close());
    addEventListener("pageshow", ({ persisted }) => persisted && this.open());
  }

  /** @param {Run} run */
  reset(run) {
    this.earlierProblems = [];
    run.reset();
  }

  /** Starts a run on a device of its own, with the controls as the reader left them. */
  async open() {
    /** @param {Error} error */
    const fail = (error) => this.fail === fail && this.fallBack(error);
    this.fail = fail;
    this.recorded = null;
    this.notice.hidden = true;
    this.showStatus(null);
    try {
      const executor = await Executor.open(this.live, fail);
      const run = new Run(executor, this.playing, this.settings);
      await run.advance();
      if (this.fail === fail) this.run = run;
      else executor.device.destroy();
    } catch (error) {
      fail(/** @type {Error} */ (error));
    }
    this.wake();
  }

  /** Gives up the device. What the run has found stays found. */
  close() {
    this.fail = null;
    this.earlierProblems = this.problems();
    this.playing = this.run?.playing ?? this.playing;
    this.run?.executor.device.destroy();
    this.run = null;
  }

  /** Shows the build's run from now on, and says why. @param {Error} error */
  fallBack(error) {
    console.warn(error.message, /** @type {Error | undefined} */ (error.cause)?.message ?? "");
    this.close();
    this.recorded = recordedReadings(this.live);
    this.notice.hidden = false;
    this.notice.textContent = `${error.message} Shown instead is the run recorded when the site was built.`;
    this.wake();
  }

  wake = () => {
    this.mustDraw = true;
    this.requestFrame();
  };

  requestFrame() {
    if (!this.frameRequested) requestAnimationFrame((now) => this.frame(now));
    this.frameRequested = true;
  }

  /** Submits the next steps, then draws the last ones while the GPU works. @param {number} now */
  frame(now) {
    const { run } = this;
    this.frameRequested = false;
    const ticking = run?.playing && !run.fault && !document.hidden;
    if (ticking) {
      run.elapse((now - (this.lastFrame ?? now)) / 1000);
      this.requestFrame();
    }
    this.lastFrame = ticking ? now : null;
    if (run?.due && !this.inFlight && !document.hidden) {
      this.inFlight = true;
      run.advance().catch(this.fail).finally(() => {
        this.inFlight = false;
        this.wake();
      });
    }
    const readings = this.recorded ?? run?.readings;
    if (!readings || !this.mustDraw) return;
    this.mustDraw = false;
    for (const view of this.views) view.draw(readings, this.theme);
    this.showStatus(readings);
  }

  /** Each failure and fault, as a sentence. */
  problems() {
    const { run, recorded } = this;
    const fault = run?.fault ? [`Stopped by a fault at step ${showCount(run.fault.step)}: ${run.fault.cause}.`] : [];
    const failures = describeFailures(recorded?.failures() ?? run?.failures ?? []);
    return [...new Set([...this.earlierProblems, ...fault, ...failures])];
  }

  /** The strip's tone and words while nothing has gone wrong. @param {Readings | null} readings */
  goodNews(readings) {
    const { run, recorded } = this;
    if (!readings) return ["none", "Starting on your GPU…"];
    if (run?.awaitsStep && !run.playing) return ["none", "The change waits for the next step."];
    const { length } = this.live.checks;
    if (!length) return ["none", "This program has no checks."];
    const all = ["The check", "Both checks"][length - 1] ?? `All ${length} checks`;
    const hold = recorded ? "held in the recorded run" : length === 1 ? "holds" : "hold";
    return ["good", `${all} ${hold}.`];
  }

  /** @param {Readings | null} readings */
  showStatus(readings) {
    const { run, recorded } = this;
    const { dataset } = this.element;
    const problems = this.problems();
    const [verdict, words] = problems.length ? ["bad", problems.join(" ")] : this.goodNews(readings);
    setText(this.strip, words);
    this.strip.dataset.verdict = verdict;

    // A paused stage's values are final, so it is paused only once the last steps have come back.
    const moving = (run?.playing && !run.fault && !document.hidden) || (this.inFlight && dataset.live === "running");
    dataset.live = recorded ? "unavailable" : !run ? "loading" : moving ? "running" : "paused";
    dataset.checks = problems.length ? "failed" : "holding";
    dataset.step = String(readings?.step ?? 0);
    setText(this.counter, `step ${showCount(readings?.step ?? 0)}`);
    setText(this.buttons[0], run?.playing ? "Pause" : "Play");
    this.buttons.forEach((button, n) => (button.disabled = !run || (n < 2 && run.fault !== null)));
  }
}

for (const element of document.querySelectorAll("[data-live]")) {
  new Stage(/** @type {HTMLElement} */ (element)).open();
}
