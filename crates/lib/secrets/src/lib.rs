//! Finds credentials: keys of well-known formats, passwords in addresses, the values that this
//! process knows to be secret, and whole files.

mod addresses;
mod files;
mod values;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

pub use files::{hide_values_in, is_credential_file, may_be_credential_file};
pub use values::{could_be_secret, hide_value, is_credential_name};

pub const REDACTED: &str = "[redacted]";

struct Format {
    name: &'static str,
    /// Looked for first, so that ordinary text compiles no pattern.
    hints: &'static [&'static str],
    /// The key is its group, if it has one, and else all of it.
    pattern: &'static str,
}

/// A pattern that only counts at the start of a word. The letter that ends an escape (`\n` in JSON,
/// `%3D` in an address, a terminal's colour) is no part of the word after it.
macro_rules! word {
    ($key:literal) => {
        concat!(r"(?:\b|\\[bfnrt]|(?:\\u|\\x|%)[[:xdigit:]]{2,4}|\[[\d;]*m)(", $key, ")")
    };
}

const FORMATS: [Format; 12] = [
    Format { name: "Anthropic key", hints: &["sk-ant-"], pattern: r"sk-ant-[\w-]{24,}" },
    Format {
        name: "OpenAI key",
        hints: &["sk-proj-", "sk-svcacct-", "sk-or-v1-", "T3BlbkFJ"],
        pattern: r"sk-(?:(?:proj|svcacct|or-v1)-[\w-]{32,}|\w{20}T3BlbkFJ\w{20})",
    },
    Format { name: "Groq key", hints: &["gsk_"], pattern: r"gsk_[[:alnum:]]{40,}" },
    Format {
        name: "GitHub token",
        hints: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        pattern: r"gh[pousr]_[[:alnum:]]{36,}|github_pat_\w{50,}",
    },
    Format { name: "GitLab token", hints: &["glpat-"], pattern: r"glpat-[\w-]{20,}" },
    Format {
        name: "AWS key id",
        hints: &["AKIA", "ASIA"],
        pattern: word!(r"A[KS]IA[A-Z0-9]{16}\b"),
    },
    Format { name: "Google key", hints: &["AIza"], pattern: word!(r"AIza[\w-]{35}") },
    Format {
        name: "Slack token",
        hints: &["xox"],
        pattern: r"xox[abprs]-\d{6,}-[[:alnum:]-]{16,}",
    },
    Format { name: "Stripe key", hints: &["k_live_"], pattern: r"[sr]k_live_[[:alnum:]]{20,}" },
    Format { name: "npm token", hints: &["npm_"], pattern: word!(r"npm_[[:alnum:]]{36}\b") },
    Format { name: "PyPI token", hints: &["pypi-AgE"], pattern: r"pypi-AgE[\w-]{50,}" },
    Format {
        name: "private key",
        hints: &["PRIVATE KEY"],
        // The gaps allow for diff signs, line numbers and line ends escaped once or more.
        pattern: r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:\\+[nrt]|[\s\d+|:-]){1,24}[[:alnum:]+/=]{16,})+",
    },
];

static PATTERNS: [OnceLock<Regex>; FORMATS.len()] = [const { OnceLock::new() }; FORMATS.len()];

pub struct Found {
    /// The kind of key, safe to print.
    pub name: &'static str,
    pub at: Range<usize>,
}

/// Every key of a well-known format, in order.
pub fn find(text: &[u8]) -> Vec<Found> {
    let mut found = Vec::new();
    for (format, pattern) in FORMATS.iter().zip(&PATTERNS) {
        if format.hints.iter().any(|hint| memmem::find(text, hint.as_bytes()).is_some()) {
            let pattern = pattern.get_or_init(|| {
                RegexBuilder::new(format.pattern).unicode(false).build().expect("a fixed pattern")
            });
            let keys = pattern.captures_iter(text).filter_map(|hit| hit.get(1).or(hit.get(0)));
            found.extend(keys.map(|key| Found { name: format.name, at: key.range() }));
        }
    }
    found.sort_by_key(|found| found.at.start);
    found
}

/// Whether a key has the marks of the stand-ins that documentation uses.
pub fn is_sample_key(key: &[u8]) -> bool {
    ["EXAMPLE", "xxxxxxxx", "XXXXXXXX"]
        .iter()
        .any(|mark| memmem::find(key, mark.as_bytes()).is_some())
}

fn keys(text: &str) -> Vec<Range<usize>> {
    find(text.as_bytes()).into_iter().map(|found| found.at).chain(values::places(text)).collect()
}

/// Whether the text holds a well-known key or one of this process's secrets. A password in an
/// address does not count here, since tests and documents are full of made-up ones.
pub fn holds_key(text: &str) -> bool {
    !keys(text).is_empty()
}

/// The text without keys, this process's secrets and the passwords in addresses.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut spans = keys(text);
    spans.extend(addresses::passwords(text));
    if spans.is_empty() {
        return text.into();
    }
    spans.sort_by_key(|span| span.start);
    let (mut clean, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            clean.push_str(&text[done..span.start]);
            clean.push_str(REDACTED);
        }
        done = done.max(span.end);
    }
    (clean + &text[done..]).into()
}

/// The same, but a key of several lines leaves as many, so that every line keeps its number.
pub fn redact_keeping_lines(text: &str) -> String {
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for secret in find(text.as_bytes()) {
        masked += text.get(done..secret.at.start).unwrap_or_default();
        let lines = text.get(done.max(secret.at.start)..secret.at.end).unwrap_or_default().lines();
        masked += &lines.map(|_| REDACTED).collect::<Vec<_>>().join("\n");
        done = done.max(secret.at.end);
    }
    masked += &text[done..];
    redact(&masked).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redacts_keys_and_keeps_near_misses() {
        let key = format!("ghp_{}", "a1".repeat(18));
        assert_eq!(redact(&format!("é {key} ghp_short")), "é [redacted] ghp_short");
    }

    #[test]
    fn redacts_a_private_key_inside_a_diff_and_inside_json() {
        let (begin, body) = (format!("-----BEGIN {} KEY-----", "PRIVATE"), "MIIE".repeat(16));
        for gap in ["\n+", "\\n", "\\\\n", "\\n+\\t"] {
            assert_eq!(redact(&format!("{begin}{gap}{body}{gap}{body}.")), "[redacted].");
        }
        assert!(find(begin.as_bytes()).is_empty());
    }

    #[test]
    fn redacts_a_key_right_after_an_escape_but_not_inside_a_word() {
        let keys = [("AKIA", 16), ("AIza", 35), ("npm_", 36)];
        for key in keys.map(|(start, length)| start.to_owned() + &"Q".repeat(length)) {
            for before in ["", "\n", "\\n", "\\t", "\\u001f", "%3D", "\x1b[1;31m", "\\u001b[0m"] {
                let twice = redact(&format!("{before}{key}\\n{key}")).into_owned();
                assert_eq!(twice, format!("{before}[redacted]\\n[redacted]"));
            }
            assert!(find(format!("an{key}").as_bytes()).is_empty());
        }
    }
}
