import { withLock } from "../folder/lock.js";
import { fileIn, readRecord } from "../folder/read.js";
import { sweepIdle, writeRecord } from "../folder/write.js";
import { cleanName } from "../lib/files.js";
import { hasState, openStore } from "../state/read.js";
import { lastRevision } from "../state/revisions.js";
import { readTask } from "../task/open.js";
import { holdersOf } from "./holds.js";

/** @param {Task} task */
export const switchFile = (task) => `${task.prefix}bounded.json`;

/** @type {(task: Task) => Switch} */
export function readSwitch(task) {
  const saved = {
    active: false,
    session: null,
    serial: 0,
    started: 0,
    reset: 0,
    ...readRecord(task, switchFile(task)),
  };
  return task.spec.bounded
    ? { ...saved, active: !saved.paused }
    : { ...saved, active: saved.active && saved.started > 0 };
}

/**
 * @param {Task} task
 * @param {(now: Switch) => Partial<Switch>} change
 */
export function changeSwitch(task, change) {
  withLock(task, switchFile(task), (lock) => {
    const now = readSwitch(task);
    writeRecord(task, switchFile(task), { ...now, ...change(now) }, lock);
  });
}

/** @param {Switch} now */
export const forksOf = ({ forks, session, started }) => (forks?.of === `${session} ${started}` ? forks.sessions : []);

/** @type {(task: Task, session: string) => boolean} */
export function isBounded(task, session) {
  const now = readSwitch(task);
  return (
    now.active && (task.spec.bounded || now.session === session || forksOf(now).includes(session)) && hasState(task)
  );
}

/**
 * Whether the command line has asked for the next session that prompts.
 * @param {Task} task
 */
export function isWaiting(task) {
  const { active, session, serial } = readSwitch(task);
  return active && session === null && serial > 0;
}

/** @type {(task: Task, session: string) => string} */
const boundingFile = (task, session) => `${task.prefix}runs/${cleanName(session)}.json`;

/**
 * A session's bounding, with the commands that have come since it was saved.
 * @param {Task} task
 * @param {string} session
 * @returns {Bounding}
 */
export function readBounding(task, session) {
  const now = readSwitch(task);
  const own = readRecord(task, boundingFile(task, session));
  if (own?.serial === now.serial) return own;
  const resumed = now.session === session && now.previous && readRecord(task, boundingFile(task, now.previous));
  const earlier = [resumed, own]
    .filter((bounding) => bounding?.serial >= now.started)
    .sort((a, b) => b.serial - a.serial)[0];
  const work = earlier?.serial >= now.reset ? earlier : undefined;
  return {
    serial: now.serial,
    objective: work?.objective ?? "",
    later: work?.later ?? [],
    laterIsShortened: work?.laterIsShortened,
    orders: own?.orders,
    pendingAction: work?.pendingAction ?? null,
    cuts: earlier?.cuts ?? 0,
    droppedChars: earlier?.droppedChars ?? 0,
    made: own?.made,
    briefed: false,
    size: own?.size ?? 0,
    base: own?.base ?? 0,
    fresh: false,
    seenRevision: lastRevision(openStore(task)),
    lastEntry: "",
    denials: [],
    yieldUntil: 0,
  };
}

/**
 * Changes a session's bounding under its lock: the hooks of parallel calls overlap.
 * @template T
 * @param {Task} task
 * @param {string} session
 * @param {(bounding: Bounding) => T} change
 */
export function withBounding(task, session, change) {
  const file = boundingFile(task, session);
  if (!fileIn(task, file)) sweepIdle(task, `${task.prefix}runs/`);
  return withLock(task, file, (lock) => {
    const bounding = readBounding(task, session);
    const result = change(bounding);
    writeRecord(task, file, bounding, lock);
    return result;
  });
}

/**
 * A bounded session stays so when it moves to another task, unless another session is bounded there.
 * @param {Task} from
 * @param {Task} to
 * @param {string} session
 * @param {number} seenRevision
 */
export function carryBounding(from, to, session, seenRevision) {
  if (!isBounded(from, session)) {
    // Its spec bounds it from here on, and the prompt that began it has passed.
    if (isBounded(to, session))
      withBounding(to, session, (bounding) => {
        bounding.objective ||= readTask(to).objective ?? "";
        bounding.seenRevision = seenRevision;
      });
    return;
  }
  const old = readBounding(from, session);
  const there = readSwitch(to);
  const taken = there.active && there.session !== null && holdersOf(openStore(to), session).includes(there.session);
  if (!to.spec.bounded && !taken && !isBounded(to, session))
    changeSwitch(to, ({ serial }) => ({
      active: true,
      session,
      previous: null,
      serial: serial + 1,
      started: serial + 1,
    }));
  if (!isBounded(to, session)) return;
  const briefed = old.briefed && from.spec.id === to.spec.id;
  // A record leaves out what is unset, so what an earlier stay on this task left pending would outlast the move.
  const pending = { asked: undefined, overdue: undefined, undo: undefined };
  withBounding(to, session, (bounding) =>
    Object.assign(bounding, pending, old, { serial: bounding.serial, seenRevision, briefed }),
  );
}
