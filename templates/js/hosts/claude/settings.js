/**
 * Whether these settings run a project's generated hooks.
 * @param {JsonObject | undefined} settings
 */
export const runsOurHooks = (settings) =>
  JSON.stringify(settings?.hooks?.UserPromptSubmit ?? []).includes("skillstate/user-prompt-submit.cjs");
