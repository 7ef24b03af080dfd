import { removeFile, writeRecord } from "../folder/write.js";
import { equal } from "../json.js";
import { addCheckpoint } from "../state/checkpoints.js";
import { currentState, hasStateFile, openStore, readMeta } from "../state/read.js";
import { commit, withStore } from "../state/write.js";
import { changeSwitch, isBounded, isWaiting, readBounding, readSwitch } from "./bounding.js";
import { findDomain } from "./domains.js";

export const COMMAND_LIST = "start [domain|path], status, stop, resume, reset";

/**
 * Carries out `/skill-state ...` as the command line does, but for the session that asks.
 * @param {Project} project
 * @param {string} session
 * @param {string} line what follows the command's name
 * @param {{spec: Spec, domains: Domains}} built what the script was generated with
 * @returns {string}
 */
export function runCommand(project, session, line, built) {
  const [, verb, argument] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
  const store = openStore(project);
  if (verb === "start") return start(project, session, argument.replace(/^(["'])(.*)\1$/, "$2"), built);
  if (argument || !["status", "stop", "resume", "reset", ""].includes(verb)) {
    throw new Error(`unknown command ${JSON.stringify(line.trim())}; choose from ${COMMAND_LIST}`);
  }
  if (verb === "stop") {
    changeSwitch(project, (now) => ({ active: false, paused: project.spec.bounded, serial: now.serial + 1 }));
    return "Stopped. History is left alone from now on, and the state is kept.";
  }
  if (verb === "resume") {
    if (readSwitch(project).started === 0 && !project.spec.bounded)
      throw new Error("there is nothing to resume; use start");
    changeSwitch(project, (now) => ({
      active: true,
      paused: false,
      session,
      previous: now.session ?? now.previous,
      serial: now.serial + 1,
    }));
    return `Resumed ${project.spec.name} in this session.`;
  }
  if (verb === "reset") {
    withStore(store, (lock) => resetState(store, session, lock));
    changeSwitch(project, (now) => ({ serial: now.serial + 1, reset: now.serial + 1 }));
    return "The state is the initial one again, at step 0. `skillstate state rollback` undoes this.";
  }
  return statusText(project, session);
}

/**
 * @param {Store} store
 * @param {string} session
 * @param {StoreLock} lock
 */
function resetState(store, session, lock) {
  const entry = { surface: "plugin", session, note: "reset", state: store.project.spec.initialState };
  commit(store, currentState(store), entry, lock, { step: 0 });
}

/**
 * Two specs that differ only in their labels and settings are one domain.
 * @type {(a: Spec, b: Spec) => boolean}
 */
const isSameDomain = (a, b) => a.name === b.name && equal(a.schema, b.schema) && equal(a.initialState, b.initialState);

/** @type {typeof runCommand} */
function start(project, session, name, built) {
  const spec = name ? findDomain(project.root, built.spec, built.domains, name) : built.spec;
  const store = openStore({ ...project, spec });
  const saved = withStore(store, (lock) => {
    const exists = hasStateFile(store);
    const another = name !== "" && !isSameDomain(spec, project.spec);
    const checkpoint = another && exists ? addCheckpoint(store, `before-${spec.id}`, lock) : undefined;
    // The hosts and the linking are the project's affair, and no part of a domain.
    const wiring = { hosts: null, scripts: null };
    if (equal({ ...spec, ...wiring }, { ...built.spec, ...wiring })) removeFile(project, "domain.json");
    else writeRecord(project, "domain.json", spec, lock);
    if (another || !exists) resetState(store, session, lock);
    return checkpoint;
  });
  changeSwitch(project, ({ serial }) => ({
    active: true,
    paused: false,
    session,
    previous: null,
    source: name || "skill-spec.json",
    serial: serial + 1,
    started: serial + 1,
  }));
  const kept = saved ? ` The earlier state is checkpoint ${saved.checkpointId}.` : "";
  const foreign =
    !name && !isSameDomain(spec, project.spec)
      ? ` The state was written under ${project.spec.name}; reset begins anew.`
      : "";
  return `Started ${spec.name} in this session. Your next prompt becomes the objective.${kept}${foreign}`;
}

/**
 * @param {Project} project
 * @param {string} session
 */
function statusText(project, session) {
  const now = readSwitch(project);
  const store = openStore(project);
  const bounding = readBounding(project, project.spec.bounded ? session : (now.session ?? now.previous ?? session));
  let mode = now.started > 0 || project.spec.bounded ? "stopped" : "not started";
  if (now.active) mode = isWaiting(project) ? "active from the next prompt" : "active in another session";
  const { input, output, cacheRead, turns } = bounding.usage;
  const rows = [
    ["Bounding", isBounded(project, session) ? "active" : mode],
    ["Domain", `${project.spec.name} (${now.source ?? "skill-spec.json"})`],
    ["Objective", bounding.objective.replace(/\s+/g, " ").slice(0, 200) || "none yet"],
    ["Step", readMeta(store).step ?? 0],
    ["Pending action", bounding.pendingAction ? JSON.stringify(bounding.pendingAction).slice(0, 200) : "none"],
    ["State", `${JSON.stringify(currentState(store)).length} of ${project.spec.maxStateChars} characters`],
    ["Cuts", `${bounding.cuts}, dropping ${bounding.droppedChars} characters`],
    ["Tokens", `${input} in, ${output} out, ${cacheRead} from cache, over ${turns} turns`],
  ];
  return rows.map(([label, value]) => `${label}: ${value}`).join("\n");
}
