/**
 * What the terminal's own plugin API shows. The server is told nothing of a clear.
 * @typedef {object} Screen
 * @property {() => string | undefined} shown the session, "" on the start page, and nothing on any other
 * @property {(session: string) => JsonObject | undefined} info
 * @property {(session: string) => boolean} isBusy a session that is left at work goes on beside the next
 * @property {(session: string) => boolean} [hasTab]
 */

const LOOK_MS = 50;

/**
 * A clear goes from a session to the start page, where the next prompt creates another. No event marks either step.
 * @param {Screen} screen
 * @param {(session: string) => (next?: string) => void} clear
 * @returns {() => void} stops it
 */
function watchScreen(screen, clear) {
  let last = "";
  /** @type {{time: number, follow: (next?: string) => void} | undefined} */
  let cleared;
  const timer = setInterval(() => {
    try {
      const shown = screen.shown() ?? last;
      const info = screen.info(shown || last);
      if (shown === last || (shown ? !info : screen.hasTab?.(last))) return;
      const [left, waiting] = [last, cleared];
      [last, cleared] = [shown, undefined];
      // An older session was picked from the list, and has its own task.
      if (waiting) waiting.follow(info?.time.created >= waiting.time ? shown : undefined);
      else if (!shown && info && !info.parentID && !screen.isBusy(left))
        cleared = { time: Date.now() - LOOK_MS, follow: clear(left) };
    } catch {} // The next session begins on main, as it does without this plugin.
  }, LOOK_MS);
  return () => clearInterval(timer);
}

/**
 * The half of the plugin that runs in the terminal: OpenCode 1 calls tui, and OpenCode 2 calls setup.
 * @param {Parameters<typeof watchScreen>[1]} clear
 */
export const terminalPlugin = (clear) => ({
  async tui(/** @type {JsonObject} */ { route, state, lifecycle }) {
    /** @type {Screen} */
    const screen = {
      shown: () => (route.current.name === "home" ? "" : route.current.params?.sessionID),
      info: (id) => state.session.get(id),
      isBusy: (id) => (state.session.status(id)?.type ?? "idle") !== "idle",
    };
    lifecycle.onDispose(watchScreen(screen, clear));
  },
  async setup(/** @type {JsonObject} */ { ui, data }) {
    /** @type {Screen} */
    const screen = {
      shown: () => (ui.router.current().type === "home" ? "" : ui.router.current().sessionID),
      info: (id) => data.session.get(id),
      isBusy: (id) => data.session.status(id) === "running",
      // /new leaves the session's tab open. /clear closes it, a moment after the start page shows (2.2.5).
      hasTab: (id) => ui.tabs.list().some((/** @type {JsonObject} */ tab) => tab.sessionID === id),
    };
    return watchScreen(screen, clear);
  },
});
