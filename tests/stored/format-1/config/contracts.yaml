outcome:
  fields:
    verdict:
      type: string
      allowed: [real_fix, already_green, flake_suspected, ci_only_failure, no_changes]
  invariants:
    fix_failed:
      when: .accept_count > 0
      require: .fix_failures == 0
      message: a fix ended failed
    nothing_applied:
      when: .verdict == "real_fix"
      require: .fixes_applied > 0
      message: success is claimed with nothing applied
    unclaimed_fix:
      when: .verdict != "real_fix"
      require: .fixes_applied == 0
      message: the verdict says that nothing was fixed, and the ledger holds a fix
    test_evidence_missing:
      when: .verdict == "real_fix" or .verdict == "already_green"
      require: .test_status != "missing" and .test_status != "unverified"
      message: no test run finished
    test_evidence_stale:
      when: .verdict == "real_fix" or .verdict == "already_green"
      require: .test_status != "stale"
      message: the tests did not run on the final commit
    tests_not_green:
      when: .verdict == "real_fix" or .verdict == "already_green"
      require: .test_status != "fail"
      message: the tests fail on the final commit
    not_green:
      when: .verdict == "already_green"
      require: .test_status != "none" and .test_status != "preexisting"
      message: untested or already red is not green
  qualifiers:
    untested: .test_status == "none"
    preexisting_failures: .test_status == "preexisting"
    accepted_without_changes: (.declined + .deferred) > 0 and .fixes_applied == 0
