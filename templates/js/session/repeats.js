import { equal } from "../lib/json.js";
import { unwrapPatch } from "../state/judge.js";
import { openStore, readMeta } from "../state/read.js";
import { revisionsSince } from "../state/revisions.js";
import { isTaskName, openTask } from "../task/open.js";
import { readSession } from "./record.js";

/**
 * Models repeat in their closing block what they sent by tool. An $append must not land twice, and a second `done`
 * must not finish the task that the session has returned to.
 * @param {Store} store
 * @param {string | undefined} session
 * @param {JsonObject} args
 * @returns {JsonObject | undefined} what is left to do
 */
export function withoutRepeats(store, session, args) {
  const patch = unwrapPatch(args.patch);
  const results = [];
  // An empty one would only reopen a finished task.
  let repeated = equal(patch, {});
  for (const [name, since] of Object.entries({ [store.task.name]: -1, ...readSession(store, session).turn })) {
    if (!isTaskName(name) || (args.task && args.task !== name)) continue;
    const visited = openStore(openTask(store.task, name), store.agent);
    const own = [...revisionsSince(visited, since)].filter((revision) => revision.session === session);
    repeated ||= own.some((revision) => equal(revision.patch, patch));
    const { finishedBy, result } = readMeta(visited);
    if (own.length > 0 && session && finishedBy === session) results.push(result);
  }
  if (args.done && results.some((result) => repeated || result === args.done)) return undefined;
  if (!repeated) return args;
  return args.done || (args.task && args.task !== store.task.name && !Object.keys(patch ?? {}).length)
    ? { ...args, patch: {} }
    : undefined;
}
