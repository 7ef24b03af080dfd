# What freeze.sh has the release a9b3781 do.
# shellcheck shell=bash disable=SC2016,SC2154 # $append and $increment are patch operators; freeze.sh sets the variables

mkdir -p "$root"/original/{project/{.claude/skills/skillstate,.codex,domains},home/.codex}
git -C "$here/../../.." archive "$release" templates | tar -x -C "$root" --exclude '*.go'

# The user's own files, each in a style that an editor could lose.
cd "$root/original/project"
printf '{\n\t"permissions": {"allow": ["Bash(make:*)"]},\n\t"hooks": {\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "echo mine"}]}]\n\t}\n}' >.claude/settings.json
printf '{\r\n    "mcpServers": {\r\n        "mine": { "command": "caf\\u00e9" }\r\n    }\r\n}\r\n' >.mcp.json
printf '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"echo mine"}]}],"SessionStart":[]}}\n' >.codex/hooks.json
printf "# Mine.\nmodel   = 'mine'\n\n[mcp_servers.mine]\ncommand = \"mine\" # kept" >.codex/config.toml
printf -- '---\nname: skillstate\n---\nMy own skill, which --force replaces.\n' >.claude/skills/skillstate/SKILL.md
cat >skill-spec.json <<'JSON'
// The team's spec.
{
  "name": "Review",
  "instructions": "Review one file at a time.",
  "schema": {
    "goal": { "type": "string", "default": "" },
    "log": { "type": "array", "items": { "type": "string", "pattern": "^[a-z -]+$" }, "default": [] },
    "count": { "type": "integer", "default": 0 },
  },
  "protectedFields": ["log"],
  "historyBudgetChars": 12000,
}
JSON
cat >domains/triage.json <<'JSON'
{
  "name": "triage",
  "instructions": "Sort the reports.",
  "schema": { "type": "object", "properties": { "open": { "type": "array" } }, "additionalProperties": false },
  "initialState": { "open": [] }
}
JSON
printf '{\n  "hooks": {\n    "Stop": [{ "hooks": [{ "type": "command", "command": "echo machine" }] }]\n  }\n}\n' >../home/.codex/hooks.json
printf 'model = "machine"\n' >../home/.codex/config.toml
cp -R "$root/original/project" "$root/original/home" "$root"

cd "$root/project"
skillstate init --host all --force
skillstate install

skillstate state patch '{"goal":"ship é 🦊","log":{"$append":["cli"]}}'
hook .claude user-prompt-submit '{"session_id":"claude-1","prompt":"go"}'
hook .claude stop '{"session_id":"claude-1","last_assistant_message":"{\"state_patch\":{\"log\":{\"$append\":[\"claude\"]}}}"}'
mcp state.checkpoint '{"label":"early"}'
mcp state.patch '{"patch":{"log":{"$append":["mcp"]},"count":{"$increment":3}}}'
mcp state.diff '{}'
hook .codex user-prompt-submit '{"session_id":"codex-1","turn_id":"1","prompt":"go"}'
hook .codex stop '{"session_id":"codex-1","turn_id":"1","last_assistant_message":"{\"state_patch\":{\"log\":{\"$append\":[\"codex\"]}}}"}'

mcp state.patch '{"agent":"scout","patch":{"log":{"$append":["scouted"]}}}'
mcp state.checkpoint '{"agent":"scout","label":"found"}'
skillstate state patch --agent scout '{"count":7}'

isolated node "$here/opencode.mjs" "$root/opencode-messages.json" \
  '/skill-state start' 'THE OBJECTIVE' work work work work work work '{"log":{"$append":["opencode"]}}' work >/dev/null

skillstate run --steps 2 --task 'THE TASK' --exec shell \
  --model-cmd 'cat >/dev/null; echo "{\"state_patch\":{\"count\":{\"\$increment\":1}},\"action\":\"echo THE OBSERVATION\"}"'
