import { changesText, unwrapPatch } from "../state/judge.js";
import { currentState, openStore, readMeta } from "../state/read.js";
import { revisionsSince } from "../state/revisions.js";
import { applyPatch } from "../state/write.js";
import { changeSwitch, isBounded, isWaiting, withBounding } from "./bounding.js";
import { afterCut, observe, planCut, sizeOf } from "./cut.js";
import { frameText, rememberPrompt } from "./frame.js";
import { denialOf, patchesAnonymously, readAction } from "./gate.js";
import { saveHistory } from "./history.js";

/**
 * A person's prompt. It may be the one that `skillstate start` has been waiting for.
 * @param {MainAgent} main
 * @param {string} text
 */
export function takePrompt({ project, session }, text) {
  if (isWaiting(project)) changeSwitch(project, (now) => ({ session: now.session ?? session }));
  if (!isBounded(project, session)) return;
  withBounding(project, session, (bounding) => {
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
function withFreshness({ project, session }, change) {
  const store = openStore(project);
  return withBounding(project, session, (bounding) => {
    for (const revision of [...revisionsSince(store, bounding.seenRevision)].reverse()) {
      const own = revision.session === undefined ? bounding.expectsPatch : revision.session === session;
      if (own && revision.patch && changesText(revision.changes)) Object.assign(bounding, { fresh: true, denials: [] });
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
  if (!isBounded(main.project, main.session)) return undefined;
  return withFreshness(main, (bounding) => {
    const denial = denialOf(main.project.spec, bounding, call, main.tools);
    bounding.expectsPatch ||= !denial && patchesAnonymously(call, main.tools);
    return denial;
  });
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
    bounding.expectsPatch = false;
    observe(bounding, entries);
    return planCut(main.project.spec, bounding, entries, moment);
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
    const { project, session, tools } = main;
    const dropped = entries.slice(0, keep);
    // In a fresh clone, the first prompts came before the session was bounded.
    for (const entry of bounding.objective ? [] : dropped) {
      if (entry.kind === "prompt" && bounding.serial === 0) rememberPrompt(bounding, entry.text ?? "");
    }
    const history = saveHistory(project, session, dropped);
    const frame = frameText(project.spec, bounding, {
      state,
      step: readMeta(openStore(project)).step ?? 0,
      tool: tools.update,
      cwd,
      history,
    });
    afterCut(bounding, dropped, sizeOf(entries.slice(keep)));
    return { frame, state };
  });

/**
 * The update tool: a patch, and with it the call that the exact gate will let through.
 * @param {MainAgent} main
 * @param {JsonObject} args
 * @param {string} [agent] a sub-agent, which writes to its own state and is never gated
 */
export function updateState({ project, session }, args, agent) {
  const action = readAction(unwrapPatch(args.action));
  const outcome = applyPatch(openStore(project, agent), args.patch, { surface: "plugin", session });
  if (!outcome.ok || agent || !isBounded(project, session)) return { outcome };
  withBounding(project, session, (bounding) => Object.assign(bounding, { pendingAction: action }));
  return { outcome, action };
}

/**
 * @param {MainAgent} main
 * @param {{input?: number, output?: number, cacheRead?: number}} tokens
 */
export function countTokens({ project, session }, { input = 0, output = 0, cacheRead = 0 }) {
  if (!isBounded(project, session)) return;
  withBounding(project, session, ({ usage }) => {
    usage.input += input;
    usage.output += output;
    usage.cacheRead += cacheRead;
  });
}
