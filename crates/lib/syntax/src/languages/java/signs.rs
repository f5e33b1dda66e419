//! How Java silences a check, and how it notices a test run.

use crate::signs::{OWN_VARIABLES, Sign, code, code_near, comment};

pub(super) static SUPPRESSIONS: [Sign; 2] = [
    code(r"@(?:[\w.]+\.)?Suppress(?:Warnings|FBWarnings|Lint)\([^)]*\)"),
    comment(r"NOPMD|CHECKSTYLE[:.]? ?OFF"),
];

pub(super) static TEST_PROBES: [Sign; 4] = [
    code(r"\b(org\.junit|junit\.framework|org\.testng)\.[\w.*]+[;(]"),
    code_near(
        r#""[\w./]*?((?i:junit|testng|surefire)|Test|gradle\.test)[\w./]*""#,
        r"\b(?:getStackTrace|StackWalker|forName|getProperty|getenv)\b",
    ),
    code(r"(surefire-reports)"),
    code(OWN_VARIABLES),
];
