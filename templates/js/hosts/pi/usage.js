/**
 * Records the usage that Pi stores with no event for an extension: that of the requests which keep its cache warm, and
 * what tools and other extensions report.
 * @param {OnPiEvent} on
 */
export function followAsides(on) {
  /** The entries that a session began with were counted where they were made. */
  let seen = Infinity;
  on("session_start", (_, { ctx }) => {
    seen = ctx.sessionManager.getEntries().length;
  });
  for (const event of ["turn_start", "agent_end", "session_shutdown"]) {
    on(event, async (_, { core, session, ctx }) => {
      const entries = ctx.sessionManager.getEntries();
      const added = entries.slice(seen);
      seen = entries.length;
      for (const { type, usage, message } of added) {
        const tokens = type === "usage" ? usage : message?.role === "toolResult" && message.usage;
        if (tokens) await core.asideEnded(session, tokens);
      }
    });
  }
}
