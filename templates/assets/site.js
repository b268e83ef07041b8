// Comforts that a page can do without: copy buttons, players for animated plots, the place in the contents, and a tidy print.
(() => {
  /** @param {Element} code */
  async function copy(code) {
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      return "Copied";
    } catch {
      // There is no clipboard on a plain HTTP host, so leave the last step to the reader.
      getSelection()?.selectAllChildren(code);
      return "Selected";
    }
  }

  for (const code of document.querySelectorAll(".listing > pre")) {
    const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      button.textContent = await copy(code);
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
    code.after(button);
  }

  /** @param {Element} player Of a plot that shows its last frame. */
  function animate(player) {
    const films = [...(player.parentElement?.querySelectorAll(".frames") ?? [])].map((film) => [...film.children]);
    const last = films[0].length - 1;
    const slider = Object.assign(document.createElement("input"), { type: "range", max: last, value: last, ariaLabel: "Frame" });
    const button = Object.assign(document.createElement("button"), { textContent: "Play" });
    let timer = 0;

    /** @param {number} frame */
    function show(frame) {
      for (const film of films) {
        const shown = Math.round((frame / last) * (film.length - 1));
        film.forEach((image, index) => image.setAttribute("visibility", index === shown ? "visible" : "hidden"));
      }
      slider.valueAsNumber = frame;
      slider.ariaValueText = `step ${films[0][frame].getAttribute("data-step")}`;
      player.querySelector("span")?.replaceChildren(slider.ariaValueText);
    }

    function pause() {
      clearInterval(timer);
      timer = 0;
      button.textContent = "Play";
    }

    function play() {
      show(slider.valueAsNumber % last);
      button.textContent = "Pause";
      timer = window.setInterval(() => (slider.valueAsNumber < last ? show(slider.valueAsNumber + 1) : pause()), 150);
    }

    button.addEventListener("click", () => (timer ? pause() : play()));
    slider.addEventListener("input", () => {
      pause();
      show(slider.valueAsNumber);
    });
    player.prepend(button, slider);
    show(last);
  }

  document.querySelectorAll(".plot .player").forEach(animate);

  const entries = [...document.querySelectorAll(".contents a")].map((link) => ({
    link,
    heading: document.getElementById(decodeURIComponent(link.getAttribute("href")?.slice(1) ?? "")),
  }));

  function markPlace() {
    const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
    const line = atEnd ? innerHeight : innerHeight / 4;
    const current = entries.findLast(({ heading }) => heading && heading.getBoundingClientRect().top < line);
    for (const entry of entries) entry.link.ariaCurrent = entry === current ? "location" : null;
  }

  addEventListener("scroll", markPlace, { passive: true });
  markPlace();

  // Not every browser lets a keyboard reach what scrolls.
  for (const formula of document.querySelectorAll(".long-formula")) {
    if (formula.scrollWidth > formula.clientWidth) formula.setAttribute("tabindex", "0");
  }

  const library = document.querySelector(".library");
  const here = library?.querySelector("[aria-current]");
  if (library && here instanceof HTMLElement && here.offsetTop + here.offsetHeight > library.clientHeight) {
    library.scrollTop = here.offsetTop - library.clientHeight / 2;
  }

  // The Back button may bring this page back just as it was left.
  addEventListener("pagehide", () => library instanceof HTMLElement && library.togglePopover?.(false));

  // A link to a function shows its source. Not every browser opens the folds around what a link leads to, either.
  function revealTarget() {
    const target = document.querySelector(":target");
    if (!target) return;
    const closed = [...document.querySelectorAll("details:not([open])")];
    const inTheWay = closed.filter((fold) => fold.contains(target) || target.contains(fold));
    for (const fold of inTheWay) fold.setAttribute("open", "");
    if (inTheWay.some((fold) => fold.contains(target))) target.scrollIntoView();
  }
  addEventListener("hashchange", revealTarget);
  addEventListener("load", revealTarget);

  // Paper neither unfolds nor scrolls.
  addEventListener("beforeprint", () => {
    const folds = [...document.querySelectorAll("article details:not([open])")];
    for (const fold of folds) fold.setAttribute("open", "");
    addEventListener("afterprint", () => folds.forEach((fold) => fold.removeAttribute("open")), { once: true });

    const formulas = [...document.querySelectorAll("math")];
    const widths = formulas.map((formula) => {
      const { display, fontSize } = getComputedStyle(formula);
      const unbroken = display === "flex" ? [...formula.children] : [formula];
      return Math.max(1, ...unbroken.map((part) => part.getBoundingClientRect().width / parseFloat(fontSize)));
    });
    formulas.forEach((formula, at) => formula.style.setProperty("--ems", String(widths[at])));
  });

  // With no server, a folder's address shows a list of files.
  if (location.protocol === "file:") {
    addEventListener("click", ({ target }) => {
      const link = target instanceof Element && target.closest("a");
      if (link && link.protocol === "file:" && link.pathname.endsWith("/")) link.pathname += "index.html";
    });
  }
})();
