# shellcheck shell=bash
# Builds the two sides of a merge, and runs the tool on them.

# theirs COMMAND, then ours COMMAND: commits what each does to the files, on main and on topic.
theirs() { git add -A && git commit -qm base && git branch topic && side "$1" "Change main"; }
ours() { git checkout -q topic && side "$1" "Change topic"; }
side() { eval "$1" && git add -A && git commit -qm "$2"; }

start() { echo '{"range": {"head": "topic", "base_tip": "main"}}' | conflict-merge "$@"; }

# answer REPLY ARGUMENT...: finishes the merge with the model's reply, written as in JSON.
answer() { start --jq ".replies = [{text: \"$1\"}]" | conflict-merge finish "${@:2}"; }

# show PATH...: what resolved each file, and these files as merged.
show() {
  start --jq '.merge.files[] | [.path, .resolver, .problem // empty, (.hunks // empty | "open")]'
  for path in "$@"; do git show "$(start --jq .patch.commit):$path"; done
}
