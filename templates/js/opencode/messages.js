import { fingerprint } from "../fingerprint.js";
import { isObject } from "../json.js";
import { clipStrings, unknownShape } from "../plugin/messages.js";

/** @type {(value: any) => string} */
function textOf(value) {
  if (Array.isArray(value)) return value.map(textOf).filter(Boolean).join("\n");
  if (!isObject(value)) return String(value ?? "");
  if (value.type === "tool")
    return textOf([`${value.tool} ${JSON.stringify(value.state?.input)}`, value.state?.output ?? value.state?.error]);
  if (value.type === "tool-call") return `${value.name} ${JSON.stringify(value.input)}`;
  if (value.type === "tool-result") return textOf(value.result?.value);
  return value.type === undefined ? JSON.stringify(value) : textOf(value.text);
}

/** @type {Dialect} */
export const DIALECT_1 = {
  // A call and its result share a part, so a message is a whole step.
  read: (messages, limit) =>
    messages.map((message) => {
      if (!["user", "assistant"].includes(message?.info?.role) || !Array.isArray(message.parts))
        throw unknownShape(message);
      const parts = message.parts.map((/** @type {JsonObject} */ part) => {
        if (!limit || part.type !== "tool") return part;
        const key = part.state.status === "error" ? "error" : "output";
        return { ...part, state: { ...part.state, [key]: clipStrings(part.state[key], limit) } };
      });
      const kind = message.info.role === "user" ? "prompt" : "step";
      return {
        kind,
        id: message.info.id,
        size: textOf(parts).length,
        text: textOf(message.parts),
        messages: [{ ...message, parts }],
      };
    }),
  note: (text, messages) => ({
    info: {
      ...messages.find((message) => message.info.role === "user")?.info,
      role: "user",
      id: `msg_${fingerprint(text)}`,
    },
    parts: [{ type: "text", text, synthetic: true }],
  }),
};

/** @type {Dialect} */
export const DIALECT_2 = {
  read(messages, limit) {
    /** @type {Piece[]} */
    const pieces = [];
    for (const message of messages) {
      const { role, content } = message ?? {};
      const step = pieces.findLast((piece) => !piece.pinned);
      if (role === "system") {
        // It reports a change, such as an edited AGENTS.md. Without it the old rules would come back.
        pieces.push({
          kind: "other",
          id: message.id ?? fingerprint(content),
          size: 0,
          text: textOf(content),
          messages: [message],
          pinned: true,
        });
      } else if (role === "tool" && Array.isArray(content) && step?.kind === "step") {
        const clipped = content.map((part) =>
          limit && part.result ? { ...part, result: clipStrings(part.result, limit) } : part,
        );
        step.messages.push(limit ? withContent(message, clipped) : message);
        step.size += textOf(clipped).length;
        step.text += `\n${textOf(content)}`;
      } else if ((role === "user" || role === "assistant") && Array.isArray(content)) {
        const text = textOf(content);
        pieces.push({
          kind: role === "user" ? "prompt" : "step",
          id: message.id ?? fingerprint(content),
          size: text.length,
          text,
          messages: [message],
        });
      } else {
        throw unknownShape(message);
      }
    }
    return pieces;
  },
  note: (text) => ({ role: "user", content: [{ type: "text", text }] }),
};

/** @type {(message: JsonObject, content: unknown) => JsonObject} */
const withContent = (message, content) => ({ ...message, content });
