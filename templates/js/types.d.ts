// The types that the JavaScript parts share. Only tsc reads this file.

// biome-ignore lint/suspicious/noExplicitAny: states, schemas and payloads are checked at run time
type JsonObject = Record<string, any>;
type Path = (string | number)[];

/** The compiled spec; docs/spec.md describes the members. */
interface Spec {
  id: string;
  name: string;
  version: string;
  description: string;
  instructions: string;
  schema: JsonObject;
  initialState: JsonObject;
  maxStateChars: number;
  protectedFields: string[];
  patchCommands: string[];
  injectEveryTool: boolean;
  bounded: boolean;
  gate: "checkpoint" | "exact" | "off";
  exemptTools: string[];
  historyBudgetChars: number;
  windowTurns: number;
  maxHistoryMessages: number;
  maxObservationChars?: number;
}

/** What a template hands to a script. Machine-level scripts have no spec. */
interface Glue {
  host: "claude" | "codex" | "opencode" | "opencode-mcp";
  spec: Spec | null;
}

interface Fault {
  path: Path;
  message: string;
  value?: unknown;
}

interface Changes {
  added: string[];
  updated: string[];
  deleted: string[];
}

interface Refusal {
  ok: false;
  errors: { path: string; message: string }[];
}

interface Acceptance {
  ok: true;
  state: JsonObject;
  changes: Changes;
  warnings: string[];
}

type Verdict = Acceptance | Refusal;
type Outcome = (Acceptance & { revision: number; step: number }) | Refusal;

interface Project {
  root: string;
  /** The state folder. */
  dir: string;
  spec: Spec;
}

/** One state: the main one or a sub-state. */
interface Store {
  project: Project;
  dir: string;
  file: string;
}

/** Who writes. */
interface Origin {
  surface: string;
  session?: string;
}

interface Revision extends Origin {
  revision: number;
  time: string;
  changes: Changes;
  patch?: JsonObject;
  note?: string;
  state: JsonObject;
}

/** A `{state_patch}` object found in a text. */
interface Block {
  patch: unknown;
  text: string;
  end: number;
}

/** One run of a command hook. */
interface HookCall {
  host: Glue["host"];
  payload: JsonObject;
  store: Store;
  origin: Origin;
}

/** What a hook has to say: to the model, to the person, or as plain output. */
interface HookAnswer {
  context?: string;
  notice?: string;
  plain?: string;
}

interface ToolCall {
  args: JsonObject;
  store: Store;
  origin: Origin;
  server: { protocolVersion: string; writes: number };
}

interface Tool {
  name: string;
  description: string;
  properties?: JsonObject;
  required?: string[];
  annotations?: JsonObject;
  eager?: boolean;
  call(call: ToolCall): unknown;
}
