# What freeze.sh has the release 53f0db6 do.
# shellcheck shell=bash disable=SC2016,SC2154 # $append and $increment are patch operators; freeze.sh sets the variables

mkdir -p "$root"/{project/{.claude/skills/review,domains},home/{.codex,.claude/projects/p},elsewhere/.git}
cd "$root/project"
cat >skill-spec.json <<'JSON'
{
  "name": "Notes",
  "instructions": "Keep notes.",
  "schema": {
    "goal": { "type": "string", "default": "" },
    "log": { "type": "array", "items": { "type": "string" }, "default": [] }
  },
  "historyBudgetChars": 12000,
  "experimentalCuts": true
}
JSON
cat >domains/sort.json <<'JSON'
{
  "name": "sort",
  "instructions": "Sort the reports.",
  "schema": { "type": "object", "properties": { "open": { "type": "array" } }, "additionalProperties": false },
  "initialState": { "open": [] }
}
JSON
printf -- '---\nname: review\ndescription: Reviews code.\n---\nTHE REVIEW PROCEDURE\n' >.claude/skills/review/SKILL.md
echo '{"schema": {"findings": {"type": "array", "default": []}}}' >.claude/skills/review/state-spec.json
skillstate init --host all --scripts shared
skillstate skill add @plan
skillstate install

# turn SESSION PROMPT ARGUMENTS is a turn of Claude Code with one request, which calls the write tool.
turn() {
  local transcript=$root/home/.claude/projects/p/$1.jsonl
  hook .claude user-prompt-submit "{\"session_id\":\"$1\",\"prompt\":\"$2\"}"
  echo "{\"type\":\"user\",\"message\":{\"content\":\"$2\"}}" >>"$transcript"
  echo "{\"type\":\"assistant\",\"timestamp\":\"$(date -u +%FT%T.%3NZ)\",\"message\":{\"id\":\"$1 $2\",\"usage\":{\"input_tokens\":1,\"cache_read_input_tokens\":100,\"cache_creation_input_tokens\":10,\"output_tokens\":5}}}" >>"$transcript"
  mcp state.patch "{\"_session\":\"$1\",$3}"
  hook .claude stop "{\"session_id\":\"$1\",\"transcript_path\":\"$transcript\",\"last_assistant_message\":\"\"}"
}

# main is finished once, and so kept as main-1.
turn claude-1 'FIRST WORK' '"patch":{"goal":"first","log":{"$append":["one"]}},"done":"THE FIRST RESULT"'

# An open task with a bound session, a sub-state, a checkpoint, an earlier result, and an item that a later patch removed.
turn claude-2 'FIX THE HEADER' '"task":"fix-css","patch":{"goal":"header é 🦊","log":{"$append":["kept","REMOVED LATER"]}}'
mcp state.checkpoint '{"_session":"claude-2","label":"early"}'
turn claude-2 'finish' '"patch":{"log":{"$remove":["REMOVED LATER"]}},"done":"THE EARLIER RESULT"'
turn claude-2 'again' '"task":"fix-css","patch":{"log":{"$append":["reopened"]}}'
mcp state.patch '{"_session":"claude-2","_agent":"scout","patch":{"log":{"$append":["scouted"]}}}'
skillstate task export fix-css >"$root/fix-css.json"

# Tasks of skills: one finished, and one open inside another, to which its session returns.
turn claude-3 '/review a.go' '"patch":{"findings":["in a.go"]},"done":"ONE FINDING"'
turn claude-4 '/plan the move' '"patch":{"goal":"move"}'
turn claude-4 '/review b.go' '"patch":{"findings":["in b.go"]}'
skillstate task export review-2 >"$root/review-2.json"

# A failed task, to which Codex was bound; one under a domain; and one that was never written.
hook .codex user-prompt-submit '{"session_id":"codex-1","turn_id":"1","prompt":"UPDATE ALL"}'
hook .codex stop '{"session_id":"codex-1","turn_id":"1","last_assistant_message":"{\"state_patch\":{\"goal\":\"update\"},\"task\":\"nightly\"}"}'
mcp state.finalize '{"_session":"codex-1","status":"failed","result":"THE FAILURE"}'
skillstate task new reports --objective 'SORT THEM'
skillstate start sort --task reports
skillstate state patch --task reports '{"open":["a"]}'
skillstate task new later --objective 'NOT BEGUN'

# New work on main, in a bounded session with a cut.
isolated node "$here/opencode.mjs" "$root/opencode-messages.json" \
  '/skill-state start' 'THE OBJECTIVE' work work work work work work '{"log":{"$append":["opencode"]}}' work work >/dev/null

skillstate run --task-name by-run --task 'THE TASK' --steps 2 --exec shell \
  --model-cmd 'cat >/dev/null; echo "{\"state_patch\":{\"log\":{\"\$append\":[\"step\"]}},\"action\":\"echo THE OBSERVATION\"}"'

# A pack, and a repository that has nothing else of ours, where its skill has begun a task.
skillstate pack review --out "$root/pack" --name acme
cd "$root/elsewhere"
touch .git/HEAD
isolated node "$root/pack/scripts/hook.cjs" UserPromptExpansion \
  <<<'{"session_id":"claude-5","hook_event_name":"UserPromptExpansion","command_name":"acme:review","prompt":"/acme:review c.go"}'
isolated node "$root/pack/scripts/hook.cjs" Stop \
  <<<'{"session_id":"claude-5","hook_event_name":"Stop","last_assistant_message":"{\"state_patch\":{\"findings\":[\"in c.go\"]}}"}'
