import { removeFile, writeRecord } from "../../folder/write.js";
import { equal } from "../../lib/json.js";
import { changeSwitch, isBounded, isWaiting, readBounding, readSwitch } from "../../session/bounding.js";
import { holdersOf } from "../../session/holds.js";
import { enterTask } from "../../session/move.js";
import { currentState, hasStateFile, openStore, readMeta } from "../../state/read.js";
import { lastRevision } from "../../state/revisions.js";
import { commit, withStore } from "../../state/write.js";
import { addCheckpoint } from "../../task/checkpoints.js";
import { findDomain } from "../../task/domains.js";
import { keepCopyOfTask, unusedTask } from "../../task/finish.js";
import { isTaskName, MAIN, openTask, openTasks, requireTask } from "../../task/open.js";
import { newRecord, recordTask, reopenTask } from "../../task/records.js";
import { spentText } from "../../usage/spent.js";

export const COMMAND_LIST = "start [domain|path], status, stop, resume, reset, task [name]";

/**
 * Carries out `/skill-state ...` as the command line does, but for the session that asks.
 * @param {Task} task
 * @param {string} session
 * @param {string} line what follows the command's name
 * @param {{spec: Spec, domains: Domains}} built what the script was generated with
 * @returns {string}
 */
export function runSessionCommand(task, session, line, built) {
  const [, verb, argument] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
  const store = openStore(task);
  if (verb === "start") return start(task, session, argument.replace(/^(["'])(.*)\1$/, "$2"), built);
  if (verb === "task") return taskCommand(task, session, argument);
  if (argument || !["status", "stop", "resume", "reset", ""].includes(verb)) {
    throw new Error(`unknown command ${JSON.stringify(line.trim())}; choose from ${COMMAND_LIST}`);
  }
  if (verb === "stop") {
    changeSwitch(task, (now) => ({ active: false, paused: task.spec.bounded, serial: now.serial + 1 }));
    return "Stopped. History is left alone from now on, and the state is kept.";
  }
  if (verb === "resume") {
    if (readSwitch(task).started === 0 && !task.spec.bounded) throw new Error("there is nothing to resume; use start");
    changeSwitch(task, (now) => ({
      active: true,
      paused: false,
      session,
      previous: now.session ?? now.previous,
      serial: now.serial + 1,
    }));
    return `Resumed ${task.spec.name} in this session.`;
  }
  if (verb === "reset") {
    if (holdersOf(store, session).length > 0)
      throw new Error(`another open session is working on task "${task.name}"; start makes a new task`);
    const kept = withStore(store, (lock) => resetState(store, task.spec, session, lock));
    changeSwitch(task, (now) => ({ serial: now.serial + 1, reset: now.serial + 1 }));
    return `The state is the initial one again.${keptText(kept)}`;
  }
  return statusText(task, session);
}

/** @type {(task: Task, session: string, name: string) => string} */
function taskCommand(task, session, name) {
  if (name) {
    enterTask(requireTask(openTask(task, name)), session);
    return `This session is on task "${name}".`;
  }
  const listed = [{ name: MAIN, about: "" }, ...openTasks(task)];
  const all = listed.some((entry) => entry.name === task.name) ? listed : [...listed, { name: task.name, about: "" }];
  return all
    .map((entry) => `${entry.name === task.name ? "*" : " "} ${entry.name}${entry.about && `: ${entry.about}`}`)
    .join("\n");
}

/**
 * @param {Store} store under the spec that its state was written by
 * @param {Spec} spec the one that it begins under
 * @param {string} session
 * @param {StoreLock} lock
 * @returns {string | undefined} the task that the old state is kept as
 */
function resetState(store, spec, session, lock) {
  const { session: owner, previous } = readSwitch(store.task);
  const kept = keepCopyOfTask(store, readBounding(store.task, owner ?? previous ?? session).objective);
  const entry = { surface: "plugin", session, note: "reset", state: spec.initialState };
  commit(store, currentState(store), entry, lock, { reopen: reopenTask, counts: { step: 0 }, anew: true });
  recordTask(store.task, { ...newRecord(store.task), firstRevision: lastRevision(store) }, lock);
  return kept;
}

/** @param {string | undefined} kept */
const keptText = (kept) => (kept ? ` The earlier one is kept as task "${kept}".` : "");

/**
 * Two specs that differ only in their labels and settings are one domain.
 * @type {(a: Spec, b: Spec) => boolean}
 */
const isSameDomain = (a, b) => a.name === b.name && equal(a.schema, b.schema) && equal(a.initialState, b.initialState);

/** @type {typeof runSessionCommand} */
function start(present, session, name, built) {
  const unnamed = present.prefix ? present.spec : built.spec;
  const own = name === present.skill?.id ? present.skill : undefined;
  const spec = own ?? (name ? findDomain(present.root, built.spec, built.domains, name) : unnamed);
  const holders = holdersOf(openStore(present), session);
  const disturbs = name !== "" || !equal(spec, present.spec) || holders.includes(String(readSwitch(present).session));
  const task = holders.length > 0 && disturbs ? unusedTask(present, isTaskName(spec.id) ? spec.id : "task") : present;
  const store = openStore(task);
  const saved = withStore(store, (lock) => {
    const exists = hasStateFile(store);
    const another = name !== "" && !isSameDomain(spec, task.spec);
    const checkpoint = another && exists ? addCheckpoint(store, `before-${spec.id}`, lock) : undefined;
    const kept =
      another || !exists ? resetState(exists ? store : openStore({ ...task, spec }), spec, session, lock) : undefined;
    // The hosts and the linking are the project's affair, and `compiled` follows from the rest.
    const wiring = { hosts: null, scripts: null, experimentalCuts: null, compiled: null };
    const file = `${task.prefix}domain.json`;
    if (equal({ ...spec, ...wiring }, { ...(task.skill ?? built.spec), ...wiring })) removeFile(task, file);
    else writeRecord(task, file, spec, lock);
    return checkpoint
      ? ` The earlier state is checkpoint ${checkpoint.checkpointId}${kept ? `, and task "${kept}"` : ""}.`
      : "";
  });
  if (task !== present) enterTask(task, session);
  changeSwitch(task, ({ serial }) => ({
    active: true,
    paused: false,
    session,
    previous: null,
    source: name || "skill-spec.json",
    serial: serial + 1,
    started: serial + 1,
  }));
  const moved =
    task === present
      ? ""
      : ` Another open session is working on "${present.name}", so this is the new task "${task.name}".`;
  const foreign =
    !name && !isSameDomain(spec, task.spec) ? ` The state was written under ${task.spec.name}; reset begins anew.` : "";
  return `Started ${spec.name} in this session. Your next prompt becomes the objective.${moved}${saved}${foreign}`;
}

/**
 * @param {Task} task
 * @param {string} session
 */
function statusText(task, session) {
  const now = readSwitch(task);
  const store = openStore(task);
  const bounding = readBounding(task, task.spec.bounded ? session : (now.session ?? now.previous ?? session));
  let mode = now.started > 0 || task.spec.bounded ? "stopped" : "not started";
  if (now.active) mode = isWaiting(task) ? "active from the next prompt" : "active in another session";
  const rows = [
    ["Task", task.name],
    ["Bounding", isBounded(task, session) ? "active" : mode],
    ["Domain", `${task.spec.name} (${now.source ?? "skill-spec.json"})`],
    ["Objective", bounding.objective.replace(/\s+/g, " ").slice(0, 200) || "none yet"],
    ["Step", readMeta(store).step ?? 0],
    ["Pending action", bounding.pendingAction ? JSON.stringify(bounding.pendingAction).slice(0, 200) : "none"],
    ["State", `${JSON.stringify(currentState(store)).length} of ${task.spec.maxStateChars} characters`],
    ["Cuts", `${bounding.cuts}, dropping ${bounding.droppedChars} characters, in the bounded session`],
    ["Spent", spentText(task)],
  ];
  return rows.map(([label, value]) => `${label}: ${value}`).join("\n");
}
