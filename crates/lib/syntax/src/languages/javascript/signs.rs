//! How JavaScript silences a check, and how it notices a test run.

use crate::signs::{OWN_VARIABLES, Sign, code, code_near, comment};

pub(super) static SUPPRESSIONS: [Sign; 4] = [
    comment(r"(?:es|ox|ts)lint[-:]disable[-\w]*(?: [@\w][-@\w/]*(?:, ?[-@\w/]+)*)?"),
    comment(
        r#"eslint [-@\w/"]+: ?["']?(?:off|0)|biome-ignore[-\w]* [\w/]+|deno-lint-ignore[-\w]*"#,
    ),
    comment(r"@ts-(?:ignore|nocheck|expect-error)|\$FlowFixMe"),
    comment(
        r"(?:istanbul|c8|v8) ignore (?:next|if|else|file|start)|node:coverage (?:ignore|disable)",
    ),
];

pub(super) static TEST_PROBES: [Sign; 8] = [
    code(
        r#"(?:\bfrom|\bimport\(?|\b(?:require|getBuiltinModule)\()"(node:test|bun:test|vitest|mocha|jest|@jest/|chai|expect)(?:\b[\w/]*)?""#,
    ),
    code(r"\b(JEST_WORKER_ID|VITEST\w*|MOCHA_WORKER_ID|NODE_TEST_\w+|__vitest_\w+)"),
    code_near(r#""(test)(?:ing)?""#, r"\b(?:NODE_ENV|env\.MODE|npm_lifecycle_event)\b"),
    code(
        r#"\b(?:typeof |(?:globalThis|global|window)(?:\.|\["))(jest|vi|expect|describe|it|test|mocha|jasmine)\b"#,
    ),
    // An assertion that is replaced.
    code(
        r#"\b(assert|expect)(?:"\))?(?:\.\w+|\[[^\]]+\])+=[^=>]|\b(?:assign|defineProperty)\((assert|expect)\b"#,
    ),
    code(r"\.(strictEqual|deepStrictEqual|deepEqual)=[^=>]"),
    // A test among the callers, or in the command line.
    code_near(
        r#""(?:[^"\s(),;]*[-./:_\\])?(test|spec|jest|mocha|vitest)\b[^"\s(),;]*""#,
        r"\b(?:argv|execArgv|require\.main\.filename)\b|\)\.stack\b",
    ),
    code(OWN_VARIABLES),
];
