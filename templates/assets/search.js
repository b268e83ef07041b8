// Search with no server. It matches parts of words, so it needs no word breaks and works in any script.
(() => {
  /**
   * A page of the index: its address, its title, the names in its path, each section's id, heading and text, and each
   * definition's full name, id and summary.
   * @typedef {[string, string, string]} Triple
   * @typedef {[string, string, string, Triple[], Triple[]]} IndexedPage
   * @typedef {{ url: string, title: string, text: string }} Result
   * @typedef {Result & { heading: string, folded: string[] }} Section
   * @typedef {Result & { full: string, own: string }} Definition Its names are folded: with its namespace, and without.
   * @typedef {{ sections: Section[], definitions: Definition[] }} Index
   */

  const MOST_RESULTS = 20;
  const MOST_PER_PAGE = 3;
  /** What a match is worth in a page's title, its names, a section's heading and its text. */
  const WEIGHTS = [8, 6, 5, 1];

  const root = document.documentElement.dataset.root ?? "";
  const dialog = document.querySelector("dialog.search");
  if (!(dialog instanceof HTMLDialogElement)) return;
  const input = /** @type {HTMLInputElement} */ (dialog.querySelector("input"));
  const list = /** @type {HTMLElement} */ (dialog.querySelector("[role=listbox]"));
  const status = /** @type {HTMLElement} */ (dialog.querySelector("[role=status]"));

  /** @type {Promise<Index> | undefined} */
  let index;
  let selected = 0;
  let shownLast = Promise.resolve();

  /**
   * Text without its letter case, accents or underscores.
   * @param {string} text
   */
  function fold(text) {
    return text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replaceAll("ς", "σ").replaceAll("_", " ");
  }

  /**
   * A name as words, however its parts are joined.
   * @param {string} name
   */
  function foldName(name) {
    return fold(name).replace(/[\s.:/]+/g, " ").trim();
  }

  /** @returns {Promise<Index>} */
  async function load() {
    await new Promise((onload, onerror) => {
      const src = `${root}assets/search-index.js`;
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    });
    /** @type {IndexedPage[]} */
    const pages = Reflect.get(window, "docsiteSearchIndex");
    /** @param {string} url @param {string} id */
    const address = (url, id) => root + url + (id && `#${encodeURIComponent(id)}`);
    return {
      sections: pages.flatMap(([url, page, names, sections]) => {
        const ofPage = [fold(page), fold(names)];
        return (sections.length ? sections : [["", "", ""]]).map(([id, heading, text]) => ({
          url: address(url, id),
          title: heading ? `${page} › ${heading}` : page,
          heading,
          text: text || decodeURI(url),
          folded: [...ofPage, fold(heading), fold(text)],
        }));
      }),
      definitions: pages.flatMap(([url, page, , , definitions]) =>
        definitions.map(([name, id, summary]) => ({
          url: address(url, id),
          title: name,
          text: summary ? `${page}: ${summary}` : page,
          full: foldName(name),
          own: foldName(name.slice(name.lastIndexOf(".") + 1)),
        })),
      ),
    };
  }

  /**
   * Zero unless every term is found. A section counts only for what it holds itself, or its page would be listed
   * once for each.
   * @param {Section} section
   * @param {string[]} terms
   */
  function score({ folded, heading }, terms) {
    let total = 0;
    let own = !heading;
    for (const term of terms) {
      const before = total;
      folded.forEach((text, field) => {
        const at = text.indexOf(term);
        if (at < 0) return;
        const startsWord = at === 0 || text[at - 1] === " ";
        total += (WEIGHTS[field] * (startsWord ? 2 : 1)) / (heading && field < 2 ? 4 : 1);
        own ||= field >= 2;
      });
      if (total === before) return 0;
    }
    const phrase = terms.join(" ");
    const whole = !heading && (folded[0] === phrase || ` ${folded[1]} `.includes(` ${phrase} `));
    return own ? total + (whole ? 20 : 0) + (folded.some((text) => text.includes(phrase)) ? 4 : 0) : 0;
  }

  /**
   * Zero unless its full name holds every term. A whole name beats any page, and part of one is worth about a title.
   * @param {Definition} definition
   * @param {string[]} terms
   */
  function scoreName({ full, own }, terms) {
    if (!terms.every((term) => full.includes(term))) return 0;
    const phrase = terms.join(" ");
    // Of names that match alike, the shortest is the nearest.
    const brevity = 1 / (own.length + full.length / 100 + 1);
    if (phrase.length >= own.length && ` ${full}`.endsWith(` ${phrase}`)) return 200 + brevity;
    if (!terms.some((term) => own.includes(term))) return 1 + brevity;
    return (own.startsWith(phrase) ? 40 : full.includes(phrase) ? 30 : 20) + brevity;
  }

  /**
   * The results, best first, and the terms to mark in them.
   * @param {Index} index
   * @param {string} query
   */
  function find({ sections, definitions }, query) {
    const terms = fold(query).split(/\s+/).filter(Boolean);
    // A call is a search for its function.
    const nameTerms = foldName(query.split("(")[0]).split(" ").filter(Boolean);
    const weight = /\S[_.:(]|_/.test(query) ? 10 : 1;
    const named = (nameTerms.length ? definitions : []).map((result) => ({ result, score: weight * scoreName(result, nameTerms) }));
    /** @type {Map<string, number>} */
    const shown = new Map();
    const written = (terms.length ? sections : [])
      .map((result) => ({ result, score: score(result, terms) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .filter(({ result }) => {
        const [page] = result.url.split("#");
        const count = shown.get(page) ?? 0;
        shown.set(page, count + 1);
        return count < MOST_PER_PAGE;
      });
    const found = [...named.filter(({ score }) => score > 0), ...written].sort((a, b) => b.score - a.score);
    return { found: found.map(({ result }) => result), terms: [...terms, ...nameTerms] };
  }

  /**
   * An element that holds `text` with the terms marked, cut to `length` letters around the first of them.
   * @param {string} tag
   * @param {string} text
   * @param {string[]} terms
   */
  function marked(tag, text, terms, length = Infinity) {
    // Folding changes lengths, so each folded unit remembers the letter that it came from.
    const letters = [...text];
    const pieces = letters.map(fold);
    const origins = pieces.flatMap((piece, letter) => Array(piece.length).fill(letter));
    const folded = pieces.join("");
    const hits = letters.map(() => false);
    for (const term of terms) {
      for (let at = folded.indexOf(term); at >= 0; at = folded.indexOf(term, at + term.length)) {
        hits.fill(true, origins[at], origins[at + term.length - 1] + 1);
      }
    }
    let start = letters.length > length ? Math.max(0, hits.indexOf(true) - 40) : 0;
    if (start > 0) start += letters.slice(start, start + 15).indexOf(" ") + 1;
    const end = Math.min(letters.length, start + length);

    const element = document.createElement(tag);
    if (start > 0) element.append("…");
    for (let from = start, to = start; from < end; from = to) {
      while (to < end && hits[to] === hits[from]) to++;
      const textContent = letters.slice(from, to).join("");
      element.append(hits[from] ? Object.assign(document.createElement("mark"), { textContent }) : textContent);
    }
    if (end < letters.length) element.append("…");
    return element;
  }

  /** @param {number} position */
  function select(position) {
    const options = [...list.children];
    selected = (position + options.length) % options.length;
    options.forEach((option, at) => (option.ariaSelected = String(at === selected)));
    options[selected]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
  }

  async function update() {
    const loaded = await (index ??= load()).catch(() => (index = undefined));
    const { found, terms } = find(loaded ?? { sections: [], definitions: [] }, input.value);
    const options = found.slice(0, MOST_RESULTS).map(({ url, title, text }, at) => {
      const option = Object.assign(document.createElement("a"), { href: url, id: `docsite-found:${at}`, role: "option" });
      option.append(marked("strong", title, terms), marked("small", text, terms, 150));
      return option;
    });
    list.replaceChildren(...options);
    list.hidden = !options.length;
    input.ariaExpanded = String(!list.hidden);
    select(0);
    if (!loaded) status.textContent = "The search index could not be loaded.";
    else if (!terms.length) status.textContent = "Type to search. ↑ and ↓ choose, and Enter opens.";
    else if (found.length > MOST_RESULTS) status.textContent = `The first ${MOST_RESULTS} of ${found.length} results`;
    else status.textContent = `${found.length || "No"} result${found.length === 1 ? "" : "s"}`;
  }

  const open = () => {
    if (!dialog.open) dialog.showModal();
    input.select();
    shownLast = update();
  };

  input.addEventListener("input", () => (shownLast = update()));
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    // A quick reader is ahead of the index.
    await shownLast;
    if (event.key !== "Enter") select(selected + (event.key === "ArrowDown" ? 1 : -1));
    else /** @type {HTMLElement | undefined} */ (list.children[selected])?.click();
  });
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog || (target instanceof Element && target.closest("a"))) dialog.close();
  });
  addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    const typing = event.target instanceof Element && event.target.closest("input, textarea, select, [contenteditable]");
    if (event.defaultPrevented || !(command ? event.key === "k" : event.key === "/" && !typing)) return;
    event.preventDefault();
    open();
  });
  addEventListener("pagehide", () => dialog.close());
  for (const button of document.querySelectorAll("[data-search-open]")) {
    button.addEventListener("click", open);
    button.removeAttribute("hidden");
  }
})();
