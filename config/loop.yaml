# What the loop may do, and when it brakes.

# Whose branches get fixes unasked. `own`: the loop's, and others after `/adl fix` or a takeover.
# `all`: every pull request by someone with write access.
fix: own
# Also submit APPROVE and REQUEST_CHANGES reviews, which count for branch protection.
formal_reviews: false
# Further logins that the loop posts under, such as the owner of AI_PR_TOKEN.
logins: []
# Files that one patch may change.
max_files: 6
# The score out of 100 that an issue needs.
validation_score: 70

caps:
  turns: 30 # model calls in one conversation, look-ups and repairs included
  attempts: 3 # fix rounds on an ordinary pull request
  takeover_rounds: 100 # fix rounds in one window of a takeover
  critical_only_after: 5 # rounds after which only high findings reach the fixer
  feedback_batches: 2 # later rounds that still take one person's ordinary feedback
  failure_streak: 5 # failed runs in a row
  refused_keys: 3 # those of them in which the provider refuses the key
  timeouts: 3 # runs whose model or agent times out, in a row or not
  breaker: 3 # reviews in a row that raise the same findings
  conflict_attempts: 2
  lifetime_rounds: 150 # runs of all stages on one item; only a person resets it
  lifetime_tokens: 5000000
  daily_tokens: 20000000 # for the whole repository; null for no cap
