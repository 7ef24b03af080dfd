import { fingerprint } from "../lib/fingerprint.js";
import { pathText } from "../lib/json.js";
import { firstFew, shorten } from "../lib/text.js";
import { currentState, isEnding, readMeta } from "../state/read.js";
import { lastRevision, revisionsSince } from "../state/revisions.js";
import { validate } from "../state/validate.js";
import { MAIN, openTasks, readTask, tasksText } from "../task/open.js";
import { skillOfTaskText } from "../task/procedure.js";
import { holdersOf } from "./holds.js";

/** @type {(name: string) => string} */
const callWith = (name) => `{"task":"${name}","patch":{...}}`;

/** @type {(task: Task, tools: ToolNames) => string} */
export const choiceText = (task, { write }) =>
  `If yours is other work, call ${write} with a new name, as ${callWith("short-name")}, and you get a state of your own. To work on this task together, call it with ${callWith(task.name)}.`;

/** @param {Task} task */
export function objectiveText(task) {
  const { objective } = readTask(task);
  return objective ? `Task "${task.name}" began with this request: ${shorten(String(objective), 1500)}` : "";
}

/**
 * A finished state is no longer shown, except to a session that was still at work on it when another finished it.
 * @type {(store: Store, session: string | undefined, meta?: JsonObject) => boolean}
 */
export const isFinishedFor = (store, session, meta = readMeta(store)) =>
  isEnding(meta.status) && !(meta.finishedBy && session && meta.writers?.[session]);

/**
 * What other sessions have changed since a revision.
 * @param {Store} store
 * @param {Caller} caller
 * @param {Told | undefined} told
 * @param {JsonObject} meta
 */
export function changedText(store, { session, tools }, told, meta) {
  const writers = meta.writers ?? {};
  const seen = told?.task === store.task.name ? told.revision : session && writers[session]?.revision;
  if (typeof seen !== "number" || !session || store.agent) return "";
  const others = Object.keys(writers).some((other) => other !== session && writers[other]?.revision > seen);
  if (!others && (meta.finishedBy ?? session) === session) return "";
  const foreign = [...revisionsSince(store, seen)].filter((revision) => (revision.session ?? session) !== session);
  const fields = new Set(foreign.flatMap((revision) => Object.values(revision.changes ?? {}).flat()));
  if (fields.size === 0) return "";
  const last = foreign[foreign.length - 1].revision - 1;
  return `Another session changed ${firstFew([...fields], 100).join(", ")} in task "${store.task.name}". You last saw revision ${last}. ${tools.read} with {"revision":${last}} reads that one; if your work was overwritten, save it from there under a new "task" name.`;
}

/**
 * Where the state does not fit the spec, as after a teammate has changed that.
 * @type {(spec: Spec, state: JsonObject) => string}
 */
function misfitText(spec, state) {
  const faults = validate(spec.schema, state).map(({ path, message }) => `${pathText(path)} ${message}`);
  return faults.length > 0 ? `The state does not fit the present spec: ${firstFew(faults, 150, 5).join("; ")}` : "";
}

/** @type {(store: Store, tools: ToolNames, phase: "held" | "over" | "open", guided: boolean) => string[]} */
function taskIntroduction({ task }, { write }, phase, guided) {
  const others = openTasks(task).filter((entry) => entry.name !== task.name);
  const own = [
    objectiveText(task) || (task.name === MAIN ? "" : `You are on task "${task.name}".`),
    guided ? "" : skillOfTaskText(task),
    phase === "open"
      ? `If the state is about other work than yours, leave it: add "task": "short-name" to your next ${write} call, and you get a state of your own.`
      : "",
  ];
  const list = `Other open tasks; to go on with one, call ${write} with {"task": NAME}:\n${tasksText(others)}`;
  return [...(phase === "over" ? [] : own), others.length > 0 ? list : ""];
}

/**
 * What a session has yet to be told about its task.
 * @param {Store} store
 * @param {Caller} caller
 * @param {Told | undefined} earlier
 * @param {boolean} guided it has the procedure and the fields, or gets them with this
 * @param {JsonObject} meta
 * @param {JsonObject} [read] the state, if the caller has just read it
 * @returns {{state?: JsonObject, text: string, notice: string, told: Told}} no state when the task is over; the notice
 *   is for the person
 */
export function taskNews(store, caller, earlier, guided, meta = readMeta(store), read) {
  const { task } = store;
  const state = isFinishedFor(store, caller.session, meta) ? undefined : (read ?? currentState(store));
  const old = earlier?.task === task.name ? earlier : undefined;
  const { session } = caller;
  // The one who came first has no choice to make.
  const mayChoose = state && !store.asked && session && meta.writers && !meta.writers[session];
  const held = Boolean(mayChoose) && holdersOf(store, session, meta).length > 0;
  const finished = Boolean(state) && isEnding(meta.status);
  const told = {
    task: task.name,
    revision: lastRevision(store),
    spec: fingerprint(task.spec.schema),
    held,
    finished,
    briefed: true,
  };
  const misfit = state && old?.spec !== told.spec ? misfitText(task.spec, state) : "";
  const phase = held ? "held" : state ? "open" : "over";
  const parts = [
    ...(old?.briefed || store.agent ? [] : taskIntroduction(store, caller.tools, phase, guided)),
    held &&
      !old?.held &&
      `Another open session is working on this task, "${task.name}", and the state is its work. ${choiceText(task, caller.tools)}`,
    old?.revision !== told.revision && changedText(store, caller, old, meta),
    finished &&
      !old?.finished &&
      `Another session finished this task: ${shorten(String(meta.result))} Your next patch reopens it.`,
    misfit && `${misfit}. Patches still land. Move or correct these values with one; null deletes a field.`,
  ];
  return { state, text: parts.filter(Boolean).join("\n"), notice: misfit, told };
}
