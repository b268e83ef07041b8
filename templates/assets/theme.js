// Light and dark. It runs before the page is painted, so that a stored choice never flashes the other one.
(() => {
  const KEY = "docsite-theme";
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);

  /** @param {(storage: Storage) => void} use */
  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      // The browser refuses storage, so a choice lasts only for this page.
    }
  }

  /** @param {string | null} theme `null` follows the system. */
  function show(theme) {
    if (theme) root.dataset.theme = theme;
    else delete root.dataset.theme;
  }

  const label = () => document.querySelector("[data-theme-toggle]")?.setAttribute("aria-pressed", String(isDark()));

  function showStored() {
    withStorage((storage) => show(storage.getItem(KEY)));
    label();
  }

  showStored();
  // The choice may be made in another tab, or while this page is kept for the Back button.
  addEventListener("storage", showStored);
  addEventListener("pageshow", ({ persisted }) => persisted && showStored());

  addEventListener("DOMContentLoaded", () => {
    const toggle = document.querySelector("[data-theme-toggle]");
    if (!(toggle instanceof HTMLElement)) return;
    toggle.addEventListener("click", () => {
      const dark = !isDark();
      // Choosing what the system has goes back to following it.
      const theme = dark === system.matches ? null : dark ? "dark" : "light";
      show(theme);
      withStorage((storage) => (theme ? storage.setItem(KEY, theme) : storage.removeItem(KEY)));
      label();
    });
    system.addEventListener("change", label);
    label();
    toggle.hidden = false;
  });
})();
