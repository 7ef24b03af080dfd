#!/usr/bin/env bash
# Makes release.tar.gz again, with the release's own binary and scripts. Only times and ids differ between runs.
# It needs git with the full history, Go, Node, Perl and GNU tar.
# shellcheck disable=SC2016 # $append and $increment are patch operators
set -euo pipefail

release=a9b3781
here=$(cd "$(dirname "$0")" && pwd)
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT
root=$work/root
umask 022

mkdir -p "$work/source" "$root"/original/{project/{.claude/skills/skillstate,.codex,domains},home/.codex}
git -C "$here/../../.." archive "$release" | tar -x -C "$work/source"
go build -C "$work/source" -trimpath -buildvcs=false -o "$work/skillstate" ./cmd/skillstate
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
isolated() { env -i PATH="$PATH" HOME="$root/home" CLAUDE_PROJECT_DIR="$root/project" "$@"; }
skillstate() { isolated "$work/skillstate" "$@"; }
hook() { isolated node "$1/hooks/skillstate/$2.cjs" "$2" <<<"$3"; }
mcp() {
  echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\",\"arguments\":$2}}" |
    isolated node .claude/hooks/skillstate/mcp-server.cjs
}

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

# Unpack puts its own folder in the place of @ROOT@.
cd "$root"
grep -rlF "$root" . | ROOT=$root xargs perl -pi -e 's/\Q$ENV{ROOT}\E/\@ROOT\@/g'
if grep -rlF -e "$(basename "$work")" -e "$here" .; then
  echo "these files hold a path of this machine" >&2
  exit 1
fi
tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c -- * | gzip -9n >"$here/release.tar.gz"
