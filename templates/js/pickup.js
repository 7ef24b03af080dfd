import { patchesInOutput, patchInReply } from "./extract.js";
import { noteSession } from "./session.js";
import { outcomeText } from "./state/judge.js";
import { applyPatch } from "./state/write.js";
import { firstFew } from "./text.js";
import { isRepeat, turnMark } from "./turns.js";

/**
 * Applies the patches in a shell command's output.
 * @param {Store} store
 * @param {Origin} origin
 * @param {unknown} command
 * @param {string} output
 * @returns {HookAnswer}
 */
export function pickUpOutput(store, origin, command, output) {
  const { patches, complaint } = patchesInOutput(store.project.spec, command, output);
  const outcomes = patches.map((patch) => applyPatch(store, patch, { ...origin, surface: "shell" }));
  const refusals = outcomes.filter((outcome) => !outcome.ok).map(outcomeText);
  return {
    context: [...firstFew(outcomes.map(outcomeText), 3000), complaint].filter(Boolean).join("\n"),
    notice: [...firstFew(refusals), complaint?.split(/[.:]/)[0]].filter(Boolean).join("\n"),
  };
}

/**
 * Applies the patch that ends a reply. Only a refusal has context, because context makes the model go on.
 * @param {Store} store
 * @param {Origin} origin
 * @param {string} reply
 * @returns {HookAnswer}
 */
export function pickUpReply(store, origin, reply) {
  const { patch, complaint } = patchInReply(reply);
  if (complaint) return { context: complaint, notice: complaint };
  if (patch === undefined || isRepeat(store, origin.session, patch)) return {};
  const outcome = applyPatch(store, patch, { ...origin, surface: "reply" });
  if (!outcome.ok) return { context: outcomeText(outcome), notice: outcomeText(outcome) };
  return { notice: outcome.warnings.join("\n") };
}

/** @type {(store: Store, origin: Origin) => void} */
export const beginTurn = (store, origin) => noteSession(store, origin.session, turnMark(store));
