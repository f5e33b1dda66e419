fix: all
formal_reviews: true
logins: [release-bot]
max_files: 7
validation_score: 70
caps:
  attempts: 4
  takeover_rounds: 100
  critical_only_after: 5
  feedback_batches: 2
  failure_streak: 5
  refused_keys: 3
  timeouts: 3
  breaker: 3
  conflict_attempts: 2
  lifetime_rounds: 150
  lifetime_tokens: 5000000
  daily_tokens: 20000000
