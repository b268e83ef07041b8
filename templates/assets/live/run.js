// Decides what to submit and when: pacing, pause, reset, restart and the reader's settings.
/* global fieldBits, initialValue */
/* exported Run */
"use strict";

/** The most seconds of lateness that are made up. Past it the simulation slows, and builds no backlog. */
const MOST_LATENESS = 0.25;
/** How many milliseconds of work a submission should hold. */
const SUBMISSION_TIME = 30;

class Run {
  /**
   * @param {Executor} executor @param {boolean} playing
   * @param {Map<number, { word: number, value: number, means?: string }>} settings What the reader has set, by the word
   * of the state.
   */
  constructor(executor, playing, settings) {
    this.executor = executor;
    this.live = executor.live;
    this.readings = executor.readings;
    this.playing = playing;
    this.settings = settings;
    /** What to set fields to, once a step has seen them as they are. @type {Map<number, number[]>} */
    this.releases = new Map();
    this.settingsChanged = false;
    /** Whether a control has moved since the last step began, so that what is drawn may not follow it yet. */
    this.awaitsStep = false;
    this.mustStart = true;
    /** Whether the device stopped part of the way through a step. */
    this.midStep = false;
    /** Steps that are due, by the clock or by the reader's asking. */
    this.owed = 0;
    /** How many steps a submission may hold: in time, and before the adapter cuts a loop. */
    this.limit = 1;
    this.uncutLimit = executor.mostSteps;
    /** The milliseconds that a submission takes however little it holds. */
    this.latency = 0;
    /** At most how many a step takes. */
    this.stepTime = Infinity;
    /** @type {ReturnType<Readings["failures"]>} */
    this.failures = [];
    /** @type {ReturnType<Executor["firstFault"]> | null} */
    this.fault = null;
  }

  /** Whether there is anything to submit. */
  get due() {
    const pending = this.owed >= 1 || this.midStep || this.settingsChanged || this.releases.size > 0;
    return this.mustStart || (pending && !this.fault);
  }

  /** @param {boolean} playing */
  play(playing) {
    this.playing = playing;
    this.owed = 0;
  }

  stepOnce() {
    if (this.playing) this.play(false);
    this.owed++;
  }

  reset() {
    this.mustStart = true;
    this.owed = 0;
  }

  /**
   * @param {number} index @param {number[]} components In SI.
   * @param {string} [means] What holds the field there until it lets go: the mouse, a finger, a pen or the keyboard.
   */
  set(index, components, means) {
    const field = this.live.fields[index];
    components.slice(0, field.width).forEach((value, component) => {
      this.settings.set(field.at + component, { word: fieldBits(field, value), value, means });
    });
    this.releases.delete(index);
    this.settingsChanged = true;
  }

  /**
   * Lets a field go, once a step has seen it as it is. Only what set it last can: a scroll takes the scene from under
   * the mouse while keys are in use, and a click takes the focus from those keys.
   * @param {number} index @param {string} means @param {number[]} rest What it goes back to.
   */
  release(index, means, rest = initialValue(this.live, this.live.fields[index])) {
    const isHeld = this.settings.get(this.live.fields[index].at)?.means === means;
    if (isHeld && !this.releases.has(index)) this.releases.set(index, rest);
  }

  /** A control's value, which may be newer than the last read-back. @param {number} index */
  setting(index, component = 0) {
    const { at, width } = this.live.fields[index];
    return component < width ? (this.settings.get(at + component)?.value ?? this.readings.get(index, 0, component)) : 0;
  }

  /** Lets time pass. @param {number} seconds */
  elapse(seconds) {
    const { dt } = this.live;
    const length = dt === null ? 0 : Math.abs(this.readings.get(dt));
    const rate = length > 0 ? 1 / length : this.live.rate;
    this.owed = Math.min(this.owed + seconds * rate, 1 + MOST_LATENESS * rate);
  }

  /** Does what is due: one submission, unless the run starts again. */
  async advance() {
    const { restart } = this.live;
    const untilRestart = restart && !this.failures.length ? restart - this.readings.step : Infinity;
    if (this.mustStart) {
      this.mustStart = false;
      this.failures = [];
      await this.start();
    } else if (untilRestart <= 0 && this.owed >= 1) {
      await this.start();
    } else {
      // Settings change only between steps, so a step under way is finished first.
      const wanted = this.midStep && (this.settingsChanged || this.owed < 1) ? 1 : Math.floor(this.owed);
      await this.step(Math.min(wanted, this.limit, this.uncutLimit, untilRestart));
    }
  }

  async start() {
    this.fault = null;
    this.midStep = false;
    this.awaitsStep = false;
    this.executor.clear();
    this.writeSettings();
    let done = this.live.plan.start.dispatches.length === 0;
    while (!done && !this.fault) {
      const { finished, fault } = await this.executor.submit("start", 1);
      this.fault = fault;
      done = finished === 1;
    }
    await this.step(0);
    this.readings.frameCount = 0;
    this.readings.start = {};
  }

  /** @param {number} steps */
  async step(steps) {
    const releases = this.midStep ? [] : [...this.releases];
    if (this.settingsChanged && !this.midStep) this.writeSettings();
    if (steps && !this.midStep) this.awaitsStep = false;
    this.owed = Math.max(0, this.owed - steps);
    const began = performance.now();
    const { finished, cut, fault } = await this.executor.submit("step", steps);
    if (cut) {
      this.uncutLimit = Math.max(1, Math.floor(steps / 3));
      if (!this.mustStart) this.owed += steps;
      return;
    }
    this.pace(steps, performance.now() - began);
    if (!this.mustStart) this.owed += steps - finished;
    if (steps) this.midStep = finished < steps;
    this.fault ??= fault;
    this.failures = this.readings.failures();
    if (finished || !this.playing) {
      for (const [index, value] of releases) if (this.releases.get(index) === value) this.set(index, value);
    }
  }

  writeSettings() {
    for (const [at, { word }] of this.settings) this.executor.write(at, word);
    this.settingsChanged = false;
  }

  /** Fits the next submission to how long this one took. @param {number} steps @param {number} time */
  pace(steps, time) {
    this.latency = steps <= 1 ? time : Math.min(this.latency, time);
    if (!steps) return;
    // A busy machine delays some submissions, so the quickest are believed, unless the delay is long.
    this.stepTime = Math.min(this.stepTime * (time > 250 ? 2 : 1.05), Math.max(time, 1) / steps);
    const fits = (SUBMISSION_TIME + Math.min(this.latency, 200)) / this.stepTime;
    this.limit = Math.ceil(Math.min(fits, Math.max(this.limit, 2 * steps)));
  }
}
