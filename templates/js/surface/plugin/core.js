import { checkCall, takePrompt } from "../../cuts/steps.js";
import { thisProcess } from "../../folder/lock.js";
import { cleanName } from "../../lib/files.js";
import { reasonOf } from "../../lib/json.js";
import { lines, printable } from "../../lib/text.js";
import { bindOnce } from "../../session/bindings.js";
import { isBounded, isWaiting } from "../../session/bounding.js";
import { watchState } from "../../session/deleted-state.js";
import { invokedSkills, invokeSkills, readingText } from "../../session/invoke.js";
import { isOverFor } from "../../session/notices.js";
import { noteSession, readSession, turnStart } from "../../session/record.js";
import { readBinding, resolveStore } from "../../session/resolve.js";
import { saveFromOutput, saveFromReply } from "../../session/save-blocks.js";
import { projectFor } from "../../session/worktree.js";
import { openProject } from "../../state/project.js";
import { currentState, hasState } from "../../state/read.js";
import { STATE_LEAD } from "../../state/state-text.js";
import { agentIds } from "../../task/agents.js";
import { givenArguments } from "../../task/arguments.js";
import { skillCalled } from "../../task/skills.js";
import { awaitClear, clearSession, endHold } from "./clear.js";
import { COMMAND_LIST, runSessionCommand } from "./commands.js";
import { followBranch, followFork } from "./follow-session.js";
import { recordEnded } from "./usage.js";
import { summaryViewOf, viewOf } from "./view.js";

/** @typedef {Parameters<typeof createCore>[0]} Built */

export const COMMAND_DESCRIPTION = `Bound this session's history: ${COMMAND_LIST}`;

/**
 * What a plugin does in a host that lets it edit the messages of a request. Nothing here throws, since that would end
 * the host's session.
 * @param {{spec: Spec, domains: Domains, root: string}} built
 * @param {{tools: ToolNames, skills: SkillSearch, costs: HostCosts, warn?: (text: string) => void}} host
 * @param {string} cwd
 * @param {(session: string) => Promise<{parent?: string, forkOf?: string}>} lineageOf
 */
