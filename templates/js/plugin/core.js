import { runCommand } from "../bounded/commands.js";
import { isShell } from "../bounded/gate.js";
import { checkCall, countTokens, takePrompt } from "../bounded/steps.js";
import { STATE_LEAD } from "../context.js";
import { cleanName } from "../files.js";
import { reasonOf } from "../json.js";
import { beginTurn, pickUpOutput, pickUpReply } from "../pickup.js";
import { openProject } from "../project.js";
import { noteSession } from "../session.js";
import { currentState, hasState, isFinalized, openStore } from "../state/read.js";
import { printable } from "../text.js";
import { watchState } from "../watch.js";
import { viewOf } from "./view.js";

/**
 * What a plugin does in a host that lets it edit the messages of a request. Nothing here throws, since that would end
 * the host's session.
 * @param {{spec: Spec, domains: Domains, root: string}} built
 * @param {ToolNames} tools
 * @param {string} cwd
 * @param {(session: string) => Promise<string | undefined>} parentOf
 */
export function createCore(built, tools, cwd, parentOf) {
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
  function contextOf(session) {
    const project = /** @type {Project} */ (openProject(built.root, () => built.spec));
    const agent = sessions.get(session)?.agent ?? (process.env.SKILLSTATE_AGENT_ID || undefined);
    return {
      main: { project, session, tools },
      agent,
      store: openStore(project, agent),
      hasMainState: hasState(project),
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
   * @param {(here: ReturnType<typeof contextOf>) => T} work
   * @param {(reason: string) => T | undefined} fallback
   */
  async function guarded(session, work, fallback = () => undefined) {
    try {
      await identify(session);
      return work(contextOf(session));
    } catch (error) {
      return fallback(tell(error));
    }
  }

  return {
    /** @type {(session: string, tool: typeof import("./tools.js").NATIVE_TOOLS[0], args: JsonObject) => Promise<string>} */
    async callTool(session, tool, args) {
      try {
        await identify(session);
        const { main, agent } = contextOf(session);
        return JSON.stringify({ ok: true, value: tool.call(main, args ?? {}, agent) });
      } catch (error) {
        return JSON.stringify({ ok: false, error: reasonOf(error) });
      }
    },

    /**
     * A prompt that is our command is carried out, and the answer is what the model should get in its place.
     * @type {(session: string, text: string) => Promise<string | undefined>}
     */
    prompt: (session, text) =>
      guarded(session, ({ main, agent, store, hasMainState }) => {
        const command = !agent && /^\s*\/skill-state(?:\s+(.*))?$/s.exec(text);
        if (command)
          return `[/skill-state has run. Show the user its result, and do nothing else.]\n${printable(commandResult(main, command[1] ?? "", built))}`;
        if (hasMainState) beginTurn(store, { surface: "plugin", session });
        if (!agent) takePrompt(main, text);
        return undefined;
      }),

    /** @type {(session: string, dialect: Dialect, messages: JsonObject[]) => Promise<unknown>} */
    request: (session, dialect, messages) =>
      guarded(
        session,
        ({ main, agent, hasMainState }) => {
          summarizing.delete(session);
          const known = sessions.get(session);
          if (agent || !known) return;
          const { context, notice } = watchState(main.project, session);
          if (notice) tell(notice);
          // The host goes on with its own array, so that is what must change.
          replaceItems(messages, viewOf(main, dialect, messages, cwd));
          // With no state folder the note cannot be stored, so it is repeated until there is one again.
          const loss = context ?? known.loss;
          if (loss) messages.push(dialect.note(loss, messages));
          known.loss = hasMainState ? undefined : loss;
        },
        (reason) => {
          try {
            dialect.read(messages);
            messages.push(dialect.note(`${reason}. History is left whole.`, messages));
          } catch {} // A note in the wrong shape would end the session.
        },
      ),

    /** @type {(session: string, tool: string, input: JsonObject) => Promise<string | undefined>} */
    denial: (session, tool, input) =>
      guarded(session, ({ main, agent }) => (agent ? undefined : checkCall(main, { tool, input: input ?? {} }))),

    /** @type {(session: string, tool: string, input: JsonObject, output: string) => Promise<string | undefined>} */
    afterCall: async (session, tool, input, output) =>
      isShell(tool) && output.includes("state_patch")
        ? guarded(
            session,
            ({ store, hasMainState }) =>
              hasMainState ? pickUpOutput(store, { surface: "shell", session }, input?.command, output).context : "",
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
        const { main, agent, store, hasMainState } = contextOf(session);
        if (!agent) countTokens(main, { input: tokens?.input, output: tokens?.output, cacheRead: tokens?.cache?.read });
        const { context } =
          hasMainState && reason !== "tool-calls" ? pickUpReply(store, { surface: "reply", session }, reply) : {};
        if (context) noteSession(store, session, { notice: `About your last reply: ${context}` });
      } catch (error) {
        tell(error);
      }
    },

    /** @type {(session: string) => Promise<string | undefined>} */
    compaction: (session) =>
      guarded(session, ({ store, hasMainState }) => {
        summarizing.add(session);
        if (!hasMainState) return undefined;
        noteSession(store, session, { view: undefined });
        return isFinalized(store)
          ? undefined
          : `${STATE_LEAD}${JSON.stringify(currentState(store))}\nThis state is kept. Spend the summary on what it does not hold.`;
      }),
  };
}

/**
 * @param {MainAgent} main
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
