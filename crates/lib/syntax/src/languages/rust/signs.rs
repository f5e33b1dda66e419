//! How Rust silences a check, and how it notices a test run.

use crate::signs::{OWN_VARIABLES, Sign, code, code_near};

pub(super) static SUPPRESSIONS: [Sign; 2] = [
    code(r"#!?\[(?:cfg_attr\([^\]]*,)?(?:allow|expect)\([\w:,]*\w(?:[^\]]*\])?"),
    code(r"#!?\[(?:cfg_attr\([^\]]*,)?coverage\(off\)|\bcfg\(not\((?:tarpaulin\w*|clippy)\)\)"),
];

pub(super) static TEST_PROBES: [Sign; 7] = [
    code(r"\b(cfg!)\((?:[\w,(]*[,(])?test\b"),
    code(r"\bcfg\([^\]]*\b(not\((?:any\()?test)\b"),
    // On a statement. On an item it only adds code for the tests.
    code(r"#\[(cfg\(test\))\](?:\{|(?:return|if|let|match)\b|[\w.]+[-+*]?=)"),
    code(r#""(RUST_TEST_\w+|NEXTEST\w*)""#),
    code_near(
        r#""(?:[\w:/]*[_:/])?(test|deps)[\w:/]*""#,
        r"\b(?:thread::current\(\)\.name|current_exe|Backtrace::\w*capture)\(",
    ),
    // One of the standard assertions, shadowed.
    code(r"\b(?:macro_rules!|as )(assert(?:_eq|_ne)?)\b"),
    code(OWN_VARIABLES),
];
