//! Test cases as Jest, Vitest, Mocha, Jasmine, AVA, tap, Playwright, Deno and `node:test` write them.

use tree_sitter::Node;

use super::functions::{is_function, unquote};
use crate::outline::TestCase;
use crate::reader::{Reader, children, field_children, lines, sounds_like_assertion};

const CASES: [&str; 6] = ["it", "test", "specify", "xit", "xtest", "fit"];
const SUITES: [&str; 6] = ["describe", "suite", "context", "xdescribe", "xcontext", "fdescribe"];
const SKIPS: [&str; 12] = [
    "skip",
    "todo",
    "fixme",
    "ignore",
    "failing",
    "fails",
    "skipIf",
    "runIf",
    "xit",
    "xtest",
    "xdescribe",
    "xcontext",
];
const FOCUSES: [&str; 3] = ["only", "fit", "fdescribe"];
const TABLES: [&str; 2] = ["each", "for"];
const SCHEDULES: [&str; 5] = ["concurrent", "sequential", "serial", "parallel", "if"];
/// Methods of a test's context that assert nothing.
const CONTEXT_CHORES: [&str; 9] =
    ["end", "log", "comment", "teardown", "after", "before", "diagnostic", "pass", "timeout"];
const MAX_CHAIN: usize = 6;

pub(super) fn call(reader: &mut Reader, node: Node) {
    let chain = callee_chain(reader, node);
    let (Some(&first), Some(&last)) = (chain.first(), chain.last()) else { return };
    if declares_test(reader, node, &chain) {
        return;
    }
    let on_context = chain.len() > 1 && matches!(first, "t" | "this" | "ctx" | "context" | "test");
    if on_context && matches!(last, "skip" | "todo" | "fixme") {
        return reader.skip(node);
    }
    let asserts = match chain[..] {
        // The inner `expect(…)` is the assertion, and is visited in its turn.
        ["expect", _, ..]
            if !matches!(chain[1], "soft" | "poll" | "assertions" | "fail" | "unreachable") =>
        {
            return;
        }
        ["t", method] => !CONTEXT_CHORES.contains(&method),
        _ => chain.iter().any(|name| sounds_like_assertion(name)),
    };
    reader.call(node, last, asserts);
}

/// `test.each(rows)(…)` gives `test`, `each`. Only the end of a long chain is kept.
fn callee_chain<'s>(reader: &Reader<'s>, call: Node) -> Vec<&'s str> {
    let mut chain = Vec::new();
    let mut next = Some(call);
    for _ in 0..2 * MAX_CHAIN {
        let Some(node) = next else { break };
        next = match node.kind() {
            "call_expression" => node.child_by_field_name("function"),
            "member_expression" => {
                chain.push(reader.field(node, "property"));
                node.child_by_field_name("object")
            }
            kind => {
                chain.push(if matches!(kind, "identifier" | "this") {
                    reader.text(node)
                } else {
                    ""
                });
                None
            }
        };
    }
    chain.reverse();
    chain
}

fn declares_test(reader: &mut Reader, node: Node, chain: &[&str]) -> bool {
    let is_modifier = |name: &&str| {
        [&SKIPS[..], &FOCUSES, &TABLES, &SCHEDULES].iter().any(|list| list.contains(name))
    };
    let Some(at) = chain.iter().rposition(|name| CASES.contains(name) || SUITES.contains(name))
    else {
        return false;
    };
    if at > 1 || !chain[at + 1..].iter().all(is_modifier) {
        return false;
    }
    let arguments: Vec<Node> = field_children(node, "arguments").collect();
    let Some(&title) = arguments.first() else { return false };
    let has_title = matches!(title.kind(), "string" | "template_string");
    let has_body = arguments.iter().any(|&argument| is_function(argument));
    if !(has_body || at == 0 && has_title && (arguments.len() > 1 || chain.len() > 1)) {
        return false;
    }
    let options: Vec<&str> = (arguments.iter().filter(|argument| argument.kind() == "object"))
        .flat_map(|&object| children(object))
        .filter(|&pair| reader.field(pair, "value") != "false")
        .map(|pair| reader.field(pair, "key"))
        .collect();
    let marked = |marks: &[&str]| {
        chain.iter().chain(&options).any(|name| marks.contains(name)).then(|| lines(node).start)
    };
    let name =
        if is_function(title) { reader.field(title, "name") } else { unquote(reader.text(title)) };
    let (skipped, focused) = (marked(&SKIPS), marked(&FOCUSES));
    if CASES.contains(&chain[at]) {
        let parameterized = marked(&TABLES).is_some() || !has_title || name.contains("${");
        reader.enter_test(
            node,
            TestCase {
                name: name.to_owned(),
                lines: lines(node),
                skipped,
                focused,
                parameterized,
                ..TestCase::default()
            },
        );
    } else {
        let suite = reader.enter_type(node, name, false);
        (suite.skipped, suite.focused) = (suite.skipped.or(skipped), suite.focused.or(focused));
    }
    true
}
