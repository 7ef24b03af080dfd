import fs from "node:fs";
import nodePath from "node:path";
import { fingerprint } from "../fingerprint.js";
import { withLock } from "../folder/lock.js";
import { readRecord } from "../folder/read.js";
import { writeRecord } from "../folder/write.js";

const CLAIM_LIFE_MS = 30_000;

/**
 * A host may run both the project's hook and the machine's for one event, and neither can tell if the other is trusted.
 * The first to come leaves a claim and acts. The second takes the claim away and does nothing.
 * @param {string} script this one's path
 * @param {(call: HookCall) => HookAnswer} handle
 * @returns {(call: HookCall) => HookAnswer}
 */
export const once = (script, handle) => (call) => {
  const { project } = call.store;
  const copies = call.host.scriptFolders?.(project.root).map((dir) => `${dir}/${nodePath.basename(script)}`);
  if (!copies?.every((copy) => fs.existsSync(copy))) return handle(call);

  const file = "claims.json";
  const event = fingerprint([nodePath.basename(script), call.payload]);
  const first = withLock(project, file, (lock) => {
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
