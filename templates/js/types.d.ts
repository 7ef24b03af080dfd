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
  /** What Go works out from the rest. Release a9b3781 left it out. */
  compiled?: { generation: number; fields: Field[]; example: JsonObject; skill?: SkillOrigin; source?: JsonObject };
}

/** A stateful skill's compiled spec; docs/skills.md describes it. */
type Skill = Spec & { compiled: { skill: SkillOrigin } };

interface SkillOrigin {
  version: number;
  folder: string;
  /** The procedure is the folder's SKILL.md. */
  authored: boolean;
  /** The pack that holds it, to whose root `folder` is then relative, and the name by which the host loads it. */
  pack?: string;
  calledAs?: string;
}

/** An installed pack; docs/pack.md describes its files. */
interface Pack {
  name: string;
  root: string;
  skills: Skill[];
  /** The spec of `main` where the project has none. */
  spec: Spec;
}

/** Where a host finds a project's skills. */
interface SkillSearch {
  folders: string[];
  /** It calls a skill by its folder's name, whatever the front matter says. */
  byFolderOnly?: boolean;
}

/** The skill that a session invoked last, and the task that it has begun for it. */
interface Invocation {
  skill: string;
  task?: string;
}

/** Where a write goes. */
interface Target {
  store: Store;
  /** The caller's before this write. */
  from: Store;
  invoked?: Invocation;
  /** The session is bound to that task if the write is accepted. */
  moves: boolean;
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

/** What a template hands to a script. Those of a machine's install have no spec. */
interface Script {
  host: string;
  /** A script that serves a whole host brings its adapter. The others' are in HOSTS. */
  adapter?: Host;
  spec: Spec | null;
}

/** The adapter of a host that runs the MCP server. */
interface Host {
  /** Where the host finds skills, in the project. */
  skillFolder: string;
  /** The project's folder, if the host names one that is better than its working directory. */
  projectDir?(): string | undefined;
  tools: ToolNames;
  /** It can hide single tools until the model asks for them. */
  defersTools?: boolean;
  /** It shows the model further tools once any server lists a resource. */
  resourcesAddTools?: boolean;
  /** One of its processes starts our server anew for each session. */
  serverPerSession?: boolean;
  /** In a bounded session its plugin answers the write tool, which then takes `action`. */
  pluginWrites?: boolean;
  /** That version of it may take `additionalProperties` out of a tool's schema. */
  closesObjects?(version: string): boolean;
  /** Arguments that are the host's own, and no concern of a tool. */
  ownArguments?: string[];
  guests?: Guest[];
  /** Reads its transcripts, for an adapter that is derived from a host's own. */
  meter?: Meter;
  /** Changes the server's tools, for a server that is not the project's. Such a one gives the model no instructions. */
  adaptTools?(tools: Tool[]): Tool[];
  /** Who makes a call, from its `_meta` or those arguments. */
  callerOf?(meta: JsonObject, args: JsonObject): { session?: string; agent?: string };
}

/** A host that reads another's config too, and so starts that one's hooks and server. */
interface Guest {
  /** Its name in the `clientInfo` of MCP, and the adapter with which the server then serves it. */
  client: string;
  adapter: Host;
  /** What a hook prints in place of its work; nothing if this guest has not started it. */
  answerHook(eventName: string, payload: JsonObject): string | undefined;
}

/** The adapter of a host that also runs command hooks. */
interface HookHost extends Host {
  /** The most context that arrives whole, as contextSize counts it. */
  contextCap: number;
  contextSize(text: string): number;
  eventsWithoutContext: string[];
  /** Why a session that should be bounded is not, where a plugin must see each prompt before the hooks do. */
  withoutPlugin?: string;
  skills: SkillSearch;
  /** The folders from which the host may run a copy of the same hook. */
  scriptFolders?(root: string): string[];
  /** Whether this copy of the hooks must leave the event alone. */
  standsBy?(payload: JsonObject, event: HookEvent): boolean;
  read(payload: JsonObject): HookEvent;
  write(eventName: string, answer: HookAnswer, payload: JsonObject): string;
}

/** A hook's payload, in our words. */
interface HookEvent {
  cwd?: string;
  session?: string;
  /** The sub-agent that acts. */
  agent?: unknown;
  /** The skill of a pack that a prompt invokes. That pack's own hook briefs the model. */
  packedSkill?: { id: string };
  /** The session has just been started or resumed, as opposed to compacted. */
  opensSession: boolean;
  /** How it began, if that is what the event is about. "clear" and "fork" continue another session. */
  source?: string;
  /** The session that a fork came from: "" if there is none, and nothing if that cannot be known yet. */
  forkedFrom?(): string | undefined;
  /** The process that has started our server too, and whether it has one session at a time. */
  hostPid?: number;
  aloneInProcess?: boolean;
  prompt?: string;
  /** What the prompt or the call may invoke as a skill. */
  invokes?: unknown[];
  /** The host refuses the write tool in its present mode. */
  readOnly?: boolean;
  /** A shell call, and its result in any of the shapes that responseText reads. */
  command?: string;
  response: unknown;
  /** The call's output where the host has cut it short. */
  wholeOutput?(): string | undefined;
  /** What the model said last. */
  reply: unknown;
  /** A hook has already made the model go on in this turn. */
  wasContinued: boolean;
  endsSession?: boolean;
}

/** What the adapter of a host adds, if its only cut is a reset, which drops all history. */
interface ResetHost {
  host: HookHost;
  /** The one that resets, unless the hooks can force a reset. */
  tool?: string;
  /** Why a session may have no reset. */
  switchedOff: string;
  costs: HostCosts;
  read(payload: JsonObject): ResetEvent;
}

/** Where the model calls the reset, a hook of its own serves every event. */
interface CalledResetHost extends ResetHost {
  tool: string;
  write(payload: JsonObject, answer: HookAnswer): string;
}

/** "reset" follows any compaction, and "start" follows that or opens a session. */
type ResetMoment = "prompt" | "call" | "result" | "reset" | "start" | "stop";

interface ResetEvent {
  moment?: ResetMoment;
  call: Action;
  resultSize: number;
  /** The transcript's path, and the transcript from a number of compactions back. */
  file: string;
  transcript(compactions: number): Transcript | undefined;
}

interface Transcript {
  /** The present history, and the ones that compactions dropped. */
  entries: Quotable[];
  earlier: Quotable[][];
  canReset: boolean;
  /** The present history began with a reset, and has no frame yet. */
  needsFrame: boolean;
  /** The newest step is still waiting for a result, so a request is not the main agent's. */
  isBusy?: boolean;
}

/** `quote` is a step's text without its patch and its reset. No text can stand for an entry with an image, say. */
type Quotable = Entry & { text: string; quote: string; orders: Order[]; isUnquotable?: boolean };

type ResetCall = { resets: ResetHost; main: MainAgent; event: HookEvent & ResetEvent & { cwd: string } };

/** What a host calls our tools. */
interface ToolNames {
  write: string;
  read: string;
  passesGates(tool: string): boolean;
}

/** A session's main agent, the only one that is gated and cut. */
interface MainAgent extends Caller {
  session: string;
  task: Task;
  store: Store;
  costs: HostCosts;
  /** The text of the session's first message, where the host keeps that in front of the frame. */
  opening?: string;
}

/** Who makes a call. */
interface Caller {
  session?: string;
  /** The sub-agent that acts. */
  agent?: unknown;
  tools: ToolNames;
  /** Our server or plugin in that session, whose end is the end of its holds. */
  server?: Process;
}

interface Process {
  pid: number;
  /** Names the set of processes in which pid has its meaning. */
  space: string;
}

/** An entry of history, with the messages that make it up as they are to be sent. */
interface Piece extends Entry {
  text: string;
  messages: JsonObject[];
  /** No cut drops it. */
  pinned?: boolean;
  /** What it says of the session's mode. The latest outlasts a cut, as do the newest reminders. */
  mode?: string;
  reminders?: string[];
  /** What a prompt asks for, without the files and the skill that the host put into it. */
  request?: string;
  /** It is the host's own summary. */
  summary?: boolean;
  /** How such a summary would quote it, or what else tells whether one was written after it. */
  quote?: string;
  /** Its messages hold less than its text. */
  clipped?: boolean;
}

/**
 * The host hands a plugin the whole stored history for each request, and forgets its edits. So the session's record
 * keeps the cut and every note that was added, and each request gets them again, in the same places.
 */
interface View {
  cut?: Cut;
  /** The `keep` of each cut so far, on any branch. */
  starts?: string[];
  notes: { after: string; text: string }[];
  /** The fingerprints of the guide and of the state that were sent. */
  guide?: string;
  sent?: string;
  /** The newest revision that the session has heard of, and its task. */
  revision?: number;
  task?: string;
}

interface Cut {
  /** The first piece that is sent: its id, its place, and the fingerprint of its text. */
  keep: string;
  at: number;
  print: string;
  /** That of the last step that was dropped. */
  quote?: string;
  frame: string;
  /** What the frame was written for. */
  work: string;
}

/** A call that has run, as a plugin sees it: a skill's, a shell's or a file reader's. */
interface CallResult {
  skill?: string;
  command?: string;
  file?: string;
  output: string;
}

/** How a host shapes the messages that it lets a plugin edit. */
interface Dialect {
  /** Throws on a shape that it does not know. `cutQuote` is the `quote` of the last step that was cut. */
  read(messages: JsonObject[], limit?: number, cutQuote?: string): Piece[];
  note(text: string, messages: JsonObject[]): JsonObject;
}

/** Claude Code's `$`, and how a plugin adds a hook there. */
type Engine = JsonObject;
// biome-ignore lint/suspicious/noExplicitAny: each event has a result of its own
type EngineHook = ($: Engine, e: JsonObject, next: (e: JsonObject) => any) => unknown;
type On = (event: string, matcherOrHook: EngineHook | JsonObject, hook?: EngineHook) => void;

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
  /** The patch is the first of new work, and applies to the initial state. */
  beginsAnew(meta: JsonObject): boolean;
  /** The last word on a valid patch. */
  review(
    change: { before: JsonObject; after: JsonObject; meta: JsonObject; anew: boolean },
    lock: Lock,
  ): Refusal | undefined;
}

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
  ownSpec: Spec;
}

