import { fieldsText, procedureText } from "../describe.js";
import { readSession } from "../session.js";
import { pendingSkill, pendingText } from "../skills/invoke.js";
import { withProcedure } from "../skills/procedure.js";
import { changesText, unwrapPatch } from "../state/judge.js";
import { currentState } from "../state/read.js";
import { lastRevision, revisionsSince } from "../state/revisions.js";
import { givenArguments } from "../tasks/arguments.js";
import { resolveStore } from "../tasks/resolve.js";
import { savePatch } from "../tasks/save.js";
import { lines } from "../text.js";
import { changeSwitch, isBounded, isWaiting, withBounding } from "./bounding.js";
import { afterCut, observe, planCut, sizeOf } from "./cut.js";
import { frameText, rememberPrompt } from "./frame.js";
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
    bounding.usage.turns++;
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
function withFreshness({ task, store, session }, change) {
  return withBounding(task, session, (bounding) => {
    for (const revision of [...revisionsSince(store, bounding.seenRevision)].reverse()) {
      if (revision.session === session && revision.patch && changesText(revision.changes))
        Object.assign(bounding, { fresh: true, denials: [] });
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
  return withFreshness(main, (bounding) => denialOf(main.task.spec, bounding, call, main.tools));
}

/**
 * Looks at history between two steps.
 * @param {MainAgent} main
 * @param {Entry[]} entries
 * @param {Parameters<typeof planCut>[3]} moment
 * @returns {number | undefined} the index of the first entry to keep, if a cut is due
 */
export const checkHistory = (main, entries, moment) =>
  withFreshness(main, (bounding) => {
    observe(bounding, entries);
    return planCut(main.task.spec, bounding, entries, moment);
  });

/**
 * Saves what a cut drops, and writes its frame.
 * @param {MainAgent} main
 * @param {Entry[]} entries
 * @param {number} keep
 * @param {string} cwd
 */
export const makeCut = (main, entries, keep, cwd) =>
  withFreshness(main, (bounding, state) => {
    const { task, session, tools } = main;
    const dropped = entries.slice(0, keep);
    // In a fresh clone, the first prompts came before the session was bounded.
    for (const entry of bounding.objective ? [] : dropped) {
      if (entry.kind === "prompt" && bounding.serial === 0) rememberPrompt(bounding, entry.text ?? "");
    }
    const history = saveHistory(task, session, dropped);
    const pending = pendingSkill(task, readSession(main.store, session));
    const frame = frameText(withProcedure(task, task.spec), bounding, {
      state,
      revision: Math.max(0, lastRevision(main.store)),
      task: lines(
        task.prefix && `You are on task "${task.name}".`,
        pending && lines(pendingText(pending), procedureText(withProcedure(task, pending)), fieldsText(pending)),
      ),
      tool: tools.write,
      cwd,
      history,
    });
    afterCut(bounding, dropped, sizeOf(entries.slice(keep)));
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

/**
 * @param {MainAgent} main
 * @param {{input?: number, output?: number, cacheRead?: number}} tokens
 */
export function countTokens({ task, session }, { input = 0, output = 0, cacheRead = 0 }) {
  if (!isBounded(task, session)) return;
  withBounding(task, session, ({ usage }) => {
    usage.input += input;
    usage.output += output;
    usage.cacheRead += cacheRead;
  });
}
