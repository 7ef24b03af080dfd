/** @type {Host} */
export const OPENCODE_MCP = { skillFolder: ".claude/skills" };

/** @type {ToolNames} */
export const OPENCODE_TOOLS = {
  update: "skillstate_update",
  passesGates: (tool) => tool.startsWith("skillstate_"),
  patchesWithoutSession: (tool) => tool === "skillstate_state_patch",
};
