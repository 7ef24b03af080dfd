/** A stateful skill's compiled spec; docs/guide/skills.md describes it. */
type Skill = Spec & { compiled: { skill: SkillOrigin } };

/** Where a host finds a project's skills. */
interface SkillSearch {
  folders: string[];
  /** It calls a skill by its folder's name, whatever the front matter says. */
  byFolderOnly?: boolean;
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

/** task.json; docs/guide/tasks.md describes the members. */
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

/** What `start` can choose from, and what checks a file. */
interface Domains {
  builtins: Record<string, Spec>;
  fileSchema: JsonObject;
  /** What Go fills in for a domain config, and the members that one may have. */
  rules: { members: string[]; defaults: Spec; descriptionTail: string };
}