/** A project, as seen from one of its tasks. */
interface Task extends Project {
  name: string;
  /** What the names of its files begin with, in the state folder. */
  prefix: string;
  spec: Spec;
  /** Its stateful skill, which is its spec too unless a domain has been started. */
  skill?: Skill;
}

/** task.json; docs/tasks.md describes the members. */
interface TaskRecord {
  skill?: string;
  objective?: string;
  status?: string;
  createdAt?: string;
  finishedAt?: string;
  result?: string;
  earlierResults?: JsonObject[];
  firstRevision?: number;
  keptAs?: string;
}

/** bindings/SESSION.json; docs/tasks.md describes the members. */
interface Binding {
  task?: string;
  returnTo?: string[];
  parent?: string;
  agent?: string;
  fork?: boolean;
}

/** What a session has been told of a task. */
interface Told {
  task?: string;
  revision?: number;
  /** The fingerprint of the schema that the state was last held against. */
  spec?: string;
  briefed?: boolean;
  held?: boolean;
  finished?: boolean;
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

/** A `{state_patch}` object found in a text. */
interface Block {
  /** The write tool's arguments. */
  args: JsonObject;
  text: string;
  end: number;
}

/** One call of a command hook. */
interface HookCall {
  host: HookHost;
  payload: JsonObject;
  event: HookEvent;
  store: Store;
  caller: Caller;
  /** The stateful skills that the event invokes. */
  skills: Skill[];
}

/** What a hook has to say: to the model, to the person, or as plain output. */
interface HookAnswer {
  context?: string;
  notice?: string;
  plain?: string;
  /** Why the call or the request must not go ahead. */
  denial?: string;
  /** For the coming request alone. */
  aside?: string;
  /** Takes the place of all history. */
  frame?: string;
}

interface ToolCall {
  args: JsonObject;
  store: Store;
  caller: Caller;
  origin: Origin;
  server: { protocolVersion: string; writes: number; sighting?: import("./session/deleted-state.js").Sighting };
}

interface Tool {
  name: string;
  description: string;
  properties?: JsonObject;
  required?: string[];
  /** Arguments that it accepts without showing them. */
  unlisted?: string[];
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
  /** It is in the saved history already. */
  saved?: boolean;
  orders?: Order[];
}

/** Something that the host told the model once, and that it must still obey after a cut. */
interface Order {
  /** Begins a sentence, as `The skill "review"` does. */
  label: string;
  /** "" ends an earlier order with the same label. */
  text: string;
  /** How to load it again, as a sentence. Without that it is kept whole, however long. */
  reload?: string;
  /** The text is a file's, and so is quoted: it must not pass as part of the frame. */
  isData?: boolean;
  /** The skill whose text it is. */
  skill?: string;
}

/** Inside a turn; after a new prompt; at a turn's end; or when the host is about to compact. */
type Moment = "step" | "prompt" | "turn" | "full";

/** History as it is before a request. */
interface Sight {
  entries: Entry[];
  moment: Moment;
  /** What would ask for a patch. */
  note: string;
  /** The provider's cache has expired. */
  cold?: boolean;
}

interface Decision {
  /** The index of the first entry to keep, if a cut is due. */
  keep?: number;
  /** Must reach the model with the coming request. */
  note?: string;
}

/** What a character costs from the cache, written to it, and written by the model. */
interface Prices {
  read: number;
  write: number;
  output: number;
}

/** What a host's requests hold beside history, in characters, and how it can cut. */
interface HostCosts {
  /** The least that comes before history. More only widens the cap. */
  prompt: number;
  /** The part of that which it sends anew after a cut. */
  resent: number;
  /** The fewest requests between two cuts inside a turn. */
  stepsApart: number;
}

/** An estimate of what a session has cost, and of what it would have cost with no cuts. */
interface Ledger {
  spent: number;
  uncut: number;
  requests: number;
  /** `requests` at the last cut. */
  lastCut?: number;
  /** The steps of the present history that are booked, and the size of it that is in the cache. */
  steps: number;
  cached: number;
  /** How much more history the uncut session has. */
  shed: number;
  /** The size of our frame and notes. */
  added: number;
  /** The coming request finds no cache. */
  cold: boolean;
  /** What expired caches have added to the cost of the present history. */
  coldRent: number;
  /** The size of the latest patch, and whether the last that we asked for took a request of its own. */
  patchChars: number;
  patchesAlone?: boolean;
  /** That one came only after a denial; and any call has been denied. */
  neededDenial?: boolean;
  wasDenied?: boolean;
}

interface Accounts {
  ledger: Ledger;
  prices: Prices;
  costs: HostCosts;
}

/** Says whether to cut to `keep` now, else whether to ask for a patch, and whether an ignored note may lead to a denial. */
type CutRule = (now: {
  spec: Spec;
  accounts: Accounts;
  bounding: Bounding;
  entries: Entry[];
  keep?: number;
  window: number;
  noteChars: number;
}) => { cuts?: boolean; asks?: boolean; denies?: boolean };

interface Action {
  tool: string;
  input: JsonObject;
}

/** A task's bounded.json: what start, stop, resume and reset have asked for. */
interface Switch {
  /** The forks of the bounded session, which are bounded too while `of` names that session and its start. */
  forks?: { of: string; sessions: string[] };
  active: boolean;
  /** Stopped, although the spec bounds every session. */
  paused?: boolean;
  /** The bounded session; null until the next one prompts. */
  session: string | null;
  /** The session whose bounding a resume takes over. */
  previous?: string | null;
  source?: string;
  /** Counts the commands. The other two hold its value at the latest start and reset. */
  serial: number;
  started: number;
  reset: number;
}

/** When a cut was made, and the size of the history that it dropped. */
interface CutMade {
  time: number;
  chars: number;
}

/** A task's runs/SESSION.json: one bounded session. */
interface Bounding {
  serial: number;
  objective: string;
  later: string[];
  laterIsShortened?: boolean;
  pendingAction: Action | null;
  cuts: number;
  droppedChars: number;
  /** Whether the session has been told the procedure and the gate. */
  briefed: boolean;
  /** The size of history now, and at the last cut. */
  size: number;
  base: number;
  /** The step with the latest patch since that cut; true while that step is still going on. */
  fresh: string | boolean;
  seenRevision: number;
  lastEntry: string;
  /** The last entry of each request that was answered with a denial. */
  denials: string[];
  /** The size of history up to which the gate has given way. */
  yieldUntil: number;
  /** Where a cut is a reset: the last entry that is saved, and the entries after which it was asked for. */
  savedThrough?: string;
  resetNotes?: { fresh: string | boolean; after: string[] };
  /** The newest cuts, for the recorder of usage, which may read the requests around them much later. */
  made?: CutMade[];
  orders?: Order[];
  ledger?: Ledger;
  /** The size that a frame would have now. */
  frameChars?: number;
  reviewedAt?: number;
  /** The ledger's count of requests when a note asked for a patch, until one comes. */
  asked?: number;
  /** The note has been ignored, so the gate denies. */
  overdue?: boolean;
  /** What the last cut changed, and the last step that it dropped, until history shows that the host made it. */
  undo?: { at: number; id: string; before: Partial<Bounding> };
}

/** What `start` can choose from, and what checks a file. */
interface Domains {
  builtins: Record<string, Spec>;
  fileSchema: JsonObject;
  /** What Go fills in for a domain config, and the members that one may have. */
  rules: { members: string[]; defaults: Spec; descriptionTail: string; generation: number };
}

/** internal/wizard/wizard.json */
interface Wizard {
  namePattern: string;
  reservedNames: string[];
  fieldPattern: string;
  questions: { id: string; header: string; question: string; typed?: string; options: { label: string }[] }[];
  types: Record<string, { schema: JsonObject; initial: unknown }>;
  templates: Record<string, { fields: string; maxStateChars: number; procedure: string }>;
  lastField: string;
  genericProcedure: string;
  protocol: string;
}
