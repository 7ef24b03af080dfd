import { ordersAfter, rememberPrompt } from "../../cuts/frame.js";
import { changeSwitch, forksOf, isBounded, readBounding, withBounding } from "../../session/bounding.js";
import { noteSession, readSession } from "../../session/record.js";
import { hasState } from "../../state/read.js";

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

const REWOUND =
  "The user went back in the conversation. The state was not taken back, so it may hold work that you no longer see.";

/** A message is kept shortened at times, but never by this much of its start. */
const HEAD_CHARS = 200;

/**
 * Takes what the user said on the branch that a session has left out of its frames, and puts the new branch's in.
 * @type {(main: MainAgent, left: Piece[], present: Piece[]) => void}
 */
export function followBranch({ task, store, session }, left, present) {
  const stays = new Set(present.map((piece) => piece.id));
  if (hasState(task) && left.some((piece) => piece.kind === "step" && !stays.has(piece.id)))
    noteSession(store, session, { notice: REWOUND });
  if (!isBounded(task, session)) return;
  /** @type {(pieces: Piece[], text: string) => boolean} */
  const says = (pieces, text) =>
    pieces.some(({ request }) => request?.slice(0, HEAD_CHARS) === text.slice(0, HEAD_CHARS));
  /** @type {(pieces: Piece[], label: string) => boolean} */
  const orders = (pieces, label) => pieces.some((piece) => piece.orders?.some((order) => order.label === label));
  const known = new Set(left.map((piece) => piece.id));
  const added = present.filter((piece) => !known.has(piece.id));
  withBounding(task, session, (bounding) => {
    const holds = (/** @type {string} */ text) => says(present, text) || !says(left, text);
    if (!holds(bounding.objective)) bounding.objective = "";
    bounding.later = bounding.later.filter(holds);
    for (const { request } of added) if (request) rememberPrompt(bounding, request);
    const kept = bounding.orders?.filter(({ label }) => orders(present, label) || !orders(left, label));
    bounding.orders = ordersAfter(kept, added);
  });
  const { view } = readSession(store, session);
  if (view?.cut) noteSession(store, session, { view: { ...view, cut: { ...view.cut, work: "" } } });
}
