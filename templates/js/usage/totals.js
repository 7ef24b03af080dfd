import { withLock } from "../folder/lock.js";
import { readBytes, readRecord } from "../folder/read.js";
import { writeRecord, writeText } from "../folder/write.js";
import { usageFile } from "../tasks/open.js";
import { thinPoints } from "./points.js";
import { addUp, isCount, TOKEN_KINDS, tokensOf } from "./tokens.js";

/** @param {JsonObject | undefined} tokens */
const areTokens = (tokens) => TOKEN_KINDS.every((kind) => isCount(tokens?.[kind]));

/** @type {(saved: JsonObject | undefined) => saved is Usage} */
const isUsage = (saved) =>
  saved?.version === 1 &&
  areTokens(saved.spent) &&
  (!saved.estimate || (areTokens(saved.estimate) && isCount(saved.estimate.compactions))) &&
  [saved.cuts, saved.compactions].every(isCount) &&
  Array.isArray(saved.points) &&
  saved.points.every((point) => [point?.request, point?.context, point?.uncut].every(isCount));

/**
 * A damaged file is set aside, as a damaged state is.
 * @type {(task: Task, lock: Lock) => Usage | undefined} nothing, if a newer release has written it
 */
function openUsage(task, lock) {
  const file = usageFile(task);
  const saved = readRecord(task, file);
  if (isUsage(saved)) return saved;
  if (saved?.version > 1) return undefined;
  const damaged = readBytes(task, file);
  if (damaged) writeText(task, `${file}.unreadable.${new Date().toISOString().replace(/[:.]/g, "-")}`, damaged, lock);
  return { version: 1, spent: tokensOf({}), cuts: 0, compactions: 0, points: [] };
}

/** @type {(task: Task, session: string, bookings: Booking[]) => void} */
export function addBookings(task, session, bookings) {
  withLock(task, usageFile(task), (lock) => {
    const usage = openUsage(task, lock);
    if (!usage) return;
    for (const { spent, uncut, point } of bookings) {
      if (uncut) usage.estimate ??= { ...usage.spent, compactions: 0 };
      if (usage.estimate) {
        addUp(usage.estimate, uncut ?? spent);
        usage.estimate.compactions += uncut?.compactions ?? 0;
      }
      addUp(usage.spent, spent);
      if (!point) continue;
      usage.cuts += point.cuts ?? 0;
      usage.compactions += point.compactions ?? 0;
      usage.points.push({ request: usage.spent.requests, session, ...point });
      thinPoints(usage.points);
    }
    writeRecord(task, usageFile(task), usage, lock);
  });
}
