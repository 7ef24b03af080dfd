/** A session of Pi, as the extension's handlers get it. */
interface PiSession {
  session: string;
  forkOf?: string;
  core: ReturnType<typeof import("../../surface/plugin/core.js").createCore>;
  /** Pi's own context. */
  ctx: JsonObject;
}

/** Adds a handler that never throws. */
type OnPiEvent = (name: string, handle: (event: JsonObject, here: PiSession) => unknown) => void;
