import { saveAndAnnounce } from "../../cuts/steps.js";
import { cleanName } from "../../lib/files.js";
import { begunBySubagent, pendingSkill, pendingText } from "../../session/invoke.js";
import { readSession } from "../../session/record.js";
import { resolveStore } from "../../session/resolve.js";
import { HOW_TO_PATCH } from "../../state/describe.js";
import { acceptanceOf, adviceOf, briefChanges, changesOf, reasonsText } from "../../state/judge.js";
import { currentState, openStore, readMeta, shownPath } from "../../state/read.js";
import { agentIds, mergeAgent, readAgent } from "../../task/agents.js";
import { OPEN_OBJECT, READ_ARGUMENTS, TEXT_ARGUMENT, WRITE_ARGUMENTS } from "../../task/arguments.js";
import { requireTask } from "../../task/open.js";
import { stateAt } from "../../task/state-at.js";

/**
 * Their descriptions name no field, so that a change of domain leaves the cached prompt as it is.
 * @type {{name: string, description: string, properties: JsonObject,
 *   call(project: Project, caller: Caller & {session: string}, args: JsonObject): unknown}[]}
 */
export const NATIVE_TOOLS = [
  {
    name: "skillstate_read",
    description: "Read the task state. scope names a sub-agent.",
    properties: { ...READ_ARGUMENTS, scope: TEXT_ARGUMENT },
    call(project, caller, { scope, task, revision }) {
      const own = resolveStore(project, caller, {
        task: task ?? (scope ? undefined : begunBySubagent(project, caller)?.task),
      });
      if (task) requireTask(own.task);
      const store = scope === "main" ? openStore(own.task) : scope ? readAgent(own.task, scope).store : own;
      const state = stateAt(store, revision);
      const pending = task ? undefined : pendingSkill(project, readSession(own, caller.session));
      const note = pending && `This is task "${own.task.name}". ${pendingText(pending)}`;
      return {
        state,
        path: shownPath(store),
        scope: store.agent || "main",
        empty: Object.keys(state).length === 0,
        note,
      };
    },
  },
  {
    name: "skillstate_update",
    description: `Patch the task state, which survives compaction. ${HOW_TO_PATCH}`,
    // The briefing explains action where a gate needs it.
    properties: { ...WRITE_ARGUMENTS, action: OPEN_OBJECT },
    call(project, caller, args) {
      const { store, outcome, action } = saveAndAnnounce(project, caller, args);
      if (!outcome.ok) throw new Error(`${reasonsText(outcome)}\n${adviceOf(outcome)}`);
      return { ...acceptanceOf(outcome), scope: store.agent || "main", action: action ?? undefined };
    },
  },
  {
    name: "skillstate_merge",
    description: "Merge your sub-agents' states, or scope's, into yours. keep settles conflicts.",
    properties: { scope: TEXT_ARGUMENT, keep: { type: "string", enum: ["existing", "source"] } },
    call(project, caller, { scope, keep }) {
      const { task, agent } = resolveStore(project, caller);
      const { session } = caller;
      if (agent) throw new Error("only the main agent merges");
      if (keep && keep !== "existing" && keep !== "source") throw new Error("keep must be existing or source");
      const before = currentState(openStore(task));
      const merged = [];
      const skipped = [];
      const conflicts = [];
      let omitted = 0;
      // Only a write makes one "running". Merging one again would bring back what has been removed since.
      const isOpen = (/** @type {string} */ id) =>
        id.startsWith(`${cleanName(session)}-`) && readMeta(openStore(task, id)).status === "running";
      for (const id of scope ? [scope] : agentIds(task).filter(isOpen)) {
        try {
          const result = mergeAgent(task, id, keep === "source", { surface: "plugin", session });
          conflicts.push(...result.conflicts);
          omitted += result.omitted ?? 0;
          merged.push(id);
        } catch (error) {
          if (scope) throw error;
          skipped.push({ scope: id, error: String(error) });
        }
      }
      const state = currentState(openStore(task));
      return {
        state,
        changes: briefChanges(changesOf(before, state)),
        merged,
        skipped,
        conflicts,
        omitted: omitted || undefined,
      };
    },
  },
];

/** @param {{properties: JsonObject}} tool */
export const inputSchema = ({ properties }) => ({ type: "object", properties });
