// Values, sliders, choices and toggles, and their keys.
/* global make, setText, showField */
/* exported valueView, sliderView, choiceView, toggleView, listenForKeys */
"use strict";

/** @param {Widget[]} widgets @param {Host} host @returns {View} */
function valueView([{ text: { label = "" }, fields: { quantity } }], host) {
  const field = host.fields[quantity];
  const shown = make("b", {}, "…");
  const element = make("div", { "data-label": label }, make("span", {}, label), " ", shown);
  return {
    group: "values",
    element,
    draw(readings) {
      const components = Array.from({ length: field.width }, (_, n) => readings.get(quantity, 0, n));
      // A check that has not been assigned yet has not failed.
      const isUnset = field.scalar === "bool" && readings.step === 0 && !components[0];
      setText(shown, isUnset ? "not yet" : showField(field, components));
      element.dataset.value = String(field.scalar === "bool" ? components.map(Boolean) : components);
    },
  };
}

/**
 * What all controls share: the label, the keys, and staying in step with the field.
 * @param {Widget} widget @param {Host} host @param {HTMLInputElement | HTMLSelectElement} input
 * @param {Behaviour} behaviour @returns {View}
 */
function controlView({ kind, text: { label = "", key }, fields: { quantity } }, host, input, behaviour) {
  const { read, show, moves, readout = "" } = behaviour;
  /** @param {number} value */
  function set(value) {
    if (!host.run) return;
    host.run.set(quantity, [value]);
    host.run.awaitsStep = true;
    host.wake();
  }
  input.oninput = input.onchange = () => set(read());
  input.disabled = true;
  input.ariaLabel = label || kind;

  const names = key === undefined ? [] : moves.length > 1 ? (key.match(/^(.+?),(.+)$/)?.slice(1) ?? []) : [key];
  const keys = names.map((name) => name.trim() || "Space");
  keys.forEach((key, n) => {
    /** @param {boolean} repeated Only a slider follows a key that is held down. */
    function press(repeated) {
      if (host.run && (!repeated || kind === "slider")) set(moves[n](host.run.setting(quantity)));
    }
    host.keys.push({ key: key === "Space" ? " " : key, press });
  });
  if (keys.length) input.ariaKeyShortcuts = keys.join(" ");

  const name = make("span", {}, label, ...keys.flatMap((key) => [" ", make("kbd", {}, key)]));
  return {
    group: "controls",
    element: make("label", { class: `live-${kind}`, "data-label": label }, name, readout, input),
    draw(readings) {
      input.disabled = !host.run;
      show(host.run?.setting(quantity) ?? readings.get(quantity), readings);
    },
  };
}

/** @param {Widget[]} widgets @param {Host} host */
function sliderView([widget], host) {
  const field = host.fields[widget.fields.quantity];
  const whole = field.scalar !== "float";
  const input = make("input", { type: "range" });
  const readout = make("b", { "aria-hidden": "true" });
  let [low, high, step] = [0, 0, 0];
  /** The number that the author wrote, without binary32's error. @param {number} value */
  const written = (value) => String(whole ? value : Number((value / field.scale).toPrecision(6)));
  /** @param {number} value */
  const clamp = (value) => Math.max(low, Math.min(high, whole ? Math.round(value) : value));
  return controlView(widget, host, input, {
    readout,
    read: () => clamp(input.valueAsNumber * field.scale),
    moves: [-1, 1].map((sign) => (value) => {
      const moved = value + sign * (step || (high - low) / 20);
      return clamp(step ? low + Math.round((moved - low) / step) * step : moved);
    }),
    show(value, readings) {
      /** @param {string} name */
      const bound = (name) => Number(written(readings.get(widget.fields[name]))) * field.scale;
      [low, high] = [bound("low"), bound("high")].sort((a, b) => a - b);
      step = Math.max(whole ? 1 : 0, "step" in widget.fields ? bound("step") : 0);
      const ariaValueText = showField(field, [Math.abs(value) < 1e-9 * (high - low) ? 0 : value], true);
      const [min, max] = [written(low), written(high)];
      const wanted = { min, max, step: step ? written(step) : "any", value: written(value), ariaValueText };
      for (const [name, text] of Object.entries(wanted)) {
        if (Reflect.get(input, name) !== text) Reflect.set(input, name, text);
      }
      setText(readout, ariaValueText);
    },
  });
}

/** @param {Widget[]} widgets @param {Host} host */
function choiceView([widget], host) {
  const options = (widget.text.options ?? "").split(",").map((name, n) => new Option(name.trim(), String(n)));
  const select = make("select", {}, ...options);
  return controlView(widget, host, select, {
    read: () => select.selectedIndex,
    moves: [(value) => Math.max(0, value + 1) % options.length],
    show(value) {
      if (select.selectedIndex !== value) select.selectedIndex = value;
    },
  });
}

/** @param {Widget[]} widgets @param {Host} host */
function toggleView([widget], host) {
  const input = make("input", { type: "checkbox" });
  return controlView(widget, host, input, {
    read: () => Number(input.checked),
    moves: [(value) => Number(!value)],
    show: (value) => (input.checked = value !== 0),
  });
}

const TEXT_FIELDS = "input:not([type=range], [type=checkbox]), textarea, [contenteditable], dialog[open] *";
/** In CSS pixels. A sliver of the stage must not take the keys that scroll the page. */
const LEAST_IN_VIEW = 100;

/** What cannot be worked without `key`. @param {string} key */
function keyOwners(key) {
  if (key.startsWith("Arrow")) return "input, select, [tabindex]:not(.live)";
  if (key === " ") return "button, summary, [type=checkbox]";
  return key === "Enter" ? "a, button, summary" : "select:not(.live *)";
}

/** The key as it would be with Caps Lock off. @param {KeyboardEvent} event */
function unlockedKey(event) {
  const { key, shiftKey } = event;
  if (key.length > 1 || !event.getModifierState("CapsLock")) return key;
  return shiftKey ? key.toUpperCase() : key.toLowerCase();
}

/** Keys work with no click first, but are never taken from a field. @param {HTMLElement} stage @param {Host} host */
function listenForKeys(stage, host) {
  document.addEventListener("keydown", (event) => {
    if (!host.run || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const target = event.target instanceof Element ? event.target : document.body;
    const { top, bottom } = stage.getBoundingClientRect();
    const inView = top < innerHeight - LEAST_IN_VIEW && bottom > LEAST_IN_VIEW;
    const key = unlockedKey(event);
    if (!(inView || stage.contains(target)) || target.matches(`${TEXT_FIELDS}, ${keyOwners(key)}`)) return;
    // Letter case matters only to a page that binds both.
    const exact = host.keys.filter((binding) => binding.key === key);
    const folded = host.keys.filter((binding) => binding.key.toLowerCase() === key.toLowerCase());
    for (const { press } of exact.length ? exact : folded) {
      event.preventDefault();
      press(event.repeat);
    }
  });
}
