import { COMMAND_LIST } from "../bounded/commands.js";
import { CLAUDE_TOOLS } from "../hosts/claude.js";
import { reasonOf } from "../json.js";
import { attempt, bridge, checkoutOf, memory, OWN_TOOL, projectRoot } from "./client.js";
import { registerCommand } from "./command.js";
import { registerCuts } from "./cuts.js";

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
 * A fork's task is known only after its first reply, so its prompt is kept to be passed again.
 * @param {Engine} $
 * @param {string} text
 */
async function passPrompt($, text) {
  const briefing = await attempt($, "prompt", { text });
  memory.forkPrompt = memory.status.fork ? text : undefined;
  return briefing;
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

  on("prompt.submit", async ($, e, next) => {
    const byPerson = ["composer", "bridge", "sdk"].includes(e.origin.kind) && !e.isMeta;
    if (!byPerson || !(await mayBeBounded($, always))) return next(e);
    memory.cutFailed = false;
    const briefing = await passPrompt($, e.command ? "" : e.text);
    return next(briefing ? { ...e, context: [...(e.context ?? []), briefing] } : e);
  });

  on("tool.describe", { tool: OWN_TOOL }, async (_, e, next) => ({
    ...(await next(e)),
    isDeferred: memory.writeTool !== OWN_TOOL,
  }));

  on("tool.call", async ($, e, next) => {
    const { tool, tool_use_id: _id, agentId, consent: _consent, ...input } = e;
    if (memory.forkPrompt !== undefined) await passPrompt($, memory.forkPrompt);
    // In a bounded session a patch must need no permission, and may announce a call.
    if (tool === OWN_TOOL || (tool === CLAUDE_TOOLS.write && memory.status.bounded)) {
      return bridge($, "update", { args: input, agent: agentId }).catch((error) => ({ deny: reasonOf(error) }));
    }
    const denial =
      memory.status.bounded && agentId === undefined && (await attempt($, "gate", { call: { tool, input } }));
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
