// Follows `docsite serve`: says when it is building, and reloads the page, as the author left it, when there is news.
{
  /** A build that ends sooner, in milliseconds, needs no sign. */
  const QUICK_BUILD = 250;
  const PLACE_KEY = "docsite-place";
  const HIDDEN_KEY = "docsite-hidden-version";

  const version = document.querySelector('script[src="/.docsite/reload.js"]')?.getAttribute("data-version") ?? "";

  /** The tab's storage, or a stand-in where the browser refuses it. @type {Pick<Storage, "getItem" | "setItem" | "removeItem">} */
  let storage = { getItem: () => null, setItem() {}, removeItem() {} };
  try {
    storage = sessionStorage;
  } catch {
    // Then a reload forgets the folds.
  }

  /** Each fold under a name that outlasts an edit: its summary without the numbers, and its turn among those alike. */
  const namedFolds = () => {
    /** @type {Map<string, number>} */
    const seen = new Map();
    return [...document.querySelectorAll("details")].map((fold) => {
      const words = fold.querySelector("summary")?.textContent?.replace(/\d/g, "") ?? "";
      seen.set(words, (seen.get(words) ?? 0) + 1);
      return { fold, name: `${seen.get(words)} ${words}` };
    });
  };

  const reload = () => {
    const folds = Object.fromEntries(namedFolds().map(({ fold, name }) => [name, fold.open]));
    storage.setItem(PLACE_KEY, JSON.stringify({ address: location.href, folds, top: scrollY }));
    location.reload();
  };

  const place = JSON.parse(storage.getItem(PLACE_KEY) ?? "null");
  storage.removeItem(PLACE_KEY);
  if (place?.address === location.href) {
    for (const { fold, name } of namedFolds()) fold.open = place.folds[name] ?? fold.open;
    scrollTo(0, place.top);
  }

  // Errors that were hidden stay so from page to page, until there are others.
  const errors = document.getElementById("docsite-errors");
  const mark = document.getElementById("docsite-failed");
  if (errors instanceof HTMLDialogElement && mark) {
    errors.open = storage.getItem(HIDDEN_KEY) !== version;
    mark.hidden = errors.open;
    errors.addEventListener("close", () => {
      storage.setItem(HIDDEN_KEY, version);
      mark.hidden = false;
      mark.focus();
    });
    mark.addEventListener("click", () => {
      storage.removeItem(HIDDEN_KEY);
      mark.hidden = true;
      errors.show();
    });
  } else {
    storage.removeItem(HIDDEN_KEY);
  }

  let signTimer = 0;
  /** @param {string} words */
  const showSign = (words) => {
    const show = () => document.getElementById("docsite-busy")?.replaceChildren(...(words ? [words] : []));
    clearTimeout(signTimer);
    signTimer = setTimeout(show, words ? QUICK_BUILD : 0);
  };

  /** @type {EventSource | undefined} */
  let events;

  // A browser allows only a few connections to one server, so a hidden tab gives its own up.
  const listenWhileVisible = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("/.docsite/events");
    events.addEventListener("message", (event) => {
      const news = JSON.parse(event.data);
      showSign(news.building ? "Rebuilding…" : "");
      if (news.version !== null && news.version !== version) reload();
    });
    events.addEventListener("error", () => showSign("docsite has stopped, so this page may be old."));
  };

  document.addEventListener("visibilitychange", listenWhileVisible);
  listenWhileVisible();
}
