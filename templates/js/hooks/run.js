import { CONTEXT_CAP, clip, sizeIn } from "../context.js";
import { isObject, reasonOf } from "../json.js";
import { parseExact } from "../numbers.js";
import { findProject } from "../project.js";
import { hasState, openStore } from "../state/read.js";
import { readStdin, writeStdout } from "../stdio.js";
import { printable } from "../text.js";
import { watchState } from "../watch.js";

/**
 * Runs a command hook: a payload on stdin, an answer on stdout. It never fails the session.
 * @param {Glue} glue
 * @param {string} event the event, when the payload names none
 * @param {(call: HookCall) => HookAnswer} handle
 */
export function runHook(glue, event, handle) {
  /** @type {JsonObject} */
  let payload = {};
  /** @type {HookAnswer[]} */
  const answers = [];
  try {
    const parsed = parsePayload(readStdin().trim());
    payload = parsed ?? {};
    const project = findProject(glue, payload.cwd);
    const session = typeof payload.session_id === "string" ? payload.session_id : undefined;
    // Nothing that this event says would reach the model.
    if (project && event !== "PreCompact") answers.push(watchState(project, session));
    if (project && hasState(project)) {
      const store = openStore(project, payload.agent_id || process.env.SKILLSTATE_AGENT_ID);
      const call = { host: glue.host, payload, store, origin: { surface: "hook", session } };
      answers.push(parsed ? handle(call) : { notice: "the hook's input is not a JSON object" });
    }
  } catch (error) {
    answers.push({ context: `skillstate: ${reasonOf(error)}`, notice: reasonOf(error) });
  }
  /** @param {keyof HookAnswer} part */
  const joined = (part) => answers.flatMap((answer) => answer[part] || []).join("\n");
  const answer = { context: joined("context"), notice: joined("notice") };
  try {
    writeStdout(`${joined("plain") || JSON.stringify(hookOutput(glue.host, event, payload, answer))}\n`);
  } catch {} // The host has stopped listening.
}

/** @param {string} input */
function parsePayload(input) {
  try {
    const value = input === "" ? {} : parseExact(input);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Codex discards an answer that has one key too many, and Claude Code one with the wrong event's name.
 * @param {Glue["host"]} host
 * @param {string} event
 * @param {JsonObject} payload
 * @param {HookAnswer} answer
 */
function hookOutput(host, event, payload, { context, notice }) {
  const output = notice ? { systemMessage: clip(printable(`skillstate: ${notice}`), sizeIn(host), 1000) } : {};
  // Context at a stop makes the model go on, so it gets one chance.
  if (!context || event === "PreCompact" || (event === "Stop" && payload.stop_hook_active)) return output;
  const text = clip(context, sizeIn(host), CONTEXT_CAP);
  if (event === "Stop" && host === "codex") return { ...output, decision: "block", reason: text };
  const hookEventName = payload.hook_event_name === `${event}Failure` ? payload.hook_event_name : event;
  return { ...output, hookSpecificOutput: { hookEventName, additionalContext: text } };
}
