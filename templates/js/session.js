import { cleanName } from "./files.js";
import { fileIn, readRecord } from "./folder/read.js";
import { sweepIdle, writeRecord } from "./folder/write.js";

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
