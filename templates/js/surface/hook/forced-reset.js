// The cut by reset in a host where the hooks force it: one refuses a request, which ends the turn, and the next
// clears history and goes on with the frame.

import { checkCall, takePrompt } from "../../cuts/steps.js";
import { fingerprint } from "../../lib/fingerprint.js";
import { changeSwitch, isBounded, readBounding, readSwitch, withBounding } from "../../session/bounding.js";
import { noteSession, readSession, toldSoFar } from "../../session/record.js";
import { resetCallOf, reviewTranscript } from "./called-reset.js";
import { canBeQuoted, cutAndQuote, entriesSincePatch } from "./quoting-frame.js";

/** @type {(resets: ResetHost, call: HookCall) => ResetCall} */
const asResetCall = (resets, { store, event, payload }) =>
  resetCallOf(resets, store, { ...event, ...resets.read(payload) });

/**
 * Nothing, unless the call is a bounded session's main agent's.
 * @type {(resets: ResetHost, call: HookCall) => ResetCall | undefined}
 */
function boundedCall(resets, call) {
  const { session, agent } = call.caller;
  return session && !agent && isBounded(call.store.task, session) ? asResetCall(resets, call) : undefined;
}

/** @type {(resets: ResetHost, call: HookCall) => void} */
export function boundPrompt(resets, call) {
  if (call.caller.session) takePrompt(asResetCall(resets, call).main, call.event.prompt ?? "");
}

/**
 * Bounding follows a clear, and the next prompt is the objective.
 * @type {(call: HookCall) => HookAnswer}
 */
export function boundAfterClear({ store, caller: { session, server } }) {
  const { active, session: earlier } = readSwitch(store.task);
  const record = readSession(store, earlier);
  if (active && earlier && record.cleared && server && record.server?.pid === server.pid && !store.task.spec.bounded)
    changeSwitch(store.task, ({ serial }) => ({ session, previous: null, serial: serial + 1, started: serial + 1 }));
  return {};
}

/** @type {(resets: ResetHost, call: HookCall) => HookAnswer} */
export function gateCall(resets, call) {
  const bounded = boundedCall(resets, call);
  return { denial: bounded && checkCall(bounded.main, bounded.event.call) };
}

/**
 * The note that asks for a patch. It goes with a result, since changing a request would cost the cache.
 * @type {(resets: ResetHost, call: HookCall) => string | undefined}
 */
export function askBesideResult(resets, call) {
  const bounded = boundedCall(resets, call);
  if (!bounded || resets.host.tools.passesGates(bounded.event.call.tool)) return undefined;
  // The patch that answers a note may be a later call of this step.
  if (readBounding(bounded.main.task, bounded.main.session).asked !== undefined) return undefined;
  return reviewTranscript(bounded, "step").decision?.note;
}

/**
 * Makes a cut that is due, and refuses the request. All that can fail comes before the refusal.
 * @type {(resets: ResetHost, call: HookCall) => HookAnswer}
 */
export function cutBeforeRequest(resets, call) {
  const bounded = boundedCall(resets, call);
  if (!bounded) return {};
  const { main, event } = bounded;
  const { task, store, session } = main;
  const transcript = event.transcript(1);
  const newest = transcript?.entries.at(-1);
  const moment = newest?.kind === "prompt" ? "prompt" : "step";
  const { decision, notice } = reviewTranscript(bounded, moment, undefined, transcript);
  if (!transcript || !newest || !decision) return { notice };
  const isDue = decision.keep !== undefined;
  const needsPatch = isDue && !canBeQuoted(entriesSincePatch(main, transcript.entries).slice(0, -1));
  withBounding(task, session, (bounding) => {
    if (decision.note) bounding.asked = undefined; // The next result asks.
    if (needsPatch) bounding.fresh = false;
  });
  const record = readSession(store, session);
  // A frame that is still waiting shows that the hook which takes it does not run.
  if (!isDue || needsPatch || newest.isUnquotable || transcript.isBusy || record.cut) return {};
  const { frame, state } = cutAndQuote(main, transcript.entries, event.cwd);
  const next = moment === "prompt" ? "Now answer the user's latest message." : "Go on with your work.";
  // What came with a prompt that is cut at once has not reached the model.
  const offered = { sent: fingerprint(state), told: moment === "prompt" ? record.told : toldSoFar(record) };
  noteSession(store, session, { cut: { after: newest.id, frame: `${frame}\n\n${next}`, offered } }, record);
  return readSession(store, session).cut ? { denial: "skillstate is cutting history" } : {};
}

/**
 * The frame, if the turn has ended for a cut.
 * @type {(resets: ResetHost, call: HookCall) => HookAnswer | undefined}
 */
export function takeFrame(resets, { store, caller: { session }, payload }) {
  const record = readSession(store, session);
  const { cut } = record;
  if (!cut) return undefined;
  const isNow = resets.read(payload).transcript(1)?.entries.at(-1)?.id === cut.after;
  // Another hook may block the frame, so it counts as sent only when the turn goes on.
  const framed = { sent: undefined, guideDue: undefined, offered: cut.offered };
  noteSession(store, session, { cut: undefined, ...(isNow && framed) }, record);
  return isNow ? { frame: cut.frame, notice: "history was cut, and the work goes on from the state" } : undefined;
}
