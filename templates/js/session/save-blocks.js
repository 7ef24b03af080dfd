import { firstFew, lines } from "../lib/text.js";
import { outcomeText } from "../state/judge.js";
import { callInReply, callsInOutput } from "./find-blocks.js";
import { pendingSkill } from "./invoke.js";
import { readSession } from "./record.js";
import { withoutRepeats } from "./repeats.js";
import { savePatch } from "./save.js";

/**
 * Applies the patches in a shell command's output.
 * @param {Store} store the caller's
 * @param {Caller} caller
 * @param {unknown} command
 * @param {string} output
 * @returns {HookAnswer}
 */
export function saveFromOutput(store, caller, command, output) {
  const { task } = store;
  // The spec that a patch will go to says whose output is trusted.
  const pending = output.includes("state_patch") && pendingSkill(task, readSession(store, caller.session));
  const { calls, complaint } = callsInOutput(pending || task.spec, command, output);
  const outcomes = calls.map((args) => savePatch(task, caller, "shell", args).outcome);
  const refusals = outcomes.filter((outcome) => !outcome.ok).map(outcomeText);
  return {
    context: lines(...firstFew(outcomes.map(outcomeText), 6000), complaint),
    notice: lines(...firstFew(refusals), complaint?.split(/[.:]/)[0]),
  };
}

/**
 * Applies the patch that ends a reply. Only a refusal has context, because context makes the model go on.
 * @param {Store} store the caller's
 * @param {Caller} caller
 * @param {string} reply
 * @returns {HookAnswer}
 */
export function saveFromReply(store, caller, reply) {
  const { call, complaint } = callInReply(reply);
  if (complaint) return { context: complaint, notice: complaint };
  const args = call && withoutRepeats(store, caller.session, call);
  if (!args) return {};
  const { outcome } = savePatch(store.task, caller, "reply", args);
  if (!outcome.ok) return { context: outcomeText(outcome), notice: outcomeText(outcome) };
  return { notice: outcome.warnings.join("\n") };
}
