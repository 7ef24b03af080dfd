import { copy } from "./client.js";
import { registerHooks } from "./plugin.js";
import { runsOurHooks } from "./settings.js";

/**
 * With --setting-sources the host may ignore a project's hooks. The pack's must then act, and only a module can tell.
 * @param {Engine} $
 */
async function noteIgnoredProject($) {
  const file = `${await $.session.root()}/.claude/settings.json`;
  const isWired = (await $.fs.exists(file)) && (await $.fs.read(file)).includes("skillstate/");
  await $.env.set("SKILLSTATE_PROJECT_IGNORED", isWired && !runsOurHooks(await $.settings.read()) ? "1" : undefined);
}

/**
 * The plugin in a pack. It adds to the command hooks' payloads what they cannot see: that a prompt invokes one of the
 * pack's skills, which skill a short name has loaded, and the prompt before that, which nothing notes in a new repository.
 * @param {On} on
 * @param {string} pack its name
 * @param {Record<string, string>} ids of its skills, by each name that begins with the pack's
 */
export function registerPackHooks(on, pack, ids) {
  copy.pack = pack;
  registerHooks(on);

  const idsByName = new Map(Object.entries(ids));
  /** @type {Map<unknown, string | undefined>} */
  const loaded = new Map();
  let prompt = "";
  // A module may hook an event only once without a matcher.
  on("classic.SessionStart", { hook_event_name: "SessionStart" }, async ($, e, next) => {
    await noteIgnoredProject($);
    return next(e);
  });
  on("classic.UserPromptSubmit", { hook_event_name: "UserPromptSubmit" }, (_, e, next) => {
    if (!e.agent_id) prompt = e.prompt;
    const id = idsByName.get(/^\/(\S+)/.exec(e.prompt)?.[1] ?? "");
    return next(id ? { ...e, skillstate: { id } } : e);
  });
  on("skill.prompt", (_, e, next) => {
    const id = idsByName.get(e.skill);
    for (const name of [e.skill, e.skill.split(":").at(-1), e.frontmatter?.name]) loaded.set(name, id);
    return next(e);
  });
  on("classic.PostToolUse", { tool_name: "Skill" }, (_, e, next) => {
    const name = String(e.tool_input?.skill).replace(/^\//, "");
    const id = idsByName.get(name) ?? loaded.get(name);
    return next(id ? { ...e, skillstate: { id, prompt } } : e);
  });
}
