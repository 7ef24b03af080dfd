import { stateText } from "../context.js";
import { fieldsText, HOW_TO_PATCH, procedureText } from "../describe.js";
import { fingerprint } from "../fingerprint.js";
import { equal } from "../json.js";
import { noteSession, readSession, turnStart } from "../session.js";
import { changesOf, changesText } from "../state/judge.js";
import { currentState, shownPath } from "../state/read.js";
import { isOverFor, taskNews } from "../tasks/notices.js";

const REPEATABLE_CHARS = 2000;

const READ_ONLY_ADVICE =
  'In this mode the host refuses that tool. To save, end your reply with {"state_patch": {...}}, which takes "task" and "done" too.';

/**
 * A plugin offers a write tool of its own in a session that lacks our server.
 * @type {(record: JsonObject, host: Host) => ToolNames}
 */
const toolsIn = ({ writeTool }, { tools }) => ({ ...tools, write: writeTool ?? tools.write });

/** @type {(call: HookCall, state: JsonObject, reserved: number) => string} */
const fittedState = ({ host, store, caller }, state, reserved) =>
  stateText(state, shownPath(store), caller.tools, host.contextSize, host.contextCap - reserved);

/**
 * Injected context stays in history, so a large state is not sent twice.
 * @param {HookCall} call
 * @param {boolean} prompted
 * @returns {HookAnswer}
 */
function injectState(call, prompted) {
  const { host, event, store, caller } = call;
  const record = readSession(store, caller.session);
  caller.tools = toolsIn(record, host);
  const known = { ...record, ...(!prompted && record.offered) };
  const { state, ...news } = taskNews(store, caller, known.told);
  const sent = state ? fingerprint(state) : known.sent;
  const framed = record.framed === sent ? sent : undefined;
  // Another hook may block the prompt, and this context with it. So it counts as sent only when the turn goes on.
  const shown = { sent, told: news.told };
  const isNew = !equal(shown, { sent: record.sent, told: record.told });
  const noted = prompted
    ? {
        offered: isNew ? shown : undefined,
        midTurn: undefined,
        ...(!record.midTurn && turnStart(store, caller, event.prompt, news.told.revision)),
      }
    : { ...shown, offered: undefined };
  noteSession(store, caller.session, { ...noted, framed, justStarted: undefined }, record);

  const after = [state && prompted && event.readOnly && READ_ONLY_ADVICE, news.text].filter(Boolean).join("\n");
  let text = "";
  // The plugin's frame may hold this very state.
  if (state && !framed) {
    const repeats = caller.session !== undefined && known.sent === sent;
    text =
      repeats && (record.justStarted || JSON.stringify(state).length > REPEATABLE_CHARS)
        ? `The skill state is unchanged since it was last shown above; ${host.tools.read} reads it again.`
        : fittedState(call, state, host.contextSize(after) + 1);
  }
  return { context: [text, after].filter(Boolean).join("\n"), notice: news.notice };
}

/** @param {HookCall} call */
export const userPromptSubmit = (call) => injectState(call, true);

/**
 * A machine's install runs this hook in every project, whatever its spec.
 * @param {HookCall} call
 */
export const preToolUse = (call) => (call.store.task.spec.injectEveryTool ? injectState(call, false) : {});

/**
 * @param {HookCall} call
 * @returns {HookAnswer}
 */
export function sessionStartCompact(call) {
  const { host, event, store, caller } = call;
  const record = readSession(store, caller.session);
  caller.tools = toolsIn(record, host);
  if (record.justCut) {
    noteSession(store, caller.session, { justCut: undefined }, record);
    return {};
  }
  // The model has lost what it was told, but the revision that it last saw still counts.
  const { task, revision } = { ...record.told, ...record.offered?.told };
  const { state, text, notice, told } = taskNews(store, caller, { task, revision });
  // When a session opens, its first prompt follows at once, and need not repeat the state.
  const shown = { sent: state && fingerprint(state), framed: undefined, justStarted: event.opensSession };
  noteSession(store, caller.session, { ...shown, told, offered: undefined }, record);
  if (!state) return { context: text, notice };

  const { spec } = store.task;
  const { contextSize: size, contextCap } = host;
  const cap = contextCap - size(text) - 1;
  const stateSize = size(fittedState(call, state, size(text) + 1));
  const guide =
    [`${procedureText(spec)}\n${fieldsText(spec)}\nIn a patch: ${HOW_TO_PATCH}`, procedureText(spec)].find(
      (candidate) => size(candidate) < Math.max(cap / 2, cap - stateSize - 2),
    ) ?? "The procedure is too long to repeat here. Read it in the skillstate skill.";
  const shownState = [fittedState(call, state, size(text) + size(guide) + 3), text].filter(Boolean).join("\n");
  return { context: `${shownState}\n\n${guide}`, notice };
}

/**
 * Tells the summariser what it need not repeat.
 * @param {HookCall} call
 * @returns {HookAnswer}
 */
export function preCompact(call) {
  const { store, caller } = call;
  if (isOverFor(store, caller.session)) return {};
  const state = currentState(store);
  /** @param {JsonObject} value */
  const prints = (value) => Object.fromEntries(Object.entries(value).map(([key, field]) => [key, fingerprint(field)]));
  const { compacted: before, offered } = readSession(store, caller.session);
  const forgotten = { ...offered, offered: undefined, sent: undefined, justCut: undefined };
  noteSession(store, caller.session, { ...forgotten, compacted: prints(state) });
  const changed = changesText(changesOf(before ?? prints(store.task.spec.initialState), prints(state))) || "nothing";
  const lines = [
    fittedState(call, state, 1500),
    `Changed since ${before ? "the last compaction" : "the start"}: ${changed.slice(0, 1000)}.`,
    "The state is shown again after the compaction. Spend the summary on what it does not hold.",
  ];
  return { plain: lines.join("\n") };
}
