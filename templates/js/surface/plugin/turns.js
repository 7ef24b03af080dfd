import { takePrompt } from "../../cuts/steps.js";
import { reasonOf } from "../../lib/json.js";
import { lines, printable } from "../../lib/text.js";
import { invokedSkills, invokeSkills } from "../../session/invoke.js";
import { noteSession, readSession, turnStart } from "../../session/record.js";
import { saveFromReply } from "../../session/save-blocks.js";
import { runSessionCommand } from "./commands.js";
import { recordEnded } from "./usage.js";

/**
 * What a plugin does with prompts, commands and replies.
 * @param {PluginSessions} sessions
 */
export function turnHandlers(sessions) {
  const { built, liveSession, contextOf, tell, guarded } = sessions;
  return {
    /** @type {(session: string, line: string) => Promise<string | undefined>} where the host can show the result itself */
    command: (session, line) => guarded(session, ({ main }) => commandResult(main, line, built)),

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
        const notice = invokeByName(sessions, session, names);
        const request = (notice && line) || lines(line, text);
        Object.assign(liveSession(session) ?? {}, { prompt: request });
        if (hasAnyState || notice)
          noteSession(store, main.session, { ...turnStart(store, main, request), ...(notice && { notice }) });
        if (!agent) takePrompt(main, request);
        return undefined;
      }),

    /** @type {(session: string, text: string) => void} */
    text(session, text) {
      const known = liveSession(session);
      if (known && !known.summarizing) known.reply += `\n${text}`;
    },

    /** @type {(session: string, tokens: Partial<Tokens> | undefined) => Promise<unknown>} a request that is no step of a turn, such as a summary's */
    asideEnded: (session, tokens) =>
      guarded(session, ({ main }) => recordEnded(main, {}, { tokens, isAside: true, endsTurn: false })),

    /**
     * Synchronous, because a headless host exits right after its last step.
     * @type {(session: string, reason: string, tokens?: Partial<Reported>) => boolean} whether the reply's patch was refused
     */
    finishStep(session, reason, tokens) {
      const known = liveSession(session);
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
          const isAside = Boolean(agent) || Boolean(known.summarizing);
          recordEnded(main, known, { tokens, isAside, endsTurn: !isAside && reason !== "tool-calls" });
        }
      } catch (error) {
        tell(error);
        return false;
      }
    },
  };
}

/**
 * Notes the stateful skills among those that a prompt or a call names.
 * @param {PluginSessions} sessions
 * @param {string} session
 * @param {unknown[]} names
 * @returns {string} the briefing, if any of them is a stateful skill
 */
export function invokeByName({ host, liveSession, findProject, contextOf, tell }, session, names) {
  const { skills: invoked, fault } = invokedSkills(findProject(session), host.skills, names);
  if (fault) tell(fault);
  if (invoked.length === 0) return fault;
  const { main, store } = contextOf(session);
  // In a fresh clone, the prompt came when there was nowhere to note it.
  const turn = !readSession(store, main.session).turn && turnStart(store, main, liveSession(session)?.prompt);
  noteSession(store, main.session, { ...turn, justInvoked: true });
  return lines(invokeSkills(store, main, invoked), fault);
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
