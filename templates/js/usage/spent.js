import { readRecord } from "../folder/read.js";
import { openTask, usageFile } from "../task/open.js";
import { keptCopyOfMain } from "./owner.js";
import { tokensOf } from "./tokens.js";

/**
 * A task's totals, in the words of the command line.
 * @param {Task} task
 */
export function spentText(task) {
  const keptAs = task.prefix ? undefined : keptCopyOfMain(task).keptAs;
  const saved = readRecord(task, usageFile(keptAs ? openTask(task, keptAs) : task));
  const { requests, input, cacheRead, cacheWrite, output } = tokensOf({ ...saved?.spent });
  if (requests === 0) return "no usage is recorded for this task";
  const counts = [input, cacheRead, cacheWrite, output].map((count) => count.toLocaleString("en-US"));
  return `${counts[0]} input, ${counts[1]} read from the cache, ${counts[2]} written to it and ${counts[3]} output tokens, in ${requests} request${requests === 1 ? "" : "s"}`;
}
