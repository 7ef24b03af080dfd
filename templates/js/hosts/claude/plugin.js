import { reasonOf } from "../../lib/json.js";
import {
  bridge,
  checkoutOf,
  copy,
  isServedWrite,
  memory,
  ownTool,
  projectRoot,
  settleFork,
  tryBridge,
} from "./client.js";
import { registerCommand } from "./command.js";
import { claimCommand, hasStateAbove } from "./copies.js";
import { registerCuts } from "./cuts.js";
import { readOpening } from "./transcript.js";

/**
 * Until something has been started or there are tasks, the plugin starts no process.
 * @param {Engine} $
 * @param {boolean} [always] whether the spec bounds every session; if it is not given, spec.json says
 */
async function mayBeBounded($, always) {
  if (always || memory.status.bounded) return true;
  if (copy.pack) return !copy.standsBy && hasStateAbove($);
  for (const name of ["bounded.json", "tasks"]) {
    if (await $.fs.exists(`${await projectRoot($)}/.skillstate/${name}`)) return true;
  }
  // In a worktree, the session may be on a task of the main checkout.
  if (await $.fs.exists(`${await checkoutOf($)}/.skillstate/tasks`)) return true;
  const file = `${$.plugin.root}/../skillstate/spec.json`;
  return always === undefined && (await $.fs.exists(file)) && /^ {2}"bounded": true/m.test(await $.fs.read(file));
}

/**
 * @param {On} on
 * @param {boolean} [always]
 */
export function registerHooks(on, always) {
  on("session.start", async ($, e, next) => {
    memory.interactive = e.isInteractive;
    const begun = copy.pack && (await next(e)); // A project's plugin may come later in the chain, and must be first.
    await claimCommand($);
    // A tool that is registered with the prompt would miss that turn's first request.
    if (await mayBeBounded($, always)) await tryBridge($, "sync", { checkout: await checkoutOf($) });
    return begun || next(e);
  });

  on("classic.SessionStart", async ($, e, next) => {
    const result = await next(e);
    if (e.source === "compact" || !(await mayBeBounded($, always))) return result;
    memory.fork = e.source === "fork" ? { transcript: e.transcript_path } : undefined;
    if (e.source === "clear") await tryBridge($, "clear", { earlier: memory.session });
    return result;
  });

  on("prompt.submit", async ($, e, next) => {
    const byPerson = ["composer", "bridge", "sdk"].includes(e.origin.kind) && !e.isMeta;
    if (!byPerson || !(await mayBeBounded($, always))) return next(e);
    if (memory.fork) memory.fork.prompt ??= e.text;
    const opening = memory.status.bounding?.briefed ? "" : await readOpening($);
    const briefing = await tryBridge($, "prompt", { text: e.text, opening, isFork: Boolean(memory.fork) });
    return next(briefing ? { ...e, context: [...(e.context ?? []), briefing] } : e);
  });

  on("tool.offer", { tool: ownTool() }, async (_, e, next) =>
    memory.writeTool === ownTool() || memory.status.showsAllTools ? next(e) : { isOffered: false },
  );

  // A deferred tool is named to the model even if it is not offered (2.1.358).
  on("tool.describe", { tool: ownTool() }, async (_, e, next) => ({
    ...(await next(e)),
    isDeferred: memory.writeTool !== ownTool() && Boolean(memory.status.showsAllTools),
  }));

  on("tool.call", async ($, e, next) => {
    const { tool, tool_use_id: _id, agentId, consent: _consent, ...input } = e;
    await settleFork($);
    // In a bounded session a patch must need no permission, and may announce a call.
    if (tool === ownTool() || (isServedWrite(tool) && memory.status.bounded)) {
      return bridge($, "update", { args: input, agent: agentId }).catch((error) => ({ deny: reasonOf(error) }));
    }
    const mayDeny = memory.status.spec?.gate === "exact" || memory.status.bounding?.overdue;
    const denial = mayDeny && agentId === undefined && (await tryBridge($, "gate", { call: { tool, input } }));
    if (denial) return { deny: denial };
    const result = await next(e);
    // The session has moved to another task, which may be bounded.
    if (isServedWrite(tool) && /You are (?:now|back) on /.test(JSON.stringify(result)))
      await tryBridge($, "sync", { checkout: await checkoutOf($) });
    return result;
  });

  registerCommand(on);
  registerCuts(on);
}
