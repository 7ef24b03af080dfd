import { storedNames } from "../folder/records.js";
import { cleanName } from "../lib/files.js";
import { equal, isObject, own, pathText, unmatched } from "../lib/json.js";
import { firstFew, shorten } from "../lib/text.js";
import { briefChanges, changesOf, newFaults, reasonsText, refuse } from "../state/judge.js";
import { loadState, readHead } from "../state/read.js";
import { revisionsSince } from "../state/revisions.js";
import { unstorable } from "../state/storable.js";
import { saveHead } from "../state/write.js";
import { stateOf } from "./open.js";

/** @param {Task} task */
export const agentIds = ({ store, record }) =>
  (record ? storedNames(store, `tasks/${record.id}/agents/`) : []).filter((id) => id === cleanName(id)).sort();

/** @param {Task} task */
export const unmergedAgentIds = (task) =>
  agentIds(task).filter((id) => {
    const head = readHead(stateOf(task, id));
    return head && head.status !== "merged";
  });

/**
 * @param {Task} task
 * @param {unknown} agent
 */
export function readAgent(task, agent) {
  const sub = stateOf(task, agent);
  const { head, state } = loadState(sub);
  if (sub.agent && head) return { sub, head, state };
  const known = firstFew(agentIds(task)).join(", ") || "none";
  throw new Error(`no sub-state ${shorten(JSON.stringify(agent))}; there are: ${known}`);
}

/**
 * Folds a sub-state into a task's state, for the caller to write in this transaction. Lists are united; where two
 * values cannot both stay, both are reported.
 * @param {Task} task
 * @param {JsonObject} before
 * @param {unknown} agent
 * @param {boolean} preferSub
 */
export function mergeAgent(task, before, agent, preferSub) {
  const { sub, head, state: theirState } = readAgent(task, agent);
  const patches = [...revisionsSince(sub, head, -1)].map((revision) => revision.patch);
  /** @type {JsonObject[]} */
  const conflicts = [];
  /** @type {JsonObject} */
  const state = uniteValues(before, theirState, task.spec.initialState, [], {
    isCounter: (path) =>
      patches.some((patch) => [...path, "$increment"].reduce((value, key) => own(value, String(key)), patch)),
    settle(path, ours, theirs) {
      conflicts.push({ path: pathText(path), main: ours, sub: theirs, kept: preferSub ? "sub" : "main" });
      return preferSub ? theirs : ours;
    },
  });
  const faults = [...unstorable(theirState), ...newFaults(task.spec, before, state)];
  if (faults.length > 0) throw new Error(`The merge was refused, and nothing changed:\n${reasonsText(refuse(faults))}`);
  saveHead(sub, { ...head, status: "merged" });
  return { state, changes: briefChanges(changesOf(before, state)), ...briefConflicts(conflicts) };
}

/**
 * Both values of every conflict stay on disk, in the two states and their revisions.
 * @param {JsonObject[]} all
 */
const briefConflicts = (all) => ({
  conflicts: all.slice(0, 20),
  omitted: all.length > 20 ? all.length - 20 : undefined,
});

/**
 * @param {any} ours
 * @param {any} theirs
 * @param {unknown} initial where both began: a side that still has it has said nothing
 * @param {Path} path
 * @param {{isCounter(path: Path): boolean, settle(path: Path, ours: unknown, theirs: unknown): unknown}} rules
 * @returns {any}
 */
function uniteValues(ours, theirs, initial, path, rules) {
  if (equal(theirs, initial)) return ours;
  // Two counts that happen to be equal are not one count.
  if (equal(theirs, ours) && !isObject(ours)) return rules.isCounter(path) ? rules.settle(path, ours, theirs) : ours;
  if (ours === undefined) return theirs;
  if (Array.isArray(ours) && Array.isArray(theirs)) return [...ours, ...unmatched(theirs, ours)];
  if (!isObject(ours) || !isObject(theirs)) return equal(ours, initial) ? theirs : rules.settle(path, ours, theirs);
  const united = Object.keys(theirs).map((key) => [
    key,
    uniteValues(own(ours, key), theirs[key], own(initial, key), [...path, key], rules),
  ]);
  return { ...ours, ...Object.fromEntries(united.filter(([, value]) => value !== undefined)) };
}
