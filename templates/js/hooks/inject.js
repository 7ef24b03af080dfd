import { stateContext } from "../context.js";
import { fieldsText, HOW_TO_PATCH, procedureText } from "../describe.js";
import { fingerprint } from "../fingerprint.js";
import { noteSession, readSession } from "../session.js";
import { changesOf, changesText } from "../state/judge.js";
import { currentState, isFinalized, shownPath } from "../state/read.js";
import { turnMark } from "../turns.js";

const REPEATABLE_CHARS = 2000;

const UNCHANGED = "The skill state is unchanged since it was last shown above; the state.get tool reads it again.";

/**
 * Injected context stays in history, so a large state is not sent twice.
 * @param {HookCall} call
 * @param {boolean} prompted
 * @returns {HookAnswer}
 */
function injectState({ host, store, origin }, prompted) {
  const session = readSession(store, origin.session);
  // The prompt that follows a cut inside a turn goes on with that turn.
  const turn = prompted && { midTurn: undefined, ...(!session.midTurn && turnMark(store)) };
  if (isFinalized(store)) {
    noteSession(store, origin.session, { ...turn }, session);
    return {};
  }
  const state = currentState(store);
  const sent = fingerprint(state);
  const framed = session.framed === sent ? sent : undefined;
  noteSession(store, origin.session, { ...turn, sent, framed, justStarted: undefined }, session);
  if (framed) return {}; // The plugin's frame holds this very state.
  const known = origin.session !== undefined && session.sent === sent;
  if (known && (session.justStarted || JSON.stringify(state).length > REPEATABLE_CHARS)) return { context: UNCHANGED };
  return { context: stateContext(state, shownPath(store), host.contextSize, host.contextCap) };
}

/** @param {HookCall} call */
export const userPromptSubmit = (call) => injectState(call, true);

/**
 * A machine's install runs this hook in every project, whatever its spec.
 * @param {HookCall} call
 */
export const preToolUse = (call) => (call.store.project.spec.injectEveryTool ? injectState(call, false) : {});

/**
 * @param {HookCall} call
 * @returns {HookAnswer}
 */
export function sessionStartCompact({ host, event, store, origin }) {
  if (readSession(store, origin.session).justCut) {
    noteSession(store, origin.session, { justCut: undefined });
    return {};
  }
  if (isFinalized(store)) return {};
  const state = currentState(store);
  const { spec } = store.project;
  const { contextSize: size, contextCap: cap } = host;
  // When a session opens, its first prompt follows at once, and need not repeat the state.
  noteSession(store, origin.session, { sent: fingerprint(state), framed: undefined, justStarted: event.opensSession });

  const stateSize = size(stateContext(state, shownPath(store), size, cap));
  const guide =
    [`${procedureText(spec)}\n${fieldsText(spec)}\nIn a patch: ${HOW_TO_PATCH}`, procedureText(spec)].find(
      (text) => size(text) < Math.max(cap / 2, cap - stateSize - 2),
    ) ?? "The procedure is too long to repeat here. Read it in the skillstate skill, or with the spec.get tool.";
  return { context: `${stateContext(state, shownPath(store), size, cap - size(guide) - 2)}\n\n${guide}` };
}

/**
 * Tells the summariser what it need not repeat.
 * @param {HookCall} call
 * @returns {HookAnswer}
 */
export function preCompact({ host, store, origin }) {
  if (isFinalized(store)) return {};
  const state = currentState(store);
  /** @param {JsonObject} value */
  const prints = (value) => Object.fromEntries(Object.entries(value).map(([key, field]) => [key, fingerprint(field)]));
  const before = readSession(store, origin.session).compacted;
  noteSession(store, origin.session, { compacted: prints(state), sent: undefined, justCut: undefined });
  const changed = changesText(changesOf(before ?? prints(store.project.spec.initialState), prints(state))) || "nothing";
  const lines = [
    stateContext(state, shownPath(store), host.contextSize, host.contextCap - 1500),
    `Changed since ${before ? "the last compaction" : "the start"}: ${changed.slice(0, 1000)}.`,
    "The state is shown again after the compaction. Spend the summary on what it does not hold.",
  ];
  return { plain: lines.join("\n") };
}
