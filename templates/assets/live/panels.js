// Gathers widgets into views, and views into panels.
/* global make, chartView, sceneView, pictureView, valueView, sliderView, choiceView, toggleView */
/* exported layOutPanels */
"use strict";

/** Every other kind of widget belongs to a scene. @type {Record<string, (widgets: Widget[], host: Host) => View>} */
const VIEW_OF_KIND = {
  series: chartView,
  curve: chartView,
  picture: pictureView,
  value: valueView,
  slider: sliderView,
  choice: choiceView,
  toggle: toggleView,
};

const PANEL_RANK = { bands: 0, scenes: 1, controls: 2, charts: 3, values: 3 };

/** Groups in the order of their first items. @template T @param {T[]} items @param {(item: T) => unknown} keyOf */
function groupedBy(items, keyOf) {
  /** @type {Map<unknown, T[]>} */
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** Widgets with the same key make one view. @param {Widget} widget */
function viewKey(widget) {
  if (VIEW_OF_KIND[widget.kind] === chartView) return `chart ${widget.text.chart}`;
  return widget.kind in VIEW_OF_KIND ? widget : `scene ${widget.text.scene}`;
}

/** Gives every view. @param {HTMLElement} stage @param {Widget[]} widgets @param {Host} host */
function layOutPanels(stage, widgets, host) {
  const views = groupedBy(widgets, viewKey).map((members) => {
    const { kind, text } = members.find(({ kind }) => kind === "scene") ?? members[0];
    return { panel: text.panel ?? "", ...(VIEW_OF_KIND[kind] ?? sceneView)(members, host) };
  });
  /** Scenes come first, with the controls near them. @param {View[]} panel */
  const rank = (panel) => Math.min(...panel.map(({ group }) => PANEL_RANK[group]));
  const panels = groupedBy(views, ({ panel }) => panel).sort((a, b) => rank(a) - rank(b));

  /** Neighbours of one group share a row. @type {HTMLElement[]} */
  const rows = [];
  for (const members of panels) {
    const title = members[0].panel;
    const panel = stage.appendChild(make("div", { class: "live-panel", role: "group", "aria-label": title }));
    if (title) panel.append(make("p", { class: "live-title" }, title));
    for (const { group, element } of members) {
      if (panel.lastElementChild?.className !== `live-${group}`) {
        rows.push(panel.appendChild(make("div", { class: `live-${group}` })));
      }
      panel.lastElementChild?.append(element);
    }
  }
  rows.forEach((row, n) => {
    const alone = row.matches(".live-scenes:has(.live-picture)") && row.childElementCount === 1;
    row.classList.toggle("live-beside", alone && rows[n + 1]?.matches(".live-controls, .live-values") === true);
  });
  return views;
}