export function createCore(built, { tools, skills, costs, warn = console.error }, cwd, lineageOf) {
  /** @type {Map<string, {top: string, agent?: string, reply: string, prompt?: string, loss?: string} & RequestNotes>} */
  const sessions = new Map();
  const told = new Set();
  /** A summary may quote a patch, and is no reply. */
  const summarizing = new Set();

  /** @param {string} session */
  async function identify(session) {
    if (sessions.has(session)) return;
    const own = await lineageOf(session);
    let top = session;
    for (let { parent } = own; parent; { parent } = await lineageOf(top)) top = parent;
    const agent = top === session ? undefined : cleanName(`${top}-${session}`);
    if (!agent && !own.forkOf) await awaitClear(findProject(session), session);
    sessions.set(session, { top, agent, reply: "" });
    const project = findProject(top, own.forkOf);
    if (!hasState(project)) return;
    if (agent) bindOnce(project, session, { parent: top, agent });
    if (agent || !own.forkOf) return;
    bindOnce(project, session, readBinding(project, own.forkOf));
    followFork(contextOf(session).store, own.forkOf, session);
  }

  /** @type {(session: string, forkOf?: string) => Project} */
  const findProject = (session, forkOf) =>
    projectFor(
      /** @type {Project} */ (openProject(built.root, () => built.spec)),
      callerOf(session).session,
      () => forkOf,
    );

  /** @param {string} session */
  function callerOf(session) {
    const { top = session, agent } = sessions.get(session) ?? {};
    return { session: top, agent, tools, server: thisProcess() };
  }

  /** @param {string} session */
  function contextOf(session) {
    const project = findProject(session);
    const caller = callerOf(session);
    const store = resolveStore(project, caller);
    return {
      main: { ...caller, costs, store, task: store.task },
      agent: store.agent,
      store,
      hasAnyState: hasState(project),
    };
  }

  /** @param {unknown} error */
  function tell(error) {
    const text = `skillstate: ${reasonOf(error)}`;
    if (!told.has(text)) warn(printable(text));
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

  /**
   * @param {string} session
   * @param {unknown[]} names
   * @returns {string} the briefing, if any of them is a stateful skill
   */
  function invoke(session, names) {
    const { skills: invoked, fault } = invokedSkills(findProject(session), skills, names);
    if (fault) tell(fault);
    if (invoked.length === 0) return fault;
    const { main, store } = contextOf(session);
    // In a fresh clone, the prompt came when there was nowhere to note it.
    const turn = !readSession(store, main.session).turn && turnStart(store, main, sessions.get(session)?.prompt);
    noteSession(store, main.session, { ...turn, justInvoked: true });
    return lines(invokeSkills(store, main, invoked), fault);
  }

  /**
   * A frame has the procedure of the skill that is at work, and that of another stateful skill no longer holds.
   * @type {(main: MainAgent, dialect: Dialect) => Dialect}
   */
  function withoutOwnSkills({ task }, dialect) {
    /** @param {Order} order */
    const isOthers = ({ skill }) => {
      try {
        return !skill || (skill !== "skillstate" && !skillCalled(task, skills, skill));
      } catch {
        return true; // A damaged skill keeps no state.
      }
    };
    return {
      ...dialect,
      read: (...given) => dialect.read(...given).map((piece) => ({ ...piece, orders: piece.orders?.filter(isOthers) })),
    };
  }

  return {
    /** @type {(session: string, tool: typeof import("./tools.js").NATIVE_TOOLS[0], args: JsonObject) => Promise<string>} */
    async callTool(session, tool, args) {
      try {
        await identify(session);
        return JSON.stringify({
          ok: true,
          value: tool.call(findProject(session), callerOf(session), givenArguments(args ?? {})),
        });
      } catch (error) {
        return JSON.stringify({ ok: false, error: reasonOf(error) });
      }
    },

    /** @type {(session: string) => Promise<Caller | undefined>} */
    caller: (session) => guarded(session, ({ main }) => main),

    /**
     * There is nothing to merge until a sub-agent has written, and our skill only repeats the briefing. The latter is
     * settled at a session's first request, since a change would cost it the cache.
     * @type {(session: string) => Promise<{merge: boolean, skill: boolean} | undefined>}
     */
    unneeded: (session) =>
      guarded(session, ({ main, agent, store, hasAnyState }) => {
        const record = readSession(store, main.session);
        const bounded = () => isBounded(main.task, session) || isWaiting(main.task);
        const skill = !agent && (record.hidesSkill ?? (hasAnyState && bounded()));
        const merge = Boolean(agent) || (!record.showsMerge && agentIds(main.task).length === 0);
        if (hasAnyState && !agent) noteSession(store, session, { hidesSkill: skill, showsMerge: !merge }, record);
        return { merge, skill };
      }),

    /** @type {(session: string, line: string) => Promise<string | undefined>} where the host can show the result itself */
    command: (session, line) => guarded(session, ({ main }) => commandResult(main, line, built)),

    /** @type {(session: string) => Promise<unknown>} the host has turned from a session, and lives on */
    leave: (session) => guarded(session, ({ main }) => endHold(main.task, session)),

    /** @type {(cleared: string, next: string) => void} must come before anything else of the next */
    clear: (cleared, next) => clearSession(findProject(next), cleared)(next),

    /** @type {(session: string, dialect: Dialect, left: JsonObject[], present: JsonObject[]) => Promise<unknown>} */
    branch: (session, dialect, left, present) =>
      guarded(session, ({ main }) => {
        const { read } = withoutOwnSkills(main, dialect);
        followBranch(main, read(left), read(present));
      }),

    /**
     * A prompt that is our command is carried out, and the answer is what the model should get in its place.
     * @type {(session: string, text: string, invoking?: {names?: unknown[], line?: string}) => Promise<string | undefined>}
     *   `line` is what the person typed, where the host has put a command's text in its place
     */
    prompt: (session, text, { names = [], line } = {}) =>
      guarded(session, ({ main, agent, store, hasAnyState }) => {
        const command = !agent && /^\s*\/skill-state(?:\s+(.*))?$/s.exec(text);
        if (command)
          return `[/skill-state has run. Show the user its result, and do nothing else.]\n${commandResult(main, command[1] ?? "", built)}`;
        const notice = invoke(session, names);
        const request = (notice && line) || lines(line, text);
        Object.assign(sessions.get(session) ?? {}, { prompt: request });
        if (hasAnyState || notice)
          noteSession(store, main.session, { ...turnStart(store, main, request), ...(notice && { notice }) });
        if (!agent) takePrompt(main, request);
        return undefined;
      }),

    /** @type {(session: string, dialect: Dialect, messages: JsonObject[]) => Promise<unknown>} */
    request: (session, dialect, messages) =>
      guarded(
        session,
        ({ main, agent, hasAnyState }) => {
          summarizing.delete(session);
          const known = sessions.get(session);
          if (agent || !known) return;
          const { context, notice } = watchState(main.task, session);
          if (notice) tell(notice);
          // The host goes on with its own array, so that is what must change.
          replaceItems(messages, viewOf(main, withoutOwnSkills(main, dialect), messages, cwd));
          // With no state folder the note cannot be stored, so it is repeated until there is one again.
          const loss = context ?? known.loss;
          if (loss) messages.push(dialect.note(loss, messages));
          Object.assign(known, { loss: hasAnyState ? undefined : loss, sentAt: Date.now() });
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

    /** @type {(session: string, call: CallResult) => Promise<string | undefined>} */
    async afterCall(session, { skill, command, file, output }) {
      const read = command ?? file ?? "";
      const mayPatch = command !== undefined && output.includes("state_patch");
      if (!skill && !mayPatch && !read.includes("SKILL.md")) return undefined;
      return guarded(
        session,
        ({ main, store, hasAnyState }) =>
          lines(
            mayPatch && hasAnyState && saveFromOutput(store, main, command, output).context,
            skill ? invoke(session, [skill]) : readingText(main.task, tools, read, main.task),
          ),
        (reason) => reason,
      );
    },

    /** @type {(session: string, text: string) => void} */
    text(session, text) {
      const known = sessions.get(session);
      if (known && !summarizing.has(session)) known.reply += `\n${text}`;
    },

    /** @type {(session: string, tokens: Partial<Tokens> | undefined) => Promise<unknown>} a request that is no step of a turn, such as a summary's */
    asideEnded: (session, tokens) =>
      guarded(session, ({ main }) => recordEnded(main, {}, { tokens, isAside: true, endsTurn: false })),

    /**
     * Synchronous, because a headless host exits right after its last step.
     * @type {(session: string, reason: string, tokens?: Partial<Reported>) => boolean} whether the reply's patch was refused
     */
    finishStep(session, reason, tokens) {
      const known = sessions.get(session);
      if (!known) return false;
      const { reply } = known;
      known.reply = "";
      try {
        const { main, agent, store, hasAnyState } = contextOf(session);
        try {
          const { context } = hasAnyState && reason !== "tool-calls" ? saveFromReply(store, main, reply) : {};
          if (context) noteSession(store, main.session, { notice: `About your last reply: ${context}` });
          return Boolean(context);
        } finally {
          // After the closing patch, which may begin the task that the turn's requests belong to.
          const isAside = Boolean(agent) || summarizing.has(session);
          recordEnded(main, known, { tokens, isAside, endsTurn: !isAside && reason !== "tool-calls" });
        }
      } catch (error) {
        tell(error);
        return false;
      }
    },

    /**
     * Applies the cut to what the host is about to summarize.
     * @type {(session: string, dialect: Dialect, messages: JsonObject[]) => Promise<boolean | undefined>} if there is one
     */
    summaryRequest: (session, dialect, messages) =>
      guarded(session, ({ main, agent }) => {
        const view = agent ? undefined : summaryViewOf(main, dialect, messages);
        if (view) replaceItems(messages, view);
        return Boolean(view);
      }),

    /** @type {(session: string) => Promise<string | undefined>} */
    compaction: (session) =>
      guarded(session, ({ main, store, hasAnyState }) => {
        summarizing.add(session);
        Object.assign(sessions.get(session) ?? {}, { compacted: true });
        if (!hasAnyState) return undefined;
        if (!readSession(store, main.session).view?.cut) noteSession(store, main.session, { view: undefined });
        return isOverFor(store, main.session)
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
function commandResult({ task, session }, line, built) {
  try {
    return printable(runSessionCommand(task, session, line, built));
  } catch (error) {
    return printable(`Nothing changed: ${reasonOf(error)}`);
  }
}

/** @type {<T>(list: T[], items: T[]) => void} */
function replaceItems(list, items) {
  for (const [i, item] of items.entries()) list[i] = item;
  list.length = items.length;
}
