# Which model each task asks, and within what limits. docs/providers.md explains every key.
#
# A key is [provider_][task_]setting, and one with a task wins over one without. The tasks are
# validation, generation, review, audit, autofix, conflicts and permission, which takes review's
# keys unless it has its own. `null` unsets a key.

# No call is made that could take one stage run past this many dollars.
max_cost_usd: 5
# Further attempts after a failure that may pass.
retries: 2

# A review that does not fit one prompt is split into at most this many.
review_max_parts: 4
# The parts of a fix prompt that the diff and the findings are sure of.
autofix_diff_ratio: 0.15
autofix_feedback_ratio: 0.25

# Groq. Its model, sampling and budget keys take no prefix.
model: openai/gpt-oss-120b
reasoning_effort: low
temperature: 0
# Output caps, reasoning included. The prompt gets what they leave of a minute's tokens.
validation_max_tokens: 1024
review_max_tokens: 1500
audit_max_tokens: 1500
generation_max_tokens: 2400
autofix_max_tokens: 2400
conflicts_max_tokens: 3000
# The free tier's limit, and the one key to raise on a paid plan.
groq_tokens_per_minute: 8000
groq_concurrency: 1
groq_deadline_seconds: 600

anthropic_model: claude-sonnet-5-6
anthropic_validation: claude-haiku-5-5
anthropic_effort: medium
anthropic_validation_effort: low
anthropic_generation_effort: high
anthropic_max_tokens: 16000
anthropic_context_tokens: 200000
anthropic_review_max_diff_chars: 200000
anthropic_concurrency: 4
anthropic_deadline_seconds: 600

# Any server that speaks chat completions. Set the context to what the server really has.
openai_max_tokens: 4096
openai_context_tokens: 16384
openai_concurrency: 1
openai_deadline_seconds: 900

# ADL_LLM_COMMAND. The output cap is only the room kept free for the reply.
command_max_tokens: 4096
command_context_tokens: 32768
command_concurrency: 1
command_deadline_seconds: 900
