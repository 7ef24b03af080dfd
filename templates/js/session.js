import { cleanName } from "./files.js";
import { fileIn, readRecord } from "./folder/read.js";
import { sweepIdle, writeRecord } from "./folder/write.js";
import { canonical, equal } from "./json.js";
import { unwrapPatch } from "./state/judge.js";
import { revisionNumbers, revisionsSince } from "./state/revisions.js";

/** @type {(store: Store, session: unknown) => string} */
const sessionFile = (store, session) => `${store.prefix}sessions/${cleanName(session) || "unnamed"}.json`;

/**
 * What a session has been sent, and where its turn began.
 * @type {(store: Store, session: unknown) => JsonObject}
 */
export const readSession = (store, session) => readRecord(store.project, sessionFile(store, session)) ?? {};

/**
 * Notes something about a session. A note that cannot be saved only costs a repeated injection.
 * @param {Store} store
 * @param {unknown} session
 * @param {JsonObject} members
 * @param {JsonObject} old the record, if the caller has just read it
 */
export function noteSession(store, session, members, old = readSession(store, session)) {
  const file = sessionFile(store, session);
  const record = { ...old, ...members };
  if (JSON.stringify(record) === JSON.stringify(old)) return;
  try {
    if (!fileIn(store.project, file)) sweepIdle(store.project, `${store.prefix}sessions/`);
    writeRecord(store.project, file, record);
  } catch {}
}

/**
 * A short stand-in for a value. Loading node:crypto would cost more than the rest of a hook.
 * @param {unknown} value
 */
export function fingerprint(value) {
  // The hash reads four bytes at a time, so three spaces keep the last few from being left out.
  const bytes = new TextEncoder().encode(`${JSON.stringify(value)}   `);
  const words = new Uint32Array(bytes.buffer, 0, bytes.length >> 2);
  let a = 0x811c9dc5;
  let b = bytes.length;
  for (let i = 0; i < words.length; i++) {
    a = Math.imul(a ^ (a >>> 13) ^ words[i], 0x9e3779b1);
    b = (((b << 5) | (b >>> 27)) + a) | 0;
  }
  return `${(a >>> 0).toString(36)}-${(b >>> 0).toString(36)}`;
}

/** @param {Store} store */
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
