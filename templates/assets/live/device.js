// Executes a plan on WebGPU, by the protocol in `src/plan`.
/* global Readings */
/* exported Executor */
"use strict";

/** Bounds on one submission, which size the record buffer. */
const MOST_STEPS = 1 << 14;
const MOST_RECORD_WORDS = 1 << 20;

/** The stretches of the state that hold `fields`, and where they lie once packed end to end. @param {Field[]} fields */
function packFields(fields) {
  /** @type {{ from: number, to: number, words: number }[]} */
  const stretches = [];
  const places = fields.map(({ at, stride }) => ({ at, stride }));
  let words = 0;
  for (const [index, { at, stride, rows, width }] of [...fields.entries()].sort((a, b) => a[1].at - b[1].at)) {
    let last = stretches.at(-1);
    // Copying a short gap is cheaper than another copy.
    if (!last || at > last.from + last.words + 256) stretches.push((last = { from: at, to: words, words: 0 }));
    last.words = Math.max(last.words, at + (rows - 1) * stride + width - last.from);
    places[index].at = last.to + at - last.from;
    words = last.to + last.words;
  }
  return { stretches, places, words };
}

class Executor {
  /**
   * Every error's message, thrown or given to `onLost`, is a sentence for the reader.
   * @param {Live} live @param {(error: Error) => void} onLost
   */
  static async open(live, onLost) {
    if (!navigator.gpu) {
      throw new Error(isSecureContext ? "This browser has no WebGPU." : "WebGPU needs a page served over HTTPS.");
    }
    const adapter = await navigator.gpu.requestAdapter().catch(() => null);
    // A program may call a shader that uses `f16`.
    /** @type {GPUFeatureName[]} */
    const requiredFeatures = adapter?.features.has("shader-f16") ? ["shader-f16"] : [];
    const device = await adapter?.requestDevice({ requiredFeatures }).catch(() => null);
    if (!device) throw new Error("This browser has WebGPU, but offers no GPU adapter.");
    device.lost.then(() => onLost(new Error("The GPU device was lost.")));
    // Safari has ignored an assignment to `onuncapturederror`.
    device.addEventListener("uncapturederror", ({ error }) => {
      onLost(new Error("The GPU reported an error.", { cause: error }));
    });
    const executor = new Executor(live, device);
    await executor.compile();
    return executor;
  }

  /** @param {Live} live @param {GPUDevice} device */
  constructor(live, device) {
    const { plan } = live;
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    /** @param {number} words */
    const buffer = (words, usage = STORAGE | COPY_SRC) =>
      device.createBuffer({ size: 16 * Math.max(1, Math.ceil(words / 4)), usage: usage | COPY_DST });
    this.live = live;
    this.device = device;
    this.packed = packFields(live.fields);
    this.readings = new Readings(live, this.packed.places, new Uint32Array(this.packed.words));
    this.mostSteps = Math.min(MOST_STEPS, Math.ceil(MOST_RECORD_WORDS / plan.frame_words));
    this.controlWords = Uint32Array.from(plan.control);
    this.control = buffer(plan.control.length, UNIFORM);
    this.status = buffer(plan.status_words);
    this.record = buffer(this.mostSteps * plan.frame_words);
    this.before = buffer(plan.before_words);
    this.state = buffer(Math.max(plan.state_words, plan.before_words));
    this.backup = buffer(plan.step.repeats ? 0 : plan.state_words);
    this.staging = buffer(plan.status_words + this.packed.words + this.mostSteps * plan.frame_words, MAP_READ);

    const visibility = GPUShaderStage.COMPUTE;
    this.layout = device.createBindGroupLayout({
      entries: plan.bindings.map(({ number, type }) => ({ binding: number, visibility, buffer: { type } })),
    });
    this.bindings = device.createBindGroup({
      layout: this.layout,
      entries: plan.bindings.map(({ number, role }) => ({ binding: number, resource: { buffer: this[role] } })),
    });
    /** @type {Record<string, GPUComputePipeline>} */
    this.pipelines = {};
  }

