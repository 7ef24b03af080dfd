import fs from "node:fs";
import nodePath from "node:path";
import { lstat, readRecord } from "../folder/read.js";
import { sweepIdle, writeRecord } from "../folder/write.js";
import { fingerprint } from "../lib/fingerprint.js";
import { hasState } from "../state/read.js";

/** @typedef {{exists: boolean, startedAt?: string}} StateSeen what a session last saw of the main state */

/**
 * Looks at the main state, and says so if the one that was seen earlier has been deleted.
 * @param {Project} project
 * @param {StateSeen | undefined} earlier
 * @returns {{now: StateSeen, loss?: string}}
 */
export function lookAtState(project, earlier) {
  const exists = hasState(project);
  const now = { exists, startedAt: exists ? readRecord(project, ".session-meta.json")?.startedAt : undefined };
  const replaced = earlier?.startedAt && now.startedAt && earlier.startedAt !== now.startedAt;
  if (!earlier?.exists || (exists && !replaced)) return { now };
  const present = exists
    ? "The present state began after that"
    : "The next patch through the state tool begins a new one, and until then none from the shell or a reply lands";
  const loss = `The task state is gone: it was deleted during this session, as \`git clean -x\` does. ${present}. Save again all that the task still needs.`;
  return { now, loss };
}

/**
 * What a session must be told about the state's files. The state folder cannot remember its own deletion, so the
 * record of what each session saw is in the temporary folder. It holds a time, and nothing of the state.
 * @param {Project} project
 * @param {string | undefined} session
 * @returns {HookAnswer}
 */
export function watchState(project, session) {
  const temp = process.env.TMPDIR || process.env.TEMP || "/tmp";
  const folder = { dir: `${temp}${nodePath.sep}skillstate-${process.getuid?.() ?? "sessions"}` };
  const name = `${fingerprint([project.dir, session])}.json`;
  const earlier = readRecord(folder, name);
  const { now, loss } = lookAtState(project, earlier);
  if (now.exists === Boolean(earlier?.exists) && now.startedAt === earlier?.startedAt) return {};
  try {
    // Anyone can make that name in a shared temporary folder.
    const made = lstat(folder.dir);
    if (made && (!made.isDirectory() || made.uid !== (process.getuid?.() ?? made.uid))) return {};
    if (!earlier) sweepIdle(folder, "");
    writeRecord(folder, name, { version: 1, ...now });
  } catch {} // Without a temporary folder, a deletion passes in silence.
  return { context: loss, notice: loss ?? (earlier ? undefined : linkNotice(project)) };
}

/** @param {Project} project */
function linkNotice(project) {
  const link = [project.dir, nodePath.join(project.dir, "skillstate.json")].find((path) =>
    lstat(path)?.isSymbolicLink(),
  );
  const target = link && fs.existsSync(link) && fs.realpathSync.native(link);
  const leaves = target && !target.startsWith(project.root + nodePath.sep);
  return leaves ? `${link} is a link that leaves the project, to ${target}` : undefined;
}
