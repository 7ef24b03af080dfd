// For hosts with no event after a compaction: the state and the procedure are due until a result or a prompt has
// carried them.

import { withLock } from "../../folder/lock.js";
import { noteSession, readSession, sessionFile, toldSoFar } from "../../session/record.js";
import { sessionStartCompact } from "./inject.js";

/** @param {JsonObject} record */
const isGuideDue = (record) => record.offered?.guideDue ?? record.guideDue;

/**
 * Where an event precedes a compaction. The model loses what it was told, but the revision that it last saw still counts.
 * @param {HookCall} call
 * @returns {HookAnswer}
 */
export function noteCompaction({ store, caller }) {
  const record = readSession(store, caller.session);
  const { task, revision } = toldSoFar(record) ?? {};
  const forgotten = { offered: undefined, sent: undefined, told: { task, revision } };
  noteSession(store, caller.session, { ...forgotten, guideDue: true }, record);
  return {};
}

/**
 * Where only a request shows that history was compacted. What a hook adds to a request is not kept, so they stay due.
 * @param {HookCall} call
 * @param {string} compaction tells this one from the last
 */
export function guideForRequest(call, compaction) {
  const { store, caller } = call;
  const record = readSession(store, caller.session);
  if (record.compaction === compaction && !isGuideDue(record)) return undefined;
  const { context } = sessionStartCompact(call);
  noteSession(store, caller.session, { compaction, guideDue: true, sent: undefined, told: toldSoFar(record) });
  return context;
}

/**
 * Gives them to one of the results that follow, however many come at once.
 * @param {HookCall} call
 * @returns {HookAnswer | undefined}
 */
export function guideForResult(call) {
  const { store, caller } = call;
  const isDue = () => isGuideDue(readSession(store, caller.session));
  if (!isDue()) return undefined;
  return withLock(store.task, sessionFile(store, caller.session), () =>
    isDue() ? sessionStartCompact(call) : undefined,
  );
}
