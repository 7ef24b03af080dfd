import { runCommand } from "../bounded/commands.js";
import { isShell } from "../bounded/gate.js";
import { checkCall, countTokens, takePrompt } from "../bounded/steps.js";
import { STATE_LEAD } from "../context.js";
import { cleanName } from "../files.js";
import { reasonOf } from "../json.js";
import { beginTurn, pickUpOutput, pickUpReply } from "../pickup.js";
import { findProject } from "../project.js";
import { noteSession } from "../session.js";
import { currentState, hasState, isFinalized, openStore } from "../state/read.js";
import { printable } from "../text.js";
import { watchState } from "../watch.js";
import { UPDATE_TOOL } from "./tools.js";
import { viewOf } from "./view.js";

/**
 * What the plugin does, the same in both versions. Nothing here throws: that would end the host's run.
 * @param {{spec: Spec, domains: Domains, root: string}} built
 * @param {string} cwd
 * @param {(session: string) => Promise<string | undefined>} parentOf
 */
export function createCore(built, cwd, parentOf) {
  /** @type {Map<string, {agent?: string, reply: string, loss?: string}>} */
  const sessions = new Map();
  const told = new Set();
  /** A summary may quote a patch, and is no reply. */
  const summarizing = new Set();

  /** @param {string} session */
  async function identify(session) {
    if (sessions.has(session)) return;
    let top = session;
    for (let parent = await parentOf(top); parent; parent = await parentOf(top)) top = parent;
    sessions.set(session, { agent: top === session ? undefined : cleanName(`${top}-${session}`), reply: "" });
  }

  /** @param {string} session */
  function place(session) {
    const project = /** @type {Project} */ (findProject({ host: "opencode", spec: built.spec }, built.root));
    const agent = sessions.get(session)?.agent ?? (process.env.SKILLSTATE_AGENT_ID || undefined);
    return {
      seat: { project, session, tool: UPDATE_TOOL },
      agent,
      store: openStore(project, agent),
      awake: hasState(project),
    };
  }

  /** @param {unknown} error */
  function tell(error) {
    const text = `skillstate: ${reasonOf(error)}`;
    if (!told.has(text)) console.error(printable(text));
    told.add(text);
    return text;
  }

  /**
   * @template T
   * @param {string} session
   * @param {(here: ReturnType<typeof place>) => T} work
   * @param {(reason: string) => T | undefined} fallback
   */
  async function guarded(session, work, fallback = () => undefined) {
    try {
      await identify(session);
      return work(place(session));
    } catch (error) {
      return fallback(tell(error));
    }
  }

  return {
    /** @type {(session: string, tool: typeof import("./tools.js").NATIVE_TOOLS[0], args: JsonObject) => Promise<string>} */
    async callTool(session, tool, args) {
      try {
        await identify(session);
        const { seat, agent } = place(session);
        return JSON.stringify({ ok: true, value: tool.call(seat, args ?? {}, agent) });
      } catch (error) {
        return JSON.stringify({ ok: false, error: reasonOf(error) });
      }
    },

    /**
     * Neither version lets a command end without a model call, so its result takes the prompt's place.
     * @type {(session: string, text: string) => Promise<string | undefined>}
     */
    prompt: (session, text) =>
      guarded(session, ({ seat, agent, store, awake }) => {
        const command = !agent && /^\s*\/skill-state(?:\s+(.*))?$/s.exec(text);
        if (command)
          return `[/skill-state has run. Show the user its result, and do nothing else.]\n${printable(commandResult(seat, command[1] ?? "", built))}`;
        if (awake) beginTurn(store, { surface: "plugin", session });
        if (!agent) takePrompt(seat, text);
        return undefined;
      }),

    /** @type {(session: string, dialect: import("./messages.js").Dialect, messages: JsonObject[]) => Promise<unknown>} */
    request: (session, dialect, messages) =>
      guarded(
        session,
        ({ seat, agent, awake }) => {
          summarizing.delete(session);
          const known = sessions.get(session);
          if (agent || !known) return;
          const { context, notice } = watchState(seat.project, session);
          if (notice) tell(notice);
          // The host goes on with its own array, so that is what must change.
          replaceItems(messages, viewOf(seat, dialect, messages, cwd));
          // With no state folder the note cannot be stored, so it is repeated until there is one again.
          const loss = context ?? known.loss;
          if (loss) messages.push(dialect.note(loss, messages));
          known.loss = awake ? undefined : loss;
        },
        (reason) => {
          try {
            dialect.read(messages);
            messages.push(dialect.note(`${reason}. History is left whole.`, messages));
          } catch {} // A note in the wrong shape would end the run.
        },
      ),

    /** @type {(session: string, tool: string, input: JsonObject) => Promise<string | undefined>} */
    denial: (session, tool, input) =>
      guarded(session, ({ seat, agent }) => (agent ? undefined : checkCall(seat, { tool, input: input ?? {} }))),

    /** @type {(session: string, tool: string, input: JsonObject, output: string) => Promise<string | undefined>} */
    afterCall: async (session, tool, input, output) =>
      isShell(tool) && output.includes("state_patch")
        ? guarded(
            session,
            ({ store, awake }) =>
              awake ? pickUpOutput(store, { surface: "shell", session }, input?.command, output).context : "",
            (reason) => reason,
          )
        : undefined,

    /** @type {(session: string, text: string) => void} */
    text(session, text) {
      const known = sessions.get(session);
      if (known && !summarizing.has(session)) known.reply += `\n${text}`;
    },

    /**
     * Synchronous, because a headless host exits right after its last step.
     * @type {(session: string, reason: string, tokens?: JsonObject) => void}
     */
    stepEnded(session, reason, tokens) {
      const known = sessions.get(session);
      if (!known) return;
      const { reply } = known;
      known.reply = "";
      try {
        const { seat, agent, store, awake } = place(session);
        if (!agent) countTokens(seat, { input: tokens?.input, output: tokens?.output, cacheRead: tokens?.cache?.read });
        const { context } =
          awake && reason !== "tool-calls" ? pickUpReply(store, { surface: "reply", session }, reply) : {};
        if (context) noteSession(store, session, { notice: `About your last reply: ${context}` });
      } catch (error) {
        tell(error);
      }
    },

    /** @type {(session: string) => Promise<string | undefined>} */
    compaction: (session) =>
      guarded(session, ({ store, awake }) => {
        summarizing.add(session);
        if (!awake) return undefined;
        noteSession(store, session, { view: undefined });
        return isFinalized(store)
          ? undefined
          : `${STATE_LEAD}${JSON.stringify(currentState(store))}\nThis state is kept. Spend the summary on what it does not hold.`;
      }),
  };
}

/**
 * @param {import("../bounded/steps.js").Seat} seat
 * @param {string} line
 * @param {{spec: Spec, domains: Domains}} built
 */
function commandResult({ project, session }, line, built) {
  try {
    return runCommand(project, session, line, built);
  } catch (error) {
    return `Nothing changed: ${reasonOf(error)}`;
  }
}

/** @type {<T>(list: T[], items: T[]) => void} */
function replaceItems(list, items) {
  for (const [i, item] of items.entries()) list[i] = item;
  list.length = items.length;
}
