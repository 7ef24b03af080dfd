import fs from "node:fs";
import { CONTEXT_CAP, clip, sizeIn } from "../context.js";
import { isObject, parseExact, reasonOf } from "../json.js";
import { findProject } from "../project.js";
import { hasState, openStore } from "../state/read.js";

/**
 * Runs a command hook: a payload on stdin, an answer on stdout. It never fails the session.
 * @param {Glue} glue
 * @param {string} event the event, when the payload names none
 * @param {(call: HookCall) => HookAnswer} handle
 */
export function runHook(glue, event, handle) {
  /** @type {JsonObject} */
  let payload = {};
  /** @type {HookAnswer} */
  let answer = {};
  try {
    const input = fs.readFileSync(0, "utf8").trim();
    const parsed = parsePayload(input);
    payload = parsed ?? {};
    const project = findProject(glue, payload.cwd);
    if (project && hasState(project)) {
      const store = openStore(project, payload.agent_id || process.env.SKILLSTATE_AGENT_ID);
      const origin = {
        surface: "hook",
        session: typeof payload.session_id === "string" ? payload.session_id : undefined,
      };
      answer = parsed
        ? handle({ host: glue.host, payload, store, origin })
        : { notice: "the hook's input is not a JSON object" };
    }
  } catch (error) {
    answer = { context: `skillstate: ${reasonOf(error)}`, notice: reasonOf(error) };
  }
  try {
    fs.writeFileSync(1, `${answer.plain ?? JSON.stringify(hookOutput(glue.host, event, payload, answer))}\n`);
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
  const output = notice ? { systemMessage: clip(`skillstate: ${notice}`, sizeIn(host), 1000) } : {};
  // Context at a stop makes the model go on, so it gets one chance.
  if (!context || event === "PreCompact" || (event === "Stop" && payload.stop_hook_active)) return output;
  const text = clip(context, sizeIn(host), CONTEXT_CAP);
  if (event === "Stop" && host === "codex") return { ...output, decision: "block", reason: text };
  const hookEventName = payload.hook_event_name === `${event}Failure` ? payload.hook_event_name : event;
  return { ...output, hookSpecificOutput: { hookEventName, additionalContext: text } };
}
