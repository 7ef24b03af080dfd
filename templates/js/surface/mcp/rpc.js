import { StringDecoder } from "node:string_decoder";
import { isObject, reasonOf } from "../../lib/json.js";
import { parseExact } from "../../lib/numbers.js";
import { readSome, writeStdout } from "../../lib/stdio.js";
import { shorten } from "../../lib/text.js";

const MAX_MESSAGE_CHARS = 16 * 1024 * 1024;

/** @typedef {Record<string, (params: JsonObject) => unknown>} Methods */

/** @type {(code: number, message: string) => Error} */
export const rpcError = (code, message) => Object.assign(new Error(message), { rpcCode: code });

/** @type {(id: unknown, code: number, message: string) => JsonObject} */
const failure = (id, code, message) => ({ jsonrpc: "2.0", id, error: { code, message: shorten(message) } });

/** @param {unknown} message */
function send(message) {
  try {
    if (message) writeStdout(`${JSON.stringify(message)}\n`);
  } catch {
    process.exit(0); // The host has stopped listening.
  }
}

/** @param {string} method */
export const notify = (method) => send({ jsonrpc: "2.0", method });

/**
 * Serves JSON-RPC on stdio, one message a line. Whatever comes in, it goes on.
 * @param {Methods} methods
 */
export function serveRpc(methods) {
  let line = "";
  let overlong = false;
  const endLine = () => {
    if (!overlong && line.trim()) send(answerLine(methods, line));
    line = "";
    overlong = false;
  };
  const decoder = new StringDecoder();
  /** @param {Buffer} chunk */
  const take = (chunk) => {
    for (const [i, piece] of decoder.write(chunk).split("\n").entries()) {
      if (i > 0) endLine();
      if (overlong) continue;
      line += piece;
      overlong = line.length > MAX_MESSAGE_CHARS;
      if (overlong) send(failure(null, -32600, `the message is over the limit of ${MAX_MESSAGE_CHARS} characters`));
    }
  };
  // Node's streams take long to load, and the host is waiting for the first answer.
  const first = Buffer.allocUnsafeSlow(65_536);
  take(first.subarray(0, readSome(first)));
  process.stdin.on("data", take).on("end", endLine);
}

/**
 * @param {Methods} methods
 * @param {string} line
 */
function answerLine(methods, line) {
  let message;
  try {
    message = parseExact(line.trim());
  } catch (error) {
    return failure(null, -32700, `not JSON: ${reasonOf(error)}`);
  }
  if (!Array.isArray(message) || message.length === 0) return answerMessage(methods, message);
  const answers = message.map((part) => answerMessage(methods, part)).filter(Boolean);
  return answers.length > 0 && answers;
}

/**
 * @param {Methods} methods
 * @param {unknown} message
 */
function answerMessage(methods, message) {
  if (!isObject(message)) return failure(null, -32600, "a request is a JSON object");
  const { method, params } = message;
  const id = typeof message.id === "string" || typeof message.id === "number" ? message.id : null;
  if (typeof method !== "string")
    return "result" in message || "error" in message ? undefined : failure(id, -32600, "a request needs a method");
  if (message.id === undefined) return undefined;
  // Several hosts open with server/discover, and go on to initialize only after this error.
  if (!Object.hasOwn(methods, method)) return failure(id, -32601, `unknown method ${method}`);
  try {
    return { jsonrpc: "2.0", id, result: methods[method](isObject(params) ? params : {}) };
  } catch (error) {
    return failure(id, Object(error).rpcCode ?? -32000, reasonOf(error));
  }
}
