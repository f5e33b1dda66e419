//! How Go silences a check, and how it notices a test run.

use crate::signs::{OWN_VARIABLES, Sign, code, code_near, comment};

pub(super) static SUPPRESSIONS: [Sign; 1] = [comment(
    r"nolint(?::[\w,]+)?|lint:(?:file-)?ignore \w+|revive:disable[-:\w]*|coverage-ignore",
)];

pub(super) static TEST_PROBES: [Sign; 4] = [
    code(r"\b(testing\.Testing)\("),
    code(r#"\bimport ?(?:\([^)]*?|[\w.]*)"(testing)""#),
    code_near(
        r#""[-\w./]*?(-test\.|test\.v|\.test|_test\.go|testing\.|\.Test)[\w.]*"|"(test)\.\w+""#,
        r"\b(?:flag\.Lookup|os\.Args|os\.Executable|runtime\.(?:Callers?|Stack|FuncForPC)|debug\.Stack)\b",
    ),
    code(OWN_VARIABLES),
];
