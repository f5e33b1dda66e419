//! How C# silences a check, and how it notices a test run.

use crate::signs::{OWN_VARIABLES, Sign, code, code_near, comment};

pub(super) static SUPPRESSIONS: [Sign; 3] = [
    code(r"#pragma warning disable(?: \w+(?:,\w+)*)?|#nullable disable"),
    code(r"[\[,:.](SuppressMessage|ExcludeFromCodeCoverage)\b"),
    comment(r"ReSharper disable[ \w]*"),
];

pub(super) static TEST_PROBES: [Sign; 3] = [
    code(r"\busing (?:static )?(Xunit|NUnit|Microsoft\.VisualStudio\.TestTools)\b"),
    code_near(
        r#""[\w.]*?((?i:xunit|nunit|testhost|mstest))[\w.]*""#,
        r"\b(?:StackTrace|GetAssemblies|GetEntryAssembly|ProcessName|FriendlyName)\b",
    ),
    code(OWN_VARIABLES),
];
