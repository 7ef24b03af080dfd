import { equal, isObject } from "../json.js";
import { unstorable } from "../state/storable.js";
import { isOverBudget } from "./cut.js";

const MAX_DENIALS = 3;

/** @param {string} tool */
const isStateTool = (tool) => /^(?:mcp__skillstate__|mcp__skill-state__|skillstate_)/.test(tool);

/** @param {string} tool */
export const isShell = (tool) => /^(?:bash|shell|powershell)$/i.test(tool);

/**
 * A spec names tools as Claude Code does. OpenCode has them in lower case, and version 2 renames two.
 * @param {string} tool
 */
const commonName = (tool) =>
  tool
    .toLowerCase()
    .replace(/^shell$/, "bash")
    .replace(/^(?:task|subagent)$/, "agent");

/**
 * Whether a call may write a revision that does not name its session.
 * @param {Action} call
 */
export const patchesAnonymously = ({ tool, input }) =>
  /^(?:mcp__)?skillstate_+state_patch$/.test(tool) ||
  (isShell(tool) && /skillstate\S*\s.{0,200}?\bstate\s+patch\s/.test(String(input.command)));

/**
 * Decides whether a call of the main agent runs, and notes that in the run.
 * @param {Spec} spec
 * @param {Run} run
 * @param {Action} call
 * @param {string} updateTool
 * @returns {string | undefined} the reason for a denial
 */
export function gateCall(spec, run, call, updateTool) {
  if (isStateTool(call.tool) || call.tool === "ToolSearch") return undefined;
  if (spec.gate === "exact") return exactGate(spec, run, call, updateTool);
  return spec.gate === "checkpoint" ? checkpointGate(spec, run, call, updateTool) : undefined;
}

/** @type {typeof gateCall} */
function checkpointGate(spec, run, call, updateTool) {
  // Without a budget, cuts do not wait for a patch.
  if (spec.historyBudgetChars === 0 || run.fresh || !isOverBudget(spec, run) || run.size < run.yieldUntil)
    return undefined;
  if (patchesAnonymously(call) || (isShell(call.tool) && /\{\W{0,80}state_patch/.test(String(call.input.command))))
    return undefined;
  // Parallel calls are one denial: the model has not read any of them yet.
  if (!run.denials.includes(run.lastEntry)) run.denials.push(run.lastEntry);
  if (run.denials.length > MAX_DENIALS) {
    Object.assign(run, { denials: [], yieldUntil: run.size + spec.historyBudgetChars });
    return undefined;
  }
  return `Denied for now: history is over its budget and is about to be cut. First call ${updateTool} with {"patch": {...}}, saving what you have learned and what comes next. The patch must change something. Then make this call again.`;
}

/** @type {typeof gateCall} */
function exactGate(spec, run, call, updateTool) {
  if (spec.exemptTools.some((tool) => commonName(tool) === commonName(call.tool))) return undefined;
  /** @param {Action} action */
  const essence = ({ tool, input }) =>
    isShell(tool) ? { tool, input: { ...input, description: "" } } : { tool, input };
  const bound = run.pendingAction;
  if (bound && equal(essence(bound), essence(call))) {
    run.pendingAction = null;
    return undefined;
  }
  const now = bound ? `the announced call is ${JSON.stringify(bound)}` : "no call is announced";
  return `Denied: ${now}. First call ${updateTool} with ${JSON.stringify({ patch: {}, action: call })}, putting anything new in the patch. Then make this call again.`;
}

/**
 * Reads the action that a patch announces.
 * @param {unknown} given
 * @returns {Action | null}
 */
export function readAction(given) {
  if (given === undefined || given === null) return null;
  if (!isObject(given) || typeof given.tool !== "string" || !given.tool.trim() || !isObject(given.input)) {
    throw new Error('action must be {"tool": "<name>", "input": {...}}; nothing changed');
  }
  const tool = given.tool.trim().replace(/^functions\./, "");
  if (/skill_?state_update$/.test(tool)) throw new Error("action cannot be the update tool itself; nothing changed");
  const [fault] = unstorable(given.input);
  if (fault) throw new Error(`action.input.${fault.path.join(".")} ${fault.message}; nothing changed`);
  return { tool, input: given.input };
}
