import { readSession } from "../session/record.js";
import { patchesOfTurn } from "../session/repeats.js";
import { isFinished, MAIN } from "../task/open.js";

/**
 * Says whose a request is. The work that leads up to a patch belongs to that patch's task, and so does the rest of a
 * turn after `done`, unless the session has returned to an outer task.
 * @param {Task} present the one that the session is on
 * @param {string} session
 * @returns {(time: number) => Task | undefined} nothing, for work whose task its first patch will begin
 */
export function ownerFinder(present, session) {
  const hasMoved = Object.keys(readSession(present, { session }).turn ?? {}).some((id) => id !== present.record?.id);
  const isMainOver = present.name === MAIN && isFinished(present);
  const patches = (hasMoved || isMainOver ? patchesOfTurn(present, { session }) : [])
    .flatMap(({ task, patches: own }) => own.map(({ time }) => ({ task, time: Date.parse(time) })))
    .map(({ task, time }) => ({ task: task.record.id === present.record?.id ? present : task, time }))
    .sort((a, b) => a.time - b.time);
  const last = patches.at(-1)?.task;
  const waits = isMainOver || (!present.record && present.name !== MAIN);
  const afterwards = last && present.name === MAIN && isFinished(last) ? last : waits ? undefined : present;
  return (time) => patches.find((patch) => patch.time >= time)?.task ?? afterwards;
}
