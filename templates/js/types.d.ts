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

/** A folder that is reached only through folder/read.js and folder/write.js. */
interface Folder {
  dir: string;
  /** Set once it is known not to be a link to somewhere else. */
  checked?: boolean;
  /** The mode for its files, set once it is ready for a write. */
  mode?: number;
}

/** A lock that is held. */
interface Lock {
  /** The path of the locked file. */
  file: string;
  /** Throws if the lock has been taken away. */
  confirm(): void;
}

interface StoreLock extends Lock {
  writeState(text: string): void;
}

/** A project, which is also its state folder. */
interface Project extends Folder {
  root: string;
  spec: Spec;
}

/** One state: the main one or a sub-state. */
interface Store {
  project: Project;
  /** "" for the main state. */
  agent: string;
  /** What the names of its files begin with, in the state folder. */
  prefix: string;
  /** The state file's path, for messages. */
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
  server: { protocolVersion: string; writes: number; sighting?: import("./watch.js").Sighting };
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

/** One piece of a host's history. A step is a model's reply with the results of its calls, so a cut never parts them. */
interface Entry {
  kind: "prompt" | "step" | "other";
  id: string;
  size: number;
  /** Needed only by a cut, which saves it. */
  text?: string;
}

interface Action {
  tool: string;
  input: JsonObject;
}

/** .skillstate/bounded.json: what start, stop, resume and reset have asked for. */
interface Switch {
  active: boolean;
  /** Stopped, although the spec bounds every session. */
  paused?: boolean;
  /** The bounded session; null until the next one prompts. */
  session: string | null;
  /** The session whose run a resume takes over. */
  previous?: string | null;
  source?: string;
  /** Counts the commands. The other two hold its value at the latest start and reset. */
  serial: number;
  started: number;
  reset: number;
}

/** .skillstate/runs/SESSION.json: one bounded session. */
interface Run {
  serial: number;
  objective: string;
  later: string[];
  pendingAction: Action | null;
  cuts: number;
  droppedChars: number;
  usage: { input: number; output: number; cacheRead: number; turns: number };
  /** Whether the session has been told the procedure and the gate. */
  briefed: boolean;
  /** The size of history now, and at the last cut. */
  size: number;
  base: number;
  /** The step with the latest patch since that cut; true while that step is still going on. */
  fresh: string | boolean;
  seenRevision: number;
  /** A call is under way whose patch will not name the session. */
  expectsPatch: boolean;
  lastEntry: string;
  /** The last entry of each request that was answered with a denial. */
  denials: string[];
  /** The size of history up to which the gate has given way. */
  yieldUntil: number;
}

/** What `start` can choose from, and what checks a file. */
interface Domains {
  builtins: Record<string, Spec>;
  fileSchema: JsonObject;
}

/** internal/wizard/wizard.json */
interface Wizard {
  namePattern: string;
  fieldPattern: string;
  questions: { id: string; header: string; question: string; typed?: string; options: { label: string }[] }[];
  types: Record<string, { schema: JsonObject; initial: unknown }>;
  templates: Record<string, { fields: string; maxStateChars: number; procedure: string }>;
  lastField: string;
  genericProcedure: string;
  protocol: string;
}
