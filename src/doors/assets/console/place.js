// Where a person was on each page of the tab's history, for Back and for a reload.

const PLACE = "onceward.place.";

/**
 * Goes to that place once `main` has loaded, and from then on keeps track of it.
 * @type {(main: HTMLElement, signal: AbortSignal) => void}
 */
export function keepPlace(main, signal) {
  history.scrollRestoration = "manual";
  if (!history.state) history.replaceState(String(Math.random()), "");
  const key = PLACE + history.state;
  /** @type {{top?: number, focus?: string}} */
  const { top = 0, focus = "" } = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  const save = () => {
    if (key !== PLACE + history.state) return; // The next page is on its way.
    sessionStorage.setItem(
      key,
      JSON.stringify({ top: scrollY, focus: document.activeElement?.id }),
    );
  };
  const arrive = () => {
    if (main.querySelector(".loading")) return;
    observer.disconnect();
    if (top) scrollTo(0, top);
    document.getElementById(focus)?.focus({ preventScroll: true });
    for (const event of ["scroll", "click"])
      addEventListener(event, save, { signal, capture: true });
  };
  const observer = new MutationObserver(arrive);
  observer.observe(main, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
  arrive();
}
