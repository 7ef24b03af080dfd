import { COMMAND_LIST } from "../bounded/commands.js";
import { CLAUDE_TOOLS } from "../hosts/claude.js";
import { reasonOf } from "../json.js";
import { attempt, bridge, checkoutOf, memory, OWN_TOOL, projectRoot, settleFork } from "./client.js";
import { registerCommand } from "./command.js";
import { registerCuts } from "./cuts.js";
import { readOpening } from "./transcript.js";

/**
 * Until something has been started or there are tasks, the plugin starts no process.
 * @param {Engine} $
 * @param {boolean} [always] whether the spec bounds every session; if it is not given, spec.json says
 */
async function mayBeBounded($, always) {
  if (always || memory.status.bounded) return true;
  for (const name of ["bounded.json", "tasks"]) {
    if (await $.fs.exists(`${await projectRoot($)}/.skillstate/${name}`)) return true;
  }
  // In a worktree, the session may be on a task of the main checkout.
  if (await $.fs.exists(`${checkoutOf($)}/.skillstate/tasks`)) return true;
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
    await $.command.register({
      name: "skill-state",
      description: `Bound this session's history: ${COMMAND_LIST}, new <name>`,
    });
    // A tool that is registered with the prompt would miss that turn's first request.
    if (await mayBeBounded($, always)) await attempt($, "sync", { checkout: checkoutOf($) });
    return next(e);
  });

  on("classic.SessionStart", async ($, e, next) => {
    const result = await next(e);
    if (e.source === "compact" || !(await mayBeBounded($, always))) return result;
    memory.fork = e.source === "fork" ? { transcript: e.transcript_path } : undefined;
    if (e.source === "clear") await attempt($, "clear", { earlier: memory.session });
    return result;
  });

  on("prompt.submit", async ($, e, next) => {
    const byPerson = ["composer", "bridge", "sdk"].includes(e.origin.kind) && !e.isMeta;
    if (!byPerson || !(await mayBeBounded($, always))) return next(e);
    if (memory.fork) memory.fork.prompt ??= e.text;
    const opening = memory.status.bounding?.briefed ? "" : await readOpening($);
    const briefing = await attempt($, "prompt", { text: e.text, opening, isFork: Boolean(memory.fork) });
    return next(briefing ? { ...e, context: [...(e.context ?? []), briefing] } : e);
  });

  on("tool.describe", { tool: OWN_TOOL }, async (_, e, next) => ({
    ...(await next(e)),
    isDeferred: memory.writeTool !== OWN_TOOL,
  }));

  on("tool.call", async ($, e, next) => {
    const { tool, tool_use_id: _id, agentId, consent: _consent, ...input } = e;
    await settleFork($);
    // In a bounded session a patch must need no permission, and may announce a call.
    if (tool === OWN_TOOL || (tool === CLAUDE_TOOLS.write && memory.status.bounded)) {
      return bridge($, "update", { args: input, agent: agentId }).catch((error) => ({ deny: reasonOf(error) }));
    }
    const mayDeny = memory.status.spec?.gate === "exact" || memory.status.bounding?.overdue;
    const denial = mayDeny && agentId === undefined && (await attempt($, "gate", { call: { tool, input } }));
    if (denial) return { deny: denial };
    const result = await next(e);
    // The session has moved to another task, which may be bounded.
    if (tool === CLAUDE_TOOLS.write && /You are (?:now|back) on /.test(JSON.stringify(result)))
      await attempt($, "sync", { checkout: checkoutOf($) });
    return result;
  });

  registerCommand(on);
  registerCuts(on);
}
