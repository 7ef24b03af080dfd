import { updateState } from "../bounded/steps.js";
import { HOW_TO_PATCH } from "../describe.js";
import { cleanName } from "../files.js";
import { agentIds, mergeAgent, readAgent } from "../state/agents.js";
import { briefChanges, changesOf, reasonsText } from "../state/judge.js";
import { currentState, openStore, readMeta, shownPath } from "../state/read.js";

/**
 * Their descriptions name no field, so that a change of domain leaves the cached prompt as it is. Their objects are
 * left open: OpenCode 2 and Pi "repair" input against a closed schema, which drops nulls and hides mistakes.
 * @type {{name: string, description: string, properties: JsonObject, required: string[],
 *   call(main: MainAgent, args: JsonObject, agent?: string): unknown}[]}
 */
export const NATIVE_TOOLS = [
  {
    name: "skillstate_read",
    description: "Read the task state. scope names a sub-agent's state.",
    properties: { scope: { type: "string" } },
    required: [],
    call({ project }, { scope }, agent) {
      const named = scope && scope !== "main";
      const store = named ? readAgent(project, scope).store : openStore(project, scope ? undefined : agent);
      const state = currentState(store);
      return { state, path: shownPath(store), scope: scope || agent || "main", empty: Object.keys(state).length === 0 };
    },
  },
  {
    name: "skillstate_update",
    description: `Save progress in the task state, which survives compaction. ${HOW_TO_PATCH} action, {tool, input}, announces your next call where that is required.`,
    properties: { patch: { type: "object" }, action: { type: "object" } },
    required: ["patch"],
    call(main, args, agent) {
      const { outcome, action } = updateState(main, args, agent);
      if (!outcome.ok) throw new Error(reasonsText(outcome));
      const { revision, changes, warnings } = outcome;
      return {
        revision,
        changes: briefChanges(changes),
        warnings,
        scope: agent ?? "main",
        action: action ?? undefined,
      };
    },
  },
  {
    name: "skillstate_merge",
    description:
      "Merge your sub-agents' states, or the one in scope, into the task state. Lists are united; keep settles conflicts.",
    properties: { scope: { type: "string" }, keep: { type: "string", enum: ["existing", "source"] } },
    required: [],
    call({ project, session }, { scope, keep }, agent) {
      if (agent) throw new Error("only the main agent merges");
      if (keep && keep !== "existing" && keep !== "source") throw new Error("keep must be existing or source");
      const before = currentState(openStore(project));
      const merged = [];
      const skipped = [];
      const conflicts = [];
      let omitted = 0;
      // Only a write makes one "running". Merging one again would bring back what has been removed since.
      const isOpen = (/** @type {string} */ id) =>
        id.startsWith(`${cleanName(session)}-`) && readMeta(openStore(project, id)).status === "running";
      for (const id of scope ? [scope] : agentIds(project).filter(isOpen)) {
        try {
          const result = mergeAgent(project, id, keep === "source", { surface: "plugin", session });
          conflicts.push(...result.conflicts);
          omitted += result.omitted ?? 0;
          merged.push(id);
        } catch (error) {
          if (scope) throw error;
          skipped.push({ scope: id, error: String(error) });
        }
      }
      const state = currentState(openStore(project));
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
