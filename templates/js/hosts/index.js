import { openProject, readCompiledSpec } from "../state/project.js";
import { CLAUDE } from "./claude/adapter.js";
import { CLAUDE_METER } from "./claude/usage.js";
import { CODEX } from "./codex/adapter.js";
import { CODEX_METER } from "./codex/usage.js";
import { OPENCODE_MCP } from "./opencode/adapter.js";

/**
 * The adapters of the hosts with a script for each hook, whose templates give only a name.
 * @type {Record<string, Host>}
 */
export const HOSTS = { codex: CODEX, claude: CLAUDE, "opencode-mcp": OPENCODE_MCP };

/**
 * These two are no part of their adapters, or every hook would carry them.
 * @type {(host: Host) => Meter | undefined}
 */
export const meterOf = (host) => (host === CLAUDE ? CLAUDE_METER : host === CODEX ? CODEX_METER : host.meter);

/** @param {Script} script */
export const adapterOf = (script) => script.adapter ?? HOSTS[script.host];

/**
 * The project that a script serves. A script of a machine's install has no spec, and takes the project's.
 * @param {Script} script
 * @param {string} [cwd] the directory that the host names
 * @returns {Project | undefined} nothing, for such a script outside an initialised project
 */
export const projectOf = (script, cwd) =>
  openProject(adapterOf(script).projectDir?.() || cwd || process.cwd(), (root) => script.spec ?? specUnder(root));

/** @param {string} root */
function specUnder(root) {
  for (const { skillFolder } of Object.values(HOSTS)) {
    try {
      return readCompiledSpec(`${root}/${skillFolder}/skillstate/spec.json`);
    } catch {} // That host is not wired there.
  }
  return undefined;
}
