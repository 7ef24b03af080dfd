import { openStore } from "../state/read.js";
import { lastRevision } from "../state/revisions.js";
import { isTaskName } from "../task/open.js";
import { writeBinding } from "./bindings.js";
import { carryBounding } from "./bounding.js";
import { noteSession, readSession } from "./record.js";
import { readBinding, resolveStore } from "./resolve.js";

const MAX_RETURNS = 20;

/** @param {Binding} binding */
const returnsOf = ({ returnTo }) => (Array.isArray(returnTo) ? returnTo.filter(isTaskName) : []);

/**
 * Binds a session to a task.
 * @param {Task} to
 * @param {string} session
 * @param {number} [seen] the last revision there that is not of the session's own making
 * @returns {boolean} whether it was on another task
 */
export function enterTask(to, session, seen) {
  // An invocation would take the next patch away from the task that was asked for.
  if (readSession(openStore(to), session).invoked?.task !== to.name)
    noteSession(openStore(to), session, { invoked: undefined });
  const binding = readBinding(to, session);
  if (binding.task === to.name) return false;
  const from = resolveStore(to, { session }).task;
  const returnTo = [...returnsOf(binding), binding.task].filter(isTaskName).filter((name) => name !== to.name);
  writeBinding(to, session, { task: to.name, returnTo: returnTo.slice(-MAX_RETURNS) });
  if (from.name !== to.name) carrySession(from, to, session, seen);
  return from.name !== to.name;
}

/**
 * Returns a session to the task that it came from.
 * @param {Task} from
 * @param {string} session
 * @returns {Task} the one that it is on now
 */
export function leaveTask(from, session) {
  const binding = readBinding(from, session);
  const returnTo = returnsOf(binding).filter((name) => name !== from.name);
  if (binding.task === from.name) writeBinding(from, session, { task: returnTo.pop(), returnTo });
  const to = resolveStore(from, { session }).task;
  if (binding.task === from.name && to.name !== from.name) carrySession(from, to, session);
  return to;
}

/**
 * Takes along what belongs to the session: its bounding, and where its turn began.
 * @param {Task} from
 * @param {Task} to
 * @param {string} session
 * @param {number} revision
 */
function carrySession(from, to, session, revision = lastRevision(openStore(to))) {
  const store = openStore(to);
  const record = readSession(store, session);
  const turn = { [to.name]: revision, ...record.turn };
  noteSession(store, session, { turn, told: { task: to.name, revision }, offered: undefined }, record);
  carryBounding(from, to, session, revision);
}
