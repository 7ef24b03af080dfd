import { isObject, reasonOf } from "../../lib/json.js";
import { parseExact } from "../../lib/numbers.js";
import { readStdin, writeStdout } from "../../lib/stdio.js";
import { clip, printable } from "../../lib/text.js";
import { watchState } from "../../session/deleted-state.js";
import { invokedSkills, readingText } from "../../session/invoke.js";
import { resolveStore } from "../../session/resolve.js";
import { projectFor } from "../../session/worktree.js";
import { projectOf } from "../../state/project.js";
import { hasState } from "../../state/read.js";
import { followSession } from "./follow-session.js";
import { predecessorOf } from "./host-process.js";

/**
 * Runs a command hook: a payload on stdin, an answer on stdout. It never fails the session.
 * @param {Script} script
 * @param {string} eventName the host's
 * @param {(call: HookCall) => HookAnswer} handle
 */
export function runHook(script, eventName, handle) {
  const host = /** @type {HookHost} */ (script.adapter);
  let reachesModel = !host.eventsWithoutContext.includes(eventName);
  /** @type {JsonObject} */
  let payload = {};
  /** @type {HookAnswer[]} */
  const answers = [];
  try {
    const parsed = parsePayload(readStdin().trim());
    payload = parsed ?? {};
    for (const guest of host.guests ?? []) {
      const instead = guest.answerHook(eventName, payload);
      if (instead) return writeStdout(`${instead}\n`);
    }
    const event = host.read(payload);
    if (host.standsBy?.(payload, event)) return writeStdout(`${host.write(eventName, {}, payload)}\n`);
    // Context at a stop makes the model go on, so it gets one chance.
    reachesModel &&= !event.wasContinued;
    const own = projectOf(script, event.cwd);
    const project = own && projectFor(own, event.session, predecessorOf(own, event));
    if (project && reachesModel) answers.push(watchState(project, event.session));
    const { skills = [], fault } = project && event.invokes ? invokedSkills(project, host.skills, event.invokes) : {};
    answers.push({ context: fault, notice: fault });
    const known = project && hasState(project) && followSession(project, event);
    if (known) {
      const caller = { ...known, session: event.session, agent: event.agent, tools: host.tools };
      const call = { host, payload, event, caller, skills, store: resolveStore(project, caller) };
      answers.push(parsed ? handle(call) : { notice: "the hook's input is not a JSON object" });
    } else if (project && event.response !== undefined) {
      answers.push({ context: readingText(project, host.tools, event.command ?? "") });
    }
  } catch (error) {
    answers.push({ context: `skillstate: ${reasonOf(error)}`, notice: reasonOf(error) });
  }
  /** @param {keyof HookAnswer} part */
  const joined = (part) => answers.flatMap((answer) => answer[part] || []).join("\n");
  const notice = joined("notice");
  const answer = {
    ...answers.at(-1),
    context: reachesModel ? clip(joined("context"), host.contextSize, host.contextCap) : "",
    notice: notice && clip(printable(`skillstate: ${notice}`), host.contextSize, 1000),
    plain: joined("plain"),
  };
  try {
    writeStdout(`${host.write(eventName, answer, payload)}\n`);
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
