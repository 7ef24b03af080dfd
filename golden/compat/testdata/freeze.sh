#!/usr/bin/env bash
# freeze.sh COMMIT makes COMMIT.tar.gz again, by running COMMIT.sh with that release's own binary and scripts.
# Only times and ids differ between runs. It needs git with the full history, Go, Node, Perl and GNU tar.
set -euo pipefail

release=$1
here=$(cd "$(dirname "$0")" && pwd)
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT
root=$work/root
umask 022

mkdir -p "$work/source" "$root"
git -C "$here/../../.." archive "$release" | tar -x -C "$work/source"
go build -C "$work/source" -trimpath -buildvcs=false -o "$work/skillstate" ./cmd/skillstate

isolated() { env -i PATH="$PATH" HOME="$root/home" CLAUDE_PROJECT_DIR="$PWD" "$@"; }
skillstate() { isolated "$work/skillstate" "$@"; }
hook() { isolated node "$1/hooks/skillstate/$2.cjs" "$2" <<<"$3"; }
mcp() {
  echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\",\"arguments\":$2}}" |
    isolated node .claude/hooks/skillstate/mcp-server.cjs
}

# shellcheck source=/dev/null
source "$here/$release.sh"

# Unpack puts its own folder in the place of @ROOT@.
cd "$root"
grep -rlF "$root" . | ROOT=$root xargs perl -pi -e 's/\Q$ENV{ROOT}\E/\@ROOT\@/g'
# No process of whoever unpacks it may pass for one that these files name.
find . -path '*/.skillstate/*' -name '*.json' -exec perl -pi -e 's/"space":"[^"]*"/"space":"another machine"/g' {} +
if grep -rlF -e "$(basename "$work")" -e "$here" .; then
  echo "these files hold a path of this machine" >&2
  exit 1
fi
tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c -- * | gzip -9n >"$here/$release.tar.gz"
