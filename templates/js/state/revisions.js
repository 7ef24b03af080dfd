import { peekRecord, putRecord } from "../folder/records.js";
import { fingerprint } from "../lib/fingerprint.js";
import { isObject, own } from "../lib/json.js";
import { applyChange, changeBetween } from "./change.js";
import { changesOf } from "./judge.js";

/** So often a revision has the whole state. That bounds the work of reading one, and what a damaged one takes along. */
const WHOLE_EVERY = 1000;

const WRITERS_KEPT = 4;

/** @type {(slot: Slot, number: number) => Revision | undefined} */
const readRevision = ({ store, prefix }, number) => peekRecord(store, `${prefix}revisions/${number}.json`);

/**
 * The readable revisions after a number, newest first.
 * @param {Slot} slot
 * @param {Head | undefined} head
 * @param {number} after
 */
export function* revisionsSince(slot, head, after) {
  for (let number = head?.revision ?? -1; head && number > after && number >= head.first; number--) {
    const revision = readRevision(slot, number);
    if (revision) yield revision;
  }
}

/**
 * The state of a revision, as it was written.
 * @type {(slot: Slot, number: number) => JsonObject | undefined} nothing, if that or one that it builds on is damaged
 */
export function stateOfRevision(slot, number) {
  /** @type {Change[]} */
  const changes = [];
  let revision = readRevision(slot, number);
  while (revision?.change) revision = readRevision(slot, number - changes.push(revision.change));
  try {
    return isObject(revision?.state) ? changes.reduceRight(applyChange, revision.state) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Adds a revision to the log, and gives the head that goes with it.
 * @param {Slot} slot
 * @param {Head | undefined} head
 * @param {Write & {revision?: number, time?: string}} write
 * @param {JsonObject} [before] the state that the writer saw, where that is not the head's
 * @returns {Head}
 */
export function addRevision(slot, head, write, before = head?.state ?? slot.spec.initialState) {
  const { surface, session, writer = session ?? "", patch, note, state } = write;
  const { revision = head ? head.revision + 1 : 0, time = new Date().toISOString() } = write;
  const changes = changesOf(surface === "initial" ? {} : before, state);
  const follows = head?.revision === revision - 1 && head.sum === fingerprint(head.state);
  const content = follows && revision % WHOLE_EVERY !== 0 ? { change: changeBetween(head.state, state) } : { state };
  const entry = { revision, time, surface, session, patch, note, changes, ...content };
  putRecord(slot.store, `${slot.prefix}revisions/${revision}.json`, entry);

  /** @type {Head["writers"]} */
  const earlier = head?.writers ?? {};
  const written = (surface === "initial" ? [] : Object.values(changes).flat()).map((field) => {
    const others = (own(earlier, field) ?? []).filter((/** @type {[string]} */ [other]) => other !== writer);
    return [field, [[writer, revision], ...others].slice(0, WRITERS_KEPT)];
  });
  return {
    first: revision,
    initial: slot.spec.initialState,
    step: 0,
    accepted: 0,
    refused: 0,
    ...head,
    revision,
    sum: fingerprint(state),
    writers: { ...earlier, ...Object.fromEntries(written) },
    updatedAt: time,
    state,
  };
}
