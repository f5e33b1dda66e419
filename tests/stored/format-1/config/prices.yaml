claude-haiku-5-5:
  {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, long_prompt: {over: 100000, times: 5}}
claude-sonnet-5-5: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}
claude-sonnet-5-6: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}
claude-opus-5-5: {input: 4, output: 20, cache_read: 0.2, cache_write: 5}
claude-opus-5-6: {input: 4, output: 20, cache_read: 0.2, cache_write: 5}
claude-sonnet-5: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5}
claude-opus-5: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
claude-opus-4-8: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
openai/gpt-oss-120b: {input: 0.15, output: 0.6}
openai/gpt-oss-20b: {input: 0.075, output: 0.3}
