import { lines } from "../lib/text.js";
import { changeSwitch, isBounded, isWaiting, withBounding } from "../session/bounding.js";
import { pendingSkill, pendingText } from "../session/invoke.js";
import { readSession } from "../session/record.js";
import { resolveStore } from "../session/resolve.js";
import { savePatch } from "../session/save.js";
import { fieldsText, procedureText } from "../state/describe.js";
import { changesText, unwrapPatch } from "../state/judge.js";
import { currentState } from "../state/read.js";
import { lastRevision, revisionsSince } from "../state/revisions.js";
import { givenArguments } from "../task/arguments.js";
import { withProcedure } from "../task/procedure.js";
import { decideOnCut, noteCut, notePatch } from "./cut.js";
import { askingText, frameText, ordersAfter, rememberPrompt } from "./frame.js";
import { denialOf, readAction } from "./gate.js";
import { saveHistory } from "./history.js";

/**
 * A person's prompt. It may be the one that `skillstate start` has been waiting for.
 * @param {MainAgent} main
 * @param {string} text
 */
export function takePrompt({ task, session }, text) {
  if (isWaiting(task)) changeSwitch(task, (now) => ({ session: now.session ?? session }));
  if (!isBounded(task, session)) return;
  withBounding(task, session, (bounding) => {
    if (text.trim()) rememberPrompt(bounding, text.trim());
  });
}

/**
 * Changes a session's bounding, after looking for its own new patches. An unreadable state throws, so that nothing
 * is gated or cut when no patch could be written.
 * @template T
 * @param {MainAgent} main
 * @param {(bounding: Bounding, state: JsonObject) => T} change
 */
function withNewPatchesNoted({ task, store, session }, change) {
  return withBounding(task, session, (bounding) => {
    for (const revision of [...revisionsSince(store, bounding.seenRevision)].reverse()) {
      if (revision.session === session && revision.patch && changesText(revision.changes))
        notePatch(bounding, JSON.stringify(revision.patch).length);
      bounding.seenRevision = revision.revision;
    }
    return change(bounding, currentState(store));
  });
}

/**
 * @param {MainAgent} main
 * @param {Action} call
 * @returns {string | undefined} the reason for a denial
 */
export function checkCall(main, call) {
  if (!isBounded(main.task, main.session)) return undefined;
  return withNewPatchesNoted(main, (bounding) => denialOf(main.task.spec, bounding, call, main.tools));
}

/** @type {(main: MainAgent, bounding: Bounding, state: JsonObject, place: {cwd: string, history: string}) => string} */
export function frameOf({ task, store, session, tools, opening }, bounding, state, place) {
  const record = readSession(store, session);
  const pending = pendingSkill(task, record);
  return frameText(withProcedure(task, task.spec), bounding, {
    ...place,
    opening,
    state,
    revision: Math.max(0, lastRevision(store)),
    task: lines(
      task.prefix && `You are on task "${task.name}".`,
      pending && lines(pendingText(pending), procedureText(withProcedure(task, pending)), fieldsText(pending)),
    ),
    tool: tools.write,
    refused: record.refused,
  });
}

/**
 * Looks at history before a request.
 * @param {MainAgent} main
 * @param {Entry[]} entries
 * @param {Moment} moment
 * @param {{note?: string, cold?: boolean}} known the host's own way to ask, and its word on the cache
 * @returns {Decision}
 */
export const reviewHistory = (main, entries, moment, { note = askingText(main.tools.write), cold } = {}) =>
  withNewPatchesNoted(main, (bounding, state) => {
    const { spec, root } = main.task;
    const orders = ordersAfter(bounding.orders, entries);
    // The host's own compaction may drop what replaced or ended an order, and no cut would see it.
    bounding.orders &&= orders.filter(({ label }) => bounding.orders?.some((kept) => kept.label === label));
    bounding.frameChars = frameOf(main, { ...bounding, orders }, state, { cwd: root, history: root }).length;
    const idleSeconds = (Date.now() - (bounding.reviewedAt ?? Date.now())) / 1000;
    bounding.reviewedAt = Date.now();
    const isCold = cold ?? idleSeconds > (spec.cacheSeconds ?? Infinity);
    return decideOnCut(spec, main.costs, bounding, { entries, moment, note, cold: isCold });
  });

/**
 * Saves what a cut drops, and writes its frame.
 * @param {MainAgent} main
 * @param {Entry[]} entries
 * @param {number} keep
 * @param {string} cwd
 */
export const makeCut = (main, entries, keep, cwd) =>
  withNewPatchesNoted(main, (bounding, state) => {
    const dropped = entries.slice(0, keep);
    // In a fresh clone, the first prompts came before the session was bounded.
    for (const entry of bounding.objective ? [] : dropped) {
      if (entry.kind === "prompt" && bounding.serial === 0) rememberPrompt(bounding, entry.text ?? "");
    }
    bounding.orders = ordersAfter(bounding.orders, dropped);
    const frame = frameOf(main, bounding, state, { cwd, history: saveHistory(main.task, main.session, dropped) });
    noteCut(main.task.spec, main.costs, bounding, { entries, keep, frameChars: frame.length });
    return { frame, state };
  });

/**
 * A plugin's write tool: a patch, and with it the call that the exact gate will let through. A sub-agent is never gated.
 * @param {Project} project
 * @param {Caller & {session: string}} caller
 * @param {JsonObject} args
 */
export function saveAndAnnounce(project, caller, args) {
  const action = readAction(givenArguments({ action: unwrapPatch(args.action) }).action);
  const { store, outcome } = savePatch(project, caller, "plugin", args);
  const { task } = resolveStore(project, caller);
  if (!outcome.ok || caller.agent || !isBounded(task, caller.session)) return { store, outcome };
  withBounding(task, caller.session, (bounding) => Object.assign(bounding, { pendingAction: action }));
  return { store, outcome, action };
}
