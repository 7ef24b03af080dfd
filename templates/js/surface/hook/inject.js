import { fingerprint } from "../../lib/fingerprint.js";
import { equal } from "../../lib/json.js";
import { lines } from "../../lib/text.js";
import { readSwitch } from "../../session/bounding.js";
import { invokeSkills, isAtWorkOn, pendingSkill, pendingText } from "../../session/invoke.js";
import { isFinishedFor, taskNews } from "../../session/notices.js";
import { noteSession, readSession, turnStart } from "../../session/record.js";
import { changesOf, changesText } from "../../state/judge.js";
import { currentState } from "../../state/read.js";
import { hasSkills } from "../../task/skills.js";
import { fittedState, stateWithGuide } from "./guide.js";

const REPEATABLE_CHARS = 2000;

export const READ_ONLY_ADVICE =
  'In this mode the host refuses that tool. To save, end your reply with {"state_patch": {...}}, which takes "task" and "done" too.';

/**
 * A plugin offers a write tool of its own in a session that lacks our server.
 * @type {(record: JsonObject, host: Host) => ToolNames}
 */
const toolsIn = ({ writeTool }, { tools }) => ({ ...tools, write: writeTool ?? tools.write });

/**
 * Injected context stays in history, so a large state is not sent twice.
 * @param {HookCall} call
 * @param {boolean} prompted
 * @param {string} [skillNote]
 * @returns {HookAnswer}
 */
function injectState(call, prompted, skillNote) {
  const { host, event, store, caller } = call;
  const record = readSession(store, caller.session);
  caller.tools = toolsIn(record, host);
  const known = { ...record, ...(!prompted && record.offered) };
  const { state, ...news } = taskNews(store, caller, known.told, Boolean(record.invoked || known.guideDue));
  const sent = state ? fingerprint(state) : known.sent;
  const framed = record.framed === sent ? sent : undefined;
  // Another hook may block the prompt, and this context with it. So it counts as sent only when the turn goes on.
  const shown = { sent, told: news.told, guideDue: known.guideDue && false };
  const isNew = !equal(shown, { sent: record.sent, told: record.told, guideDue: record.guideDue });
  const noted = prompted
    ? {
        offered: isNew ? shown : undefined,
        ...turnStart(store, caller, event.prompt, news.told.revision),
      }
    : { ...shown, offered: undefined };
  noteSession(store, caller.session, { ...noted, framed, justStarted: undefined }, record);

  const pending = prompted ? pendingSkill(store.task, record) : undefined;
  const after = lines(
    state && prompted && event.readOnly && READ_ONLY_ADVICE,
    news.text,
    prompted && (skillNote || pendingText(pending)),
  );
  if (state && known.guideDue)
    return { context: stateWithGuide(call, state, after, pending ?? store.task.spec), notice: news.notice };
  let text = "";
  // The plugin's frame may hold this very state.
  if (state && !framed) {
    const repeats = caller.session !== undefined && known.sent === sent;
    text =
      repeats && (record.justStarted || JSON.stringify(state).length > REPEATABLE_CHARS)
        ? `The skill state is unchanged since it was last shown above; ${host.tools.read} reads it again.`
        : fittedState(call, state, host.contextSize(after) + 1);
  }
  return { context: lines(text, after), notice: news.notice };
}

/**
 * Tells a session once that it should be bounded, and that no plugin has taken it up.
 * @param {HookCall} call
 */
function missingPlugin({ host, store, caller }) {
  if (!host.withoutPlugin) return undefined;
  const { active, session } = readSwitch(store.task);
  if (!active || (session !== null && !store.task.spec.bounded)) return undefined;
  const record = readSession(store, caller.session);
  if (record.writeTool || record.toldOfPlugin) return undefined;
  noteSession(store, caller.session, { toldOfPlugin: true }, record);
  return host.withoutPlugin;
}

/**
 * @param {HookCall} call
 * @returns {HookAnswer}
 */
export function userPromptSubmit(call) {
  const missing = missingPlugin(call);
  const answer = answerPrompt(call);
  if (!missing) return answer;
  // A headless run shows no notice in its plain output.
  return { context: lines(answer.context, `Tell the user that ${missing}.`), notice: lines(answer.notice, missing) };
}

/**
 * @param {HookCall} call
 * @returns {HookAnswer}
 */
function answerPrompt(call) {
  const { host, event, store, caller, skills } = call;
  const [skill = event.packedSkill] = skills;
  if (!skill) return injectState(call, true);
  caller.tools = toolsIn(readSession(store, caller.session), host);
  const briefing = skills.length > 0 ? invokeSkills(store, caller, skills) : "";
  if (isAtWorkOn(store.task, skill)) return injectState(call, true, briefing);
  // The state of the task that the session is about to leave would only mislead.
  const opening = { justStarted: undefined, guideDue: undefined };
  noteSession(store, caller.session, { ...turnStart(store, caller, event.prompt), ...opening });
  return { context: lines(briefing, briefing && event.readOnly && READ_ONLY_ADVICE) };
}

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
  // The first prompt may invoke a skill, and another's procedure would then mislead.
  if (caller.session && ["startup", "clear"].includes(String(event.source)) && hasSkills(store.task)) {
    noteSession(store, caller.session, { guideDue: true }, record);
    return {};
  }
  // The model has lost what it was told, but the revision that it last saw still counts.
  const { task, revision } = { ...record.told, ...record.offered?.told };
  const { state, text, notice, told } = taskNews(store, caller, { task, revision }, true);
  // When a session opens, its first prompt follows at once, and need not repeat the state.
  const shown = { sent: state && fingerprint(state), framed: undefined, justStarted: event.opensSession };
  noteSession(store, caller.session, { ...shown, told, offered: undefined, guideDue: undefined }, record);
  const pending = pendingSkill(store.task, record);
  if (!state && !pending) return { context: text, notice };
  return {
    context: stateWithGuide(call, state, lines(text, pendingText(pending)), pending ?? store.task.spec),
    notice,
  };
}

/**
 * Tells the summariser what it need not repeat.
 * @param {HookCall} call
 * @returns {HookAnswer}
 */
export function preCompact(call) {
  const { store, caller } = call;
  if (isFinishedFor(store, caller.session)) return {};
  const state = currentState(store);
  /** @param {JsonObject} value */
  const prints = (value) => Object.fromEntries(Object.entries(value).map(([key, field]) => [key, fingerprint(field)]));
  const { compacted: before, offered } = readSession(store, caller.session);
  const forgotten = { ...offered, offered: undefined, sent: undefined, justCut: undefined };
  noteSession(store, caller.session, { ...forgotten, compacted: prints(state) });
  const changed = changesText(changesOf(before ?? prints(store.task.spec.initialState), prints(state))) || "nothing";
  const parts = [
    fittedState(call, state, 1500),
    `Changed since ${before ? "the last compaction" : "the start"}: ${changed.slice(0, 1000)}.`,
    "The state is shown again after the compaction. Spend the summary on what it does not hold.",
  ];
  return { plain: parts.join("\n") };
}
