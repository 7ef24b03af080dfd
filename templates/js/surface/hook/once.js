import fs from "node:fs";
import nodePath from "node:path";
import { peekRecord, putRecord } from "../../folder/records.js";
import { ifWritable, transact } from "../../folder/transaction.js";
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
  const { root, store } = call.task;
  const copies = call.host.scriptFolders?.(root).map((dir) => `${dir}/${nodePath.basename(script)}`);
  if (!copies?.every((copy) => fs.existsSync(copy))) return handle(call);

  const event = fingerprint([nodePath.basename(script), call.payload]);
  const claimFirst = () => {
    const live = Object.entries(peekRecord(store, CLAIMS)?.claims ?? {}).filter(
      ([, claim]) => Date.now() - claim?.time < CLAIM_LIFE_MS,
    );
    const claims = Object.fromEntries(live);
    // A claim of our own means that the other hook never runs, and the same event has come again.
    const ours = (claims[event]?.script ?? script) === script;
    putRecord(store, CLAIMS, { claims: { ...claims, [event]: ours ? { script, time: Date.now() } : undefined } });
    return ours;
  };
  // Where nothing can be written, nothing is written twice.
  return ifWritable(() => transact(store, claimFirst))?.result === false ? {} : handle(call);
};
