# GitHub knows these keys; actionlint 1.7.12 does not yet.
paths:
  .github/workflows/{job,release}.yml:
    ignore:
      - 'property "workflow_(repository|sha)" is not defined'
      - 'unexpected key "cache-mode"'
