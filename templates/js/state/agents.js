import { cleanName } from "../files.js";
import { lstat, namesIn, pathIn } from "../folder/read.js";
import { equal, isObject, own, pathText, unmatched } from "../json.js";
import { firstFew, shorten } from "../text.js";
import { briefChanges, changesOf, newFaults, reasonsText, refuse } from "./judge.js";
import { currentState, openStore, readState } from "./read.js";
import { unstorable } from "./storable.js";
import { commit, updateMeta, withStore } from "./write.js";

/** @param {Project} project */
export const agentIds = (project) =>
  namesIn(project, "agents/")
    .filter((id) => id === cleanName(id) && lstat(pathIn(project, `agents/${id}`))?.isDirectory())
    .sort();

/**
 * @param {Project} project
 * @param {unknown} agent
 */
export function readAgent(project, agent) {
  const store = openStore(project, agent);
  const state = store.agent && readState(store);
  if (state) return { store, state };
  const known = firstFew(agentIds(project)).join(", ") || "none";
  throw new Error(`no sub-state ${shorten(JSON.stringify(agent))}; there are: ${known}`);
}

/**
 * Folds a sub-state into the main one. Lists are united; where two values cannot both stay, both are reported.
 * @param {Project} project
 * @param {unknown} agent
 * @param {boolean} preferSub
 * @param {Origin} origin
 */
export function mergeAgent(project, agent, preferSub, origin) {
  const sub = readAgent(project, agent);
  const main = openStore(project);
  const result = withStore(main, (lock) => {
    const before = currentState(main);
    /** @type {JsonObject[]} */
    const conflicts = [];
    const state = unite(before, sub.state, project.spec.initialState, [], (path, ours, theirs) => {
      conflicts.push({ path: pathText(path), main: ours, sub: theirs, kept: preferSub ? "sub" : "main" });
      return preferSub ? theirs : ours;
    });
    const faults = [...unstorable(sub.state), ...newFaults(project.spec, before, state)];
    if (faults.length > 0)
      throw new Error(`The merge was refused, and nothing changed:\n${reasonsText(refuse(faults))}`);
    if (!equal(before, state)) commit(main, before, { ...origin, note: `merged ${sub.store.agent}`, state }, lock);
    return { state, changes: briefChanges(changesOf(before, state)), ...briefConflicts(conflicts) };
  });
  updateMeta(sub.store, { status: "merged", mergedAt: new Date().toISOString() });
  return result;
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
 * @param {(path: Path, ours: unknown, theirs: unknown) => unknown} settle
 * @returns {any}
 */
function unite(ours, theirs, initial, path, settle) {
  if (equal(theirs, initial) || equal(theirs, ours)) return ours;
  if (ours === undefined) return theirs;
  if (Array.isArray(ours) && Array.isArray(theirs)) return [...ours, ...unmatched(theirs, ours)];
  if (!isObject(ours) || !isObject(theirs)) return equal(ours, initial) ? theirs : settle(path, ours, theirs);
  const united = Object.keys(theirs).map((key) => [
    key,
    unite(own(ours, key), theirs[key], own(initial, key), [...path, key], settle),
  ]);
  return { ...ours, ...Object.fromEntries(united.filter(([, value]) => value !== undefined)) };
}
