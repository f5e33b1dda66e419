//! A model's answer in each wire shape.

use adl_tokens::Tokenizer;
use serde_json::{Value, json};

use crate::fake_provider::Request;

pub(crate) fn whole(request: &Request, text: &str) -> Value {
    let (input, output) = (request.prompt_tokens(), Tokenizer::O200k.count(text));
    let model = &request.body["model"];
    if request.is_anthropic() {
        return json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": model,
            "content": [
                {"type": "thinking", "thinking": "Let me see.", "signature": "s"},
                {"type": "text", "text": text},
            ],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": input, "output_tokens": output, "cache_read_input_tokens": null},
        });
    }
    let message = json!({"role": "assistant", "content": text});
    json!({
        "id": "chat_1", "object": "chat.completion", "created": 1, "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output},
    })
}

pub(crate) fn streamed(request: &Request, text: &str) -> Vec<Value> {
    let mut whole = whole(request, text);
    let words = text.split_inclusive(' ');
    if request.is_anthropic() {
        let usage = json!({"output_tokens": whole["usage"]["output_tokens"]});
        (whole["content"], whole["stop_reason"]) = (json!([]), Value::Null);
        whole["usage"]["output_tokens"] = json!(1);
        let mut events = vec![
            json!({"type": "message_start", "message": whole}),
            json!({"type": "ping"}),
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}),
        ];
        events.extend(words.map(|word| {
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": word}})
        }));
        events.extend([
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}),
            json!({"type": "message_stop"}),
        ]);
        return events;
    }
    let chunk = |choices: Value, usage: &Value| {
        json!({
            "id": "chat_1", "object": "chat.completion.chunk", "created": 1,
            "model": whole["model"], "choices": choices, "usage": usage,
        })
    };
    words
        .map(|word| chunk(json!([{"index": 0, "delta": {"content": word}}]), &Value::Null))
        .chain([
            chunk(json!([{"index": 0, "delta": {}, "finish_reason": "stop"}]), &Value::Null),
            chunk(json!([]), &whole["usage"]),
            json!("[DONE]"),
        ])
        .collect()
}
