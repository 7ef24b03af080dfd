import { changeSwitch, forksOf, isBounded, readBounding, withBounding } from "../bounded/bounding.js";
import { noteSession, readSession } from "../session.js";

/** @type {(now: Switch, session: string) => Partial<Switch>} */
const withFork = (now, session) => ({
  forks: { of: `${now.session} ${now.started}`, sessions: [...forksOf(now), session] },
});

/**
 * Bounds a new fork as the session that it came from, and gives it that one's cut.
 * @type {(store: Store, from: string, fork: string) => void}
 */
export function followFork(store, from, fork) {
  const { task } = store;
  if (!isBounded(task, from) || readSession(store, fork).view) return;
  if (!task.spec.bounded) changeSwitch(task, (now) => withFork(now, fork));
  withBounding(task, fork, (bounding) => Object.assign(bounding, readBounding(task, from)));
  const { view, invoked, hidesSkill, showsMerge } = readSession(store, from);
  noteSession(store, fork, { view, invoked, hidesSkill, showsMerge });
}

/**
 * Bounds the session that follows a bounded one's clear. Its first prompt is its objective.
 * @type {(task: Task, cleared: string, next: string) => void}
 */
export function followClear(task, cleared, next) {
  if (task.spec.bounded || !isBounded(task, cleared)) return;
  changeSwitch(task, (now) =>
    now.session === cleared
      ? { session: next, previous: null, forks: { of: `${next} ${now.started}`, sessions: forksOf(now) } }
      : withFork(now, next),
  );
}
