#!/usr/bin/env bash
# Commits the sample, then types what a user would. It starts in the sample's folder.
set -o errexit

type_in() {
  printf '\n$ %s\n' "$1"
  eval "$1"
}

git init --quiet --template= --initial-branch=main
git add --all --force
git -c user.name=demo -c user.email=demo@example.com -c commit.gpgSign=false -c core.hooksPath=/dev/null \
  commit --quiet --message "Compare versions"

type_in 'cat version.sh'
type_in "adl issue '1.10.0 counts as older than 1.9.0' --body-file ../issue.md"
type_in 'adl run 1 --accept-criteria'
type_in 'git --no-pager log --oneline ai/issue-1'
type_in 'git --no-pager diff main ai/issue-1'
