import { cleanName } from "../files.js";
import { withLock } from "../folder/lock.js";
import { fileIn, readRecord } from "../folder/read.js";
import { sweepIdle, writeRecord } from "../folder/write.js";
import { hasState, openStore } from "../state/read.js";
import { revisionNumbers } from "../state/revisions.js";

const SWITCH_FILE = "bounded.json";

/** @type {(project: Project) => Switch} */
export function readSwitch(project) {
  const saved = { active: false, session: null, serial: 0, started: 0, reset: 0, ...readRecord(project, SWITCH_FILE) };
  return project.spec.bounded
    ? { ...saved, active: !saved.paused }
    : { ...saved, active: saved.active && saved.started > 0 };
}

/**
 * @param {Project} project
 * @param {(now: Switch) => Partial<Switch>} change
 */
export function changeSwitch(project, change) {
  withLock(project, SWITCH_FILE, (lock) => {
    const now = readSwitch(project);
    writeRecord(project, SWITCH_FILE, { ...now, ...change(now) }, lock);
  });
}

/** @type {(project: Project, session: string) => boolean} */
export function isBounded(project, session) {
  const { active, session: owner } = readSwitch(project);
  return active && (project.spec.bounded || owner === session) && hasState(project);
}

/**
 * Whether the command line has asked for the next session that prompts.
 * @param {Project} project
 */
export function isWaiting(project) {
  const { active, session, serial } = readSwitch(project);
  return active && session === null && serial > 0;
}

/** @param {string} session */
const boundingFile = (session) => `runs/${cleanName(session)}.json`;

/**
 * A session's bounding, with the commands that have come since it was saved.
 * @param {Project} project
 * @param {string} session
 * @returns {Bounding}
 */
export function readBounding(project, session) {
  const now = readSwitch(project);
  const own = readRecord(project, boundingFile(session));
  if (own?.serial === now.serial) return own;
  const resumed = now.session === session && now.previous && readRecord(project, boundingFile(now.previous));
  const earlier = [resumed, own]
    .filter((bounding) => bounding?.serial >= now.started)
    .sort((a, b) => b.serial - a.serial)[0];
  const task = earlier?.serial >= now.reset ? earlier : undefined;
  return {
    serial: now.serial,
    objective: task?.objective ?? "",
    later: task?.later ?? [],
    pendingAction: task?.pendingAction ?? null,
    cuts: earlier?.cuts ?? 0,
    droppedChars: earlier?.droppedChars ?? 0,
    usage: earlier?.usage ?? { input: 0, output: 0, cacheRead: 0, turns: 0 },
    briefed: false,
    size: own?.size ?? 0,
    base: own?.base ?? 0,
    fresh: false,
    seenRevision: revisionNumbers(openStore(project))[0] ?? -1,
    expectsPatch: false,
    lastEntry: "",
    denials: [],
    yieldUntil: 0,
  };
}

/**
 * Changes a session's bounding under its lock: the hooks of parallel calls overlap.
 * @template T
 * @param {Project} project
 * @param {string} session
 * @param {(bounding: Bounding) => T} change
 */
export function withBounding(project, session, change) {
  const file = boundingFile(session);
  if (!fileIn(project, file)) sweepIdle(project, "runs/");
  return withLock(project, file, (lock) => {
    const bounding = readBounding(project, session);
    const result = change(bounding);
    writeRecord(project, file, bounding, lock);
    return result;
  });
}
