import { fileIn, readRecord } from "../folder/read.js";
import { sweepIdle, writeRecord } from "../folder/write.js";
import { cleanName } from "../lib/files.js";
import { shorten } from "../lib/text.js";
import { lastRevision } from "../state/revisions.js";

const PROMPT_CHARS = 4000;

/**
 * A session's record goes with it from task to task. A sub-agent has one of its own.
 * @param {Store} store
 */
const sessionFolder = (store) => `${store.agent && store.prefix}sessions/`;

/** @type {(store: Store, session: unknown) => string} */
export const sessionFile = (store, session) => `${sessionFolder(store)}${cleanName(session) || "unnamed"}.json`;

/**
 * What a session has been sent, and where its turn began.
 * @type {(store: Store, session: unknown) => JsonObject}
 */
export const readSession = (store, session) => readRecord(store.task, sessionFile(store, session)) ?? {};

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
    if (!fileIn(store.task, file)) {
      sweepIdle(store.task, sessionFolder(store));
      record.firstSeen = Date.now();
    }
    writeRecord(store.task, file, record);
  } catch {}
}

/**
 * What a session notes when a turn begins. The prompt is the objective of a task that the turn creates.
 * @type {(store: Store, caller: Caller, prompt?: string, revision?: number) => JsonObject}
 */
export const turnStart = (store, { server }, prompt, revision = lastRevision(store)) => ({
  turn: { [store.task.name]: revision },
  prompt: prompt && shorten(prompt.trim(), PROMPT_CHARS),
  cleared: undefined,
  ...(server && { server }),
});

/**
 * What a session knows of its task in the middle of a turn.
 * @type {(record: JsonObject) => Told | undefined}
 */
export const toldSoFar = (record) => record.offered?.told ?? record.told;
