#!/usr/bin/env bash
# Maven's own script hands over to this one from ~/.mavenrc, so ./mvnw is covered too.
# Usage: maven.sh MVN ARGUMENT...
program=$1 && shift
# shellcheck source=wrapper.sh
. "${0%/*}/wrapper.sh"

goals='test|integration-test|package|verify|install|deploy|surefire:test'
if [[ ! " $* " =~ \ ($goals)\  || " $* " =~ \ -D(skipTests|maven\.test\.skip)(=true)?\  ]]; then
  unset ADL_TESTS
  exec "$program" "$@"
fi

begin maven
added=()
keeps_going && added+=(-Dmaven.test.failure.ignore=true)
# `-Dtest` would override what the POM excludes.
if [[ -e $hooks/maven-excludes ]]; then
  added+=("-D"{surefire,failsafe}".excludesFile=$hooks/maven-excludes" -DfailIfNoTests=false)
  note narrowed
fi
[[ " $* " =~ \ (-q|--quiet|-l|--log-file)\  ]] && note quiet
logged "$program" "${added[@]}" "$@"
collect -name 'TEST-*.xml'
if keeps_going && ((status == 0)); then note kept_going; fi
finish
