import { withLock } from "../folder/lock.js";
import { readBytes, readRecord } from "../folder/read.js";
import { writeRecord, writeText } from "../folder/write.js";
import { usageFile } from "../task/open.js";
import { thinPoints } from "./points.js";
import { addUp, isCount, TOKEN_KINDS, tokensOf } from "./tokens.js";

/** @type {(saved: JsonObject | undefined) => saved is Usage} */
const isUsage = (saved) =>
  (saved?.version === 1 || saved?.version === 2) &&
  TOKEN_KINDS.every((kind) => isCount(saved.spent?.[kind])) &&
  [saved.cuts, saved.compactions, saved.droppedChars ?? 0].every(isCount) &&
  Array.isArray(saved.points) &&
  saved.points.every((point) => [point?.request, point?.context].every(isCount));

/**
 * Version 1 had an estimate, and did not measure what cuts dropped.
 * @type {(saved: Usage) => Usage}
 */
function upgradeUsage({ spent, cuts, compactions, points }) {
  for (const point of points) Reflect.deleteProperty(point, "uncut");
  return { version: 2, spent, cuts, droppedChars: cuts > 0 ? undefined : 0, compactions, points };
}

/**
 * A damaged file is set aside, as a damaged state is.
 * @type {(task: Task, lock: Lock) => Usage | undefined} nothing, if a newer release has written it
 */
function openUsage(task, lock) {
  const file = usageFile(task);
  const saved = readRecord(task, file);
  if (isUsage(saved)) return saved.version === 1 ? upgradeUsage(saved) : saved;
  if (saved?.version > 2) return undefined;
  const damaged = readBytes(task, file);
  if (damaged) writeText(task, `${file}.unreadable.${new Date().toISOString().replace(/[:.]/g, "-")}`, damaged, lock);
  return { version: 2, spent: tokensOf({}), cuts: 0, droppedChars: 0, compactions: 0, points: [] };
}

/** @type {(task: Task, session: string, bookings: Booking[]) => void} */
export function addBookings(task, session, bookings) {
  withLock(task, usageFile(task), (lock) => {
    const usage = openUsage(task, lock);
    if (!usage) return;
    for (const { spent, droppedChars = 0, point } of bookings) {
      addUp(usage.spent, spent);
      if (!point) continue;
      usage.cuts += point.cuts ?? 0;
      if (usage.droppedChars !== undefined) usage.droppedChars += droppedChars;
      usage.compactions += point.compactions ?? 0;
      usage.points.push({ request: usage.spent.requests, session, ...point });
      thinPoints(usage.points);
    }
    writeRecord(task, usageFile(task), usage, lock);
  });
}
