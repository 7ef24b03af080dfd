/** Our command line where a command begins, by any path, and what follows it up to the next command. */
const OUR_COMMANDS =
  /(?:^|[\n;&|({])\s*((?:\w+=\S*\s+|npx\s+(?:-\S+\s+)*)*(?:["'][^"'\n]*|[^\s"']*)skillstate[\w.@]*["']?[ \t](?:"[^"]*"|'[^']*'|[^\n;&|])*)/g;

const WRITES = /\s(?:patch|rollback|checkpoint|done|reset|start)(?:\s|$)/;

/**
 * A sub-agent's shell names only the session (2.1.358), so the command line would take it for its parent.
 * @type {(tool: string, command: unknown, agent: string) => string | undefined}
 */
export function shellDenial(tool, command, agent) {
  const calls = ["Bash", "PowerShell"].includes(tool) ? [...String(command).matchAll(OUR_COMMANDS)] : [];
  const unquoted = calls.map(([, call]) => call.replace(/"[^"]*"|'[^']*'/g, "_"));
  return unquoted.some((call) => WRITES.test(call) && !/\s--(?:agent|help)\b|SKILLSTATE_AGENT_ID=/.test(call))
    ? `That command would change your parent's state. Save your own with the state_patch tool, or with skillstate state patch --agent ${agent}.`
    : undefined;
}
