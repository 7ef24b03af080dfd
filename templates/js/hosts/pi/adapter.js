/** @type {ToolNames} */
export const PI_TOOLS = {
  write: "skillstate_update",
  read: "skillstate_read",
  // Those two may be the only way to our tools. The calls that a codemode script makes are gated one by one.
  passesGates: (tool) => /^skillstate_|^(?:codemode|tool_search)$/.test(tool),
};

/** @type {SkillSearch} */
export const PI_SKILLS = { folders: [".pi/skills", ".agents/skills"] };

/** @type {HostCosts} */
export const PI_COSTS = { prompt: 5500, resent: 0, stepsApart: 0 };
