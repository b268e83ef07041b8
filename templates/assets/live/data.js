// The values of a run, read back or recorded.
/* exported Readings, recordedReadings, fieldBits, initialValue */
"use strict";

/** The same words seen as each kind of scalar. @param {Uint32Array} words */
function scalarViews({ buffer }) {
  const unsigned = new Uint32Array(buffer);
  return { float: new Float32Array(buffer), integer: new Int32Array(buffer), unsigned, bool: unsigned };
}

/** The word that holds `value` in `field`. @param {Field} field @param {number} value */
function fieldBits(field, value) {
  const word = new Uint32Array(1);
  scalarViews(word)[field.scalar][0] = field.scalar === "float" ? value : Math.round(value);
  return word[0];
}

/** A singleton's field as the program declares it. @param {Live} live @param {Field} field */
function initialValue(live, { at, width, scalar }) {
  const words = Uint32Array.from({ length: width }, (_, component) => {
    const place = at + component;
    const fill = live.initial.find((fill) => place >= fill.at && place < fill.at + fill.repeat * fill.words.length);
    return fill ? fill.words[(place - fill.at) % fill.words.length] : 0;
  });
  return [...scalarViews(words)[scalar]];
}

/** Every field's latest value, and a ring of the last steps' frames. Neither ever grows. */
class Readings {
  /**
   * @param {Live} live
   * @param {{ at: number, stride: number }[]} places Where each field lies in `words`.
   * @param {Uint32Array} words
   */
  constructor(live, places, words) {
    this.live = live;
    this.places = places;
    this.words = words;
    this.views = scalarViews(words);
    this.capacity = Math.max(1, ...live.widgets.map((widget) => widget.steps ?? 0));
    this.frames = new Uint32Array(this.capacity * live.plan.frame_words);
    this.frameViews = scalarViews(this.frames);
    /** How many frames have been added since the start. */
    this.frameCount = 0;
    /** Another object after each start of the run. */
    this.start = {};
  }

  get step() {
    return this.get(this.live.step);
  }

  /** A component in SI, or 0 past the field's width. A field of one row serves every row. @param {number} index */
  get(index, row = 0, component = 0) {
    const { rows, width, scalar } = this.live.fields[index];
    const { at, stride } = this.places[index];
    return component < width ? this.views[scalar][at + (rows > 1 ? row * stride : 0) + component] : 0;
  }

  /** @param {number} index */
  vector(index, row = 0) {
    return [this.get(index, row, 0), this.get(index, row, 1), this.get(index, row, 2)];
  }

  /** How many rows a widget draws. @param {Widget} widget */
  rows(widget) {
    return Math.max(...Object.values(widget.fields).map((index) => this.live.fields[index].rows));
  }

  /** A sampled field's value `age` steps ago. @param {number} index @param {number} age */
  past(index, age) {
    const { frame_at, scalar } = this.live.fields[index];
    if (frame_at === null) return this.get(index);
    const frame = (this.frameCount - 1 - age) % this.capacity;
    return this.frameViews[scalar][frame * this.live.plan.frame_words + frame_at];
  }

  /** @param {Uint32Array} words Whole frames, oldest first. */
  addFrames(words) {
    const size = this.live.plan.frame_words;
    for (let at = 0; at < words.length; at += size) {
      this.frames.set(words.subarray(at, at + size), (this.frameCount++ % this.capacity) * size);
    }
  }

  /** Each check that has been false, earliest first. */
  failures() {
    return this.live.checks
      .map(({ name, failed_at }) => ({ name, step: this.get(failed_at) }))
      .filter(({ step }) => step !== 0)
      .sort((a, b) => a.step - b.step);
  }
}

/** The end of the build's own run. @param {Live} live */
function recordedReadings(live) {
  /** @param {string} base64 */
  const decode = (base64) => new Uint32Array(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer);
  let end = 0;
  const places = live.fields.map(({ rows, width }) => {
    end += rows * width;
    return { at: end - rows * width, stride: width };
  });
  const readings = new Readings(live, places, new Uint32Array(end));
  live.recorded.fields.forEach((text, index) => readings.words.set(decode(text), places[index].at));
  readings.addFrames(decode(live.recorded.frames));
  return readings;
}