  async compile() {
    const { device } = this;
    const { wgsl, start, step, show } = this.live.plan;
    const layout = device.createPipelineLayout({ bindGroupLayouts: [this.layout] });
    const entries = new Set([start, step, show].flatMap(({ dispatches }) => dispatches.map(({ entry }) => entry)));
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code: wgsl });
    try {
      const error = await device.popErrorScope();
      if (error) throw error;
      await Promise.all(
        [...entries].map(async (entryPoint) => {
          const compute = { module, entryPoint };
          this.pipelines[entryPoint] = await device.createComputePipelineAsync({ layout, compute });
        }),
      );
    } catch (cause) {
      throw new Error("This browser rejected the program's shader.", { cause });
    }
  }

  /** Puts the state back as it is before `start`. */
  clear() {
    const state = new Uint32Array(this.live.plan.state_words);
    for (const { at, words, repeat } of this.live.initial) {
      for (let copy = 0; copy < repeat; copy++) state.set(words, at + copy * words.length);
    }
    this.device.queue.writeBuffer(this.state, 0, state);
  }

  /** @param {number} at @param {number} word */
  write(at, word) {
    this.device.queue.writeBuffer(this.state, 4 * at, Uint32Array.of(word));
  }

  /** @param {GPUCommandEncoder} encoder @param {Routine} routine @param {number} steps */
  encode(encoder, { dispatches, repeats }, steps) {
    if (!dispatches.length || !steps) return;
    encoder.copyBufferToBuffer(this.state, 0, this.before, 0, 4 * this.live.plan.before_words);
    const pass = encoder.beginComputePass();
    pass.setBindGroup(0, this.bindings);
    for (let left = repeats ? steps : 1; left > 0; left--) {
      for (const { entry, workgroups } of dispatches) {
        pass.setPipeline(this.pipelines[entry]);
        pass.dispatchWorkgroups(...workgroups);
      }
    }
    pass.end();
  }

  /**
   * One submission and its read-back, which updates `readings` unless a loop was cut. Await each before the next.
   * A cut submission that looped over several steps is undone, so that fewer may be tried.
   * @param {"start" | "step"} routine @param {number} steps With 0, only what is drawn is computed.
   */
  async submit(routine, steps) {
    const { device, staging, packed } = this;
    const { plan } = this.live;
    const frameWords = routine === "step" ? plan.frame_words : 0;
    const framesAt = plan.status_words + packed.words;
    const bytes = 4 * (framesAt + steps * frameWords);

    this.controlWords[plan.steps_word] = steps;
    device.queue.writeBuffer(this.control, 0, this.controlWords);
    const encoder = device.createCommandEncoder();
    const backsUp = steps > 1 && !plan.step.repeats;
    if (backsUp) encoder.copyBufferToBuffer(this.state, 0, this.backup, 0, this.backup.size);
    encoder.clearBuffer(this.status);
    this.encode(encoder, plan[routine], steps);
    if (routine === "step") this.encode(encoder, plan.show, 1);
    encoder.copyBufferToBuffer(this.status, 0, staging, 0, 4 * plan.status_words);
    for (const { from, to, words } of packed.stretches) {
      encoder.copyBufferToBuffer(this.state, 4 * from, staging, 4 * (plan.status_words + to), 4 * words);
    }
    encoder.copyBufferToBuffer(this.record, 0, staging, 4 * framesAt, 4 * steps * frameWords);
    device.queue.submit([encoder.finish()]);

    await staging.mapAsync(GPUMapMode.READ, 0, bytes).catch((cause) => {
      throw new Error("The GPU device was lost.", { cause });
    });
    const words = new Uint32Array(staging.getMappedRange(0, bytes));
    const finished = Math.min(steps, words[plan.status.steps]);
    const cut = words[plan.status.cut] !== 0;
    const fault = words[plan.status.faults] ? this.firstFault(words, routine === "step" ? this.readings.step + Math.sign(steps) : 0) : null;
    if (!cut && routine === "step") {
      this.readings.words.set(words.subarray(plan.status_words, framesAt));
      this.readings.addFrames(words.subarray(framesAt, framesAt + finished * frameWords));
    }
    staging.unmap();
    // A routine that loops over its steps writes their count last. That is its mark of completion.
    const { dispatches, repeats } = plan[routine];
    const dropped = steps > 0 && dispatches.length > 0 && !repeats && !finished && !cut && !fault;
    if (dropped) throw new Error("The GPU dropped some of the program's work without running it.");
    if (cut && !backsUp) throw new Error("This GPU ends the program's loops early, so its results would be wrong.");
    if (cut) {
      const undo = device.createCommandEncoder();
      undo.copyBufferToBuffer(this.backup, 0, this.state, 0, this.backup.size);
      device.queue.submit([undo.finish()]);
    }
    return { finished, cut, fault };
  }

  /** @param {Uint32Array} status @param {number} firstStep The number of the submission's first step. */
  firstFault(status, firstStep) {
    const { faults, plan } = this.live;
    // The top half of a site's mark is the complement of its step.
    const marks = [...status.subarray(plan.status.sites, plan.status.sites + faults.length)];
    const steps = marks.map((mark) => (mark ? ~mark >>> 16 : Infinity));
    const earliest = Math.min(...steps);
    return { step: firstStep + earliest, cause: faults[steps.indexOf(earliest)] };
  }
}
