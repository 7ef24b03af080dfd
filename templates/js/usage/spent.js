import { peekRecord } from "../folder/records.js";
import { tokensOf } from "./tokens.js";
import { usageFile } from "./totals.js";

/**
 * A task's totals, in the words of the command line.
 * @param {Task} task
 */
export function spentText(task) {
  const saved = task.record && peekRecord(task.store, usageFile(task.record));
  const { requests, input, cacheRead, cacheWrite, output } = tokensOf({ ...saved?.spent });
  if (requests === 0) return "no usage is recorded for this task";
  const counts = [input, cacheRead, cacheWrite, output].map((count) => count.toLocaleString("en-US"));
  return `${counts[0]} input, ${counts[1]} read from the cache, ${counts[2]} written to it and ${counts[3]} output tokens, in ${requests} request${requests === 1 ? "" : "s"}`;
}
