import { canonical, equal } from "./json.js";
import { readSession } from "./session.js";
import { unwrapPatch } from "./state/judge.js";
import { revisionNumbers, revisionsSince } from "./state/revisions.js";

/**
 * What a session notes when a turn begins.
 * @param {Store} store
 */
export const turnMark = (store) => ({ turnRevision: revisionNumbers(store)[0] ?? -1 });

/**
 * Models repeat in their closing block what they sent by tool, and an $append must not land twice.
 * @param {Store} store
 * @param {string | undefined} session
 * @param {unknown} given
 */
export function isRepeat(store, session, given) {
  const patch = unwrapPatch(given);
  if (canonical(patch) === "{}") return true; // It would only reopen a finalized task.
  for (const revision of revisionsSince(store, readSession(store, session).turnRevision ?? -1)) {
    if ((revision.session ?? session) === session && equal(revision.patch, patch)) return true;
  }
  return false;
}
