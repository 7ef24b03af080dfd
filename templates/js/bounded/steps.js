import { changesText, unwrapPatch } from "../state/judge.js";
import { currentState, openStore, readMeta } from "../state/read.js";
import { revisionsSince } from "../state/revisions.js";
import { applyPatch } from "../state/write.js";
import { afterCut, observe, planCut, sizeOf } from "./cut.js";
import { frameText, rememberPrompt } from "./frame.js";
import { gateCall, patchesAnonymously, readAction } from "./gate.js";
import { saveHistory } from "./history.js";
import { changeSwitch, isBounded, isWaiting, withRun } from "./runs.js";

/** @typedef {{project: Project, session: string, tool: string}} Seat a session's main agent, and its tool that patches */

/**
 * A person's prompt. It may be the one that `skillstate start` has been waiting for.
 * @param {Seat} seat
 * @param {string} text
 */
export function takePrompt({ project, session }, text) {
  if (isWaiting(project)) changeSwitch(project, (now) => ({ session: now.session ?? session }));
  if (!isBounded(project, session)) return;
  withRun(project, session, (run) => {
    run.usage.turns++;
    if (text.trim()) rememberPrompt(run, text.trim());
  });
}

/**
 * Changes a run, after looking for the session's own new patches. An unreadable state throws, so that nothing is
 * gated or cut when no patch could be written.
 * @template T
 * @param {Seat} seat
 * @param {(run: Run, state: JsonObject) => T} change
 */
function withFreshness({ project, session }, change) {
  const store = openStore(project);
  return withRun(project, session, (run) => {
    for (const revision of [...revisionsSince(store, run.seenRevision)].reverse()) {
      const own = revision.session === undefined ? run.expectsPatch : revision.session === session;
      if (own && revision.patch && changesText(revision.changes)) Object.assign(run, { fresh: true, denials: [] });
      run.seenRevision = revision.revision;
    }
    return change(run, currentState(store));
  });
}

/**
 * @param {Seat} seat
 * @param {Action} call
 * @returns {string | undefined} the reason for a denial
 */
export function checkCall(seat, call) {
  if (!isBounded(seat.project, seat.session)) return undefined;
  return withFreshness(seat, (run) => {
    const denial = gateCall(seat.project.spec, run, call, seat.tool);
    run.expectsPatch ||= !denial && patchesAnonymously(call);
    return denial;
  });
}

/**
 * Looks at history between two steps.
 * @param {Seat} seat
 * @param {Entry[]} entries
 * @param {Parameters<typeof planCut>[3]} moment
 * @returns {number | undefined} the index of the first entry to keep, if a cut is due
 */
export const checkHistory = (seat, entries, moment) =>
  withFreshness(seat, (run) => {
    run.expectsPatch = false;
    observe(run, entries);
    return planCut(seat.project.spec, run, entries, moment);
  });

/**
 * Saves what a cut drops, and writes its frame.
 * @param {Seat} seat
 * @param {Entry[]} entries
 * @param {number} keep
 * @param {string} cwd
 */
export const makeCut = (seat, entries, keep, cwd) =>
  withFreshness(seat, (run, state) => {
    const { project, session, tool } = seat;
    const dropped = entries.slice(0, keep);
    // In a fresh clone, the first prompts came before there was a run.
    for (const entry of run.objective ? [] : dropped) {
      if (entry.kind === "prompt" && run.serial === 0) rememberPrompt(run, entry.text ?? "");
    }
    const history = saveHistory(project, session, dropped);
    const frame = frameText(project.spec, run, {
      state,
      step: readMeta(openStore(project)).step ?? 0,
      tool,
      cwd,
      history,
    });
    afterCut(run, dropped, sizeOf(entries.slice(keep)));
    return { frame, state };
  });

/**
 * The update tool: a patch, and with it the call that the exact gate will let through.
 * @param {Seat} seat
 * @param {JsonObject} args
 * @param {string} [agent] a sub-agent, which writes to its own state and is never gated
 */
export function updateState({ project, session }, args, agent) {
  const action = readAction(unwrapPatch(args.action));
  const outcome = applyPatch(openStore(project, agent), args.patch, { surface: "plugin", session });
  if (!outcome.ok || agent || !isBounded(project, session)) return { outcome };
  withRun(project, session, (run) => Object.assign(run, { pendingAction: action }));
  return { outcome, action };
}

/**
 * @param {Seat} seat
 * @param {{input?: number, output?: number, cacheRead?: number}} tokens
 */
export function countTokens({ project, session }, { input = 0, output = 0, cacheRead = 0 }) {
  if (!isBounded(project, session)) return;
  withRun(project, session, ({ usage }) => {
    usage.input += input;
    usage.output += output;
    usage.cacheRead += cacheRead;
  });
}
