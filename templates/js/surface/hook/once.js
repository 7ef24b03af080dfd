import fs from "node:fs";
import nodePath from "node:path";
import { withLock } from "../../folder/lock.js";
import { lstat, pathIn, readRecord } from "../../folder/read.js";
import { writeRecord } from "../../folder/write.js";
import { fingerprint } from "../../lib/fingerprint.js";

const CLAIMS = "claims.json";
const CLAIM_LIFE_MS = 30_000;

/**
 * A host may run both the project's hook and the machine's for one event, and neither can tell if the other is trusted.
 * The first to come leaves a claim and acts. The second takes the claim away and does nothing.
 * @param {string} script this one's path
 * @param {(call: HookCall) => HookAnswer} handle
 * @returns {(call: HookCall) => HookAnswer}
 */
export const once = (script, handle) => (call) => {
  const { task: project } = call.store;
  const copies = call.host.scriptFolders?.(project.root).map((dir) => `${dir}/${nodePath.basename(script)}`);
  if (!copies?.every((copy) => fs.existsSync(copy))) return handle(call);

  const event = fingerprint([nodePath.basename(script), call.payload]);
  const first = withLock(project, CLAIMS, (lock) => {
    // Some stores have a folder of that name, with the file inside.
    const file = lstat(pathIn(project, CLAIMS))?.isDirectory() ? `${CLAIMS}/${CLAIMS}` : CLAIMS;
    const live = Object.entries(readRecord(project, file) ?? {}).filter(
      ([, claim]) => Date.now() - claim?.time < CLAIM_LIFE_MS,
    );
    const claims = Object.fromEntries(live);
    // A claim of our own means that the other hook never runs, and the same event has come again.
    const ours = (claims[event]?.script ?? script) === script;
    writeRecord(project, file, { ...claims, [event]: ours ? { script, time: Date.now() } : undefined }, lock);
    return ours;
  });
  return first ? handle(call) : {};
};
