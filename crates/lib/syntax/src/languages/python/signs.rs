//! How Python silences a check, and how it notices a test run.

use crate::signs::{OWN_VARIABLES, Sign, code, code_near, comment};

pub(super) static SUPPRESSIONS: [Sign; 5] = [
    comment(r"(?:type|pyright|ty|pyrefly): ?ignore(?:\[[^\]]*\])?|pyre-(?:ignore|fixme)"),
    comment(r"(?:(?:ruff|flake8): ?)?(?i:noqa)(?:: ?[A-Z]+[0-9]+(?:, ?[A-Z]+[0-9]+)*)?"),
    comment(r"pylint: ?(?:disable|skip-file)[-\w=,]*|mypy: ?(?:ignore-errors|disable-error-code)"),
    comment(r"pyright: ?\w+ ?= ?false|pragma:? ?no ?(?:cover|branch)"),
    code(r"@(?:typing\.)?no_type_check\b"),
];

pub(super) static TEST_PROBES: [Sign; 5] = [
    code(r"\b(?:import|from) (?:[\w.]+,)*(_?pytest|unittest|nose2?)\b"),
    code(r"\b(PYTEST_[A-Z_]+)"),
    code_near(
        r#""[\w./]*?(pytest|unittest)[\w./]*""#,
        r"\b(?:modules|argv|orig_argv|environ|__import__|import_module)\b",
    ),
    // A test among the callers, or in the command line.
    code_near(
        r#""(?:[\w./]*[_./])?([Tt]est)(?:s|Case|[_./][\w./]*)?""#,
        r"\b(?:argv|_getframe|currentframe|f_back|(?:extract|format)_stack|inspect\.stack|sys\.modules)\b",
    ),
    code(OWN_VARIABLES),
];
