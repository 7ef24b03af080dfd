import nodePath from "node:path";
import { PI_DIALECT } from "./messages.js";

/** Pi loads an extension anew for each session, so the one that ends leaves a note in the process. */
const LEFT_SESSION = Symbol.for("skillstate.leftSession");

/** @type {Record<symbol, {session: string, file?: string, messages: JsonObject[]} | undefined>} */
const handover = /** @type {any} */ (globalThis);

/**
 * The messages of a branch, with those that a compaction has replaced.
 * @type {(ctx: JsonObject, leaf?: string | null) => JsonObject[]}
 */
const messagesOfBranch = (ctx, leaf) =>
  (leaf === null ? [] : ctx.sessionManager.getBranch(leaf))
    .flatMap((/** @type {JsonObject} */ entry) => entry.message ?? [])
    .filter((/** @type {JsonObject} */ message) => message.role !== "system");

/**
 * The session that this one was forked from. Its file is called TIME_ID.jsonl.
 * @param {JsonObject} ctx
 */
export const parentOfFork = (ctx) =>
  /^[\dTZ-]+_(.+)\.jsonl$/.exec(nodePath.basename(ctx.sessionManager.getHeader()?.parentSession ?? ""))?.[1];

/**
 * Follows /new, /resume, /fork, /clone and /tree.
 * @param {OnPiEvent} on
 */
export function followSessions(on) {
  on("session_shutdown", ({ reason }, { session, ctx }) => {
    if (reason === "reload") return;
    const file = ctx.sessionManager.getSessionFile();
    handover[LEFT_SESSION] = { session, file, messages: reason === "fork" ? messagesOfBranch(ctx) : [] };
  });
  on("session_start", async ({ reason, previousSessionFile }, here) => {
    const { core, session, ctx } = here;
    const left = handover[LEFT_SESSION];
    handover[LEFT_SESSION] = undefined;
    if (!left || left.file !== previousSessionFile) return;
    if (reason === "new") core.clear(left.session, session);
    if (reason !== "fork") return;
    here.forkOf = left.session; // A session that is not saved names no parent.
    await core.branch(session, PI_DIALECT, left.messages, messagesOfBranch(ctx));
  });
  on("session_tree", async ({ oldLeafId, summaryEntry }, { core, session, ctx }) => {
    if (summaryEntry) await core.asideEnded(session, summaryEntry.usage);
    await core.branch(session, PI_DIALECT, messagesOfBranch(ctx, oldLeafId), messagesOfBranch(ctx));
  });
}
