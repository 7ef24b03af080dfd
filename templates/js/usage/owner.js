import { isFinalized, openStore, readMeta } from "../state/read.js";
import { revisionsSince } from "../state/revisions.js";
import { hasKeptCopy } from "../task/finish.js";
import { isTaskName, MAIN, openTask, readTask } from "../task/open.js";

/**
 * A session's patches in this turn, oldest first, back to the last before a time on each task.
 * @type {(project: Project, session: string, turn: JsonObject, from: number) => {task: Task, time: number}[]}
 */
function patchesOfTurn(project, session, turn, from) {
  const patches = [];
  for (const name of Object.keys(turn).filter(isTaskName)) {
    const task = openTask(project, name);
    for (const revision of revisionsSince(openStore(task), turn[name])) {
      if (revision.session !== session || !revision.patch) continue;
      const time = Date.parse(revision.time);
      patches.push({ task, time });
      if (time < from) break;
    }
  }
  return patches.sort((a, b) => a.time - b.time);
}

/**
 * The copy that has the usage of `main`, while that is finished.
 * @type {(project: Project) => {keptAs?: string, finishedAt: number}}
 */
export function keptCopyOfMain(project) {
  const main = openTask(project, MAIN);
  const record = readTask(main);
  const meta = record.keptAs ? readMeta(openStore(main)) : {};
  const keptAs = hasKeptCopy(record, meta) && isTaskName(record.keptAs) ? record.keptAs : undefined;
  return { keptAs, finishedAt: Date.parse(meta.finishedAt) };
}

/**
 * Says whose a request is. The work that leads up to a patch belongs to that patch's task, and so does the rest of a
 * turn after `done`, unless the session has returned to an outer task.
 * @param {Task} present the one that the session is on
 * @param {string} session
 * @param {JsonObject} turn the revision at which the turn began, on each task that it has visited
 * @param {number} from the time of the oldest request
 * @returns {(time: number) => {task: Task, keptAs?: string}} with the copy that has the usage of a finished `main`
 */
export function ownerFinder(present, session, turn, from) {
  const { keptAs, finishedAt } = keptCopyOfMain(present);
  const hasMoved = Object.keys(turn).some((name) => name !== present.name);
  const patches = hasMoved || keptAs ? patchesOfTurn(present, session, turn, from) : [];
  const last = patches.at(-1)?.task;
  const afterwards = last && present.name === MAIN && isFinalized(openStore(last)) ? last : present;
  const keptUntil = patches.some(({ task }) => task.name === MAIN) ? Infinity : finishedAt;
  return (time) => {
    const task = patches.find((patch) => patch.time >= time)?.task ?? afterwards;
    return { task, keptAs: task.name === MAIN && time <= keptUntil ? keptAs : undefined };
  };
}
