/** An installed pack; docs/guide/pack.md describes its files. */
interface Pack {
  name: string;
  root: string;
  skills: Skill[];
  /** The spec of `main` where the project has none. */
  spec: Spec;
}

/** Claude Code's `$`, and how a plugin adds a hook there. */
type Engine = JsonObject;

// biome-ignore lint/suspicious/noExplicitAny: each event has a result of its own
type EngineHook = ($: Engine, e: JsonObject, next: (e: JsonObject) => any) => unknown;

type On = (event: string, matcherOrHook: EngineHook | JsonObject, hook?: EngineHook) => void;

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
