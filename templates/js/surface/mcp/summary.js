import { typeOf } from "../../lib/json.js";
import { shorten } from "../../lib/text.js";
import { readHead } from "../../state/read.js";

const STALE_SESSION_MS = 5 * 60_000;

/** @param {Spec} spec */
export const specSummary = ({ id, name, version, instructions, schema }) => ({
  id,
  name,
  version,
  instructions,
  schema,
});

/** @param {unknown} value */
const listOf = (value) => (Array.isArray(value) ? value : []);

/** @param {JsonObject} state */
export const sizeBytes = (state) => Buffer.byteLength(JSON.stringify(state));

/** @type {Record<string, (value: any) => unknown>} */
const SUMMARIES = {
  goal: (goal) => goal,
  progress: (list) => ({ count: listOf(list).length }),
  next_steps: (list) => ({ count: listOf(list).length, first: listOf(list).slice(0, 3) }),
  artifacts: (list) => ({ count: listOf(list).length }),
  blockers: (list) => ({ count: listOf(list).length }),
  notes: (notes) => (typeof notes === "string" ? shorten(notes, 200) : notes),
};

/** @param {JsonObject} state */
export function summarize(state) {
  const known = Object.keys(SUMMARIES).filter((key) => Object.hasOwn(state, key));
  const others = Object.keys(state).filter((key) => !known.includes(key));
  const types = Object.fromEntries(others.slice(0, 100).map((key) => [key, typeOf(state[key])]));
  if (known.length === 0) return { keys: types, size_bytes: sizeBytes(state) };
  return {
    ...Object.fromEntries(known.map((key) => [key, SUMMARIES[key](state[key])])),
    other: types,
    size_bytes: sizeBytes(state),
  };
}

/** @param {JsonObject} state */
export function nextSteps(state) {
  const next = listOf(state.next_steps).slice(0, 3);
  const suggestion =
    next[0] ?? (state.next_action || "No next step is recorded; decide on one and save it with a patch.");
  return {
    goal: state.goal || null,
    completed: listOf(state.progress).length,
    next,
    blockers: listOf(state.blockers),
    suggestion,
  };
}

/** @param {Task} task */
export function activityOf(task) {
  const head = readHead(task);
  const status = task.agent ? head?.status : task.record?.status;
  const isRunning = status === undefined || status === "open";
  const ageMs = head && Date.now() - Date.parse(head.updatedAt);
  return {
    status: head ? (isRunning ? "running" : status) : null,
    lastActivityAt: head?.updatedAt ?? null,
    staleness: head ? (isRunning && Number(ageMs) > STALE_SESSION_MS ? "stale" : "active") : "orphan",
    ageMs,
  };
}
