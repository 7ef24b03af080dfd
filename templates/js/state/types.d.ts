/** The compiled spec; docs/reference/spec.md describes the members. */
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
  /** Left out, it is "budget". */
  cutRule?: "cost" | "budget";
  prices?: Prices;
  cacheSeconds?: number;
  historyBudgetChars: number;
  windowTurns: number;
  maxHistoryMessages: number;
  maxObservationChars?: number;
  exclusive?: boolean;
  tools?: "all" | "short";
  /** What Go works out from the rest. A stored domain may lack it. */
  compiled?: { generation: number; fields: Field[]; example: JsonObject; skill?: SkillOrigin; source?: JsonObject };
}

interface SkillOrigin {
  version: number;
  folder: string;
  /** The procedure is the folder's SKILL.md. */
  authored: boolean;
  /** The pack that holds it, to whose root `folder` is then relative, and the name by which the host loads it. */
  pack?: string;
  calledAs?: string;
}

/** One top-level member of the state, in words. */
interface Field {
  name: string;
  type: string;
  rules?: string[];
  description?: string;
  renamedFrom?: string[];
  rewritten?: boolean;
}

/** What a host calls our tools. */
interface ToolNames {
  write: string;
  read: string;
  passesGates(tool: string): boolean;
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
  /** What the model should do, where that is not to correct the patch. */
  advice?: string;
}

interface Acceptance {
  ok: true;
  state: JsonObject;
  changes: Changes;
  warnings: string[];
}

type Verdict = Acceptance | Refusal;

type Outcome = (Acceptance & { revision: number; notes?: string[] }) | Refusal;

/** What a writer decides under the state's lock. */
interface WriteRules {
  reopen: Reopen;
  /** The patch is the first of new work, and applies to the initial state. */
  beginsAnew(meta: JsonObject): boolean;
  /** The last word on a valid patch. */
  review(
    change: { before: JsonObject; after: JsonObject; meta: JsonObject; anew: boolean },
    lock: Lock,
  ): Refusal | undefined;
}

interface StoreLock extends Lock {
  writeState(text: string): void;
}

/** A project, which is also its state folder. */
interface Project extends Folder {
  root: string;
  ownSpec: Spec;
}

/** One state: the main one or a sub-state. */
interface Store {
  task: Task;
  /** The caller has named the task, as opposed to being on it by default. */
  asked?: boolean;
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

/** What a character costs from the cache, written to it, and written by the model. */
interface Prices {
  read: number;
  write: number;
  output: number;
}

/** Notes in a task's record that its finished state has been written again. `meta` says how it had ended. */
type Reopen = (task: Task, meta: JsonObject, lock: Lock) => void;

/** How a host's script finds its project. */
interface ProjectSearch {
  /** The project's folder, if the host names one that is better than its working directory. */
  projectDir?(): string | undefined;
  /** The folders of skills in which a script with no spec of its own looks for the project's. */
  specFolders?: string[];
}
