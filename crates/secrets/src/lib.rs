//! Finds well-known key formats, and redacts them and the environment's own secrets.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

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

static ENVIRONMENT: LazyLock<Vec<String>> = LazyLock::new(|| {
    std::env::vars_os()
        .filter(|(name, _)| is_credential_name(&name.to_string_lossy()))
        .filter(|(name, _)| !name.to_string_lossy().starts_with("GIT_CONFIG_KEY"))
        .filter_map(|(_, value)| Some(value.into_string().ok()?.trim().to_owned()))
        .filter(|value| could_be_secret(value))
        .flat_map(spellings)
        .collect()
});

/// A value as it is, and as it stands inside a JSON string if that differs.
fn spellings(value: String) -> impl Iterator<Item = String> {
    let quoted = serde_json::Value::from(value.as_str()).to_string();
    let escaped = Some(quoted[1..quoted.len() - 1].to_owned()).filter(|text| *text != value);
    escaped.into_iter().chain([value])
}

/// Short values, numbers and paths are settings or stand-ins that merely have a credential's name.
pub fn could_be_secret(value: &str) -> bool {
    value.len() >= 12 && !value.starts_with('/') && !value.bytes().all(|b| b.is_ascii_digit())
}

/// Whether an environment variable's name says that it holds a credential.
pub fn is_credential_name(name: &str) -> bool {
    const WORDS: [&str; 5] = ["KEY", "PAT", "CREDENTIAL", "CREDENTIALS", "PASSPHRASE"];
    // As in `PGPASSWORD`.
    const ENDINGS: [&str; 5] = ["TOKEN", "SECRET", "APIKEY", "PASSWORD", "PASSWD"];
    let says_so =
        |part: &str| WORDS.contains(&part) || ENDINGS.iter().any(|end| part.ends_with(end));
    name.to_ascii_uppercase().split(['_', '-']).any(says_so)
}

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

/// The text without well-known keys and without the values of this process's credentials.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut spans: Vec<_> = find(text.as_bytes()).into_iter().map(|found| found.at).collect();
    for value in ENVIRONMENT.iter() {
        spans.extend(text.match_indices(value).map(|(start, _)| start..start + value.len()));
    }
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

    #[test]
    fn a_value_is_also_sought_as_json_spells_it() {
        assert!(spellings("a\"b\n".into()).eq([r#"a\"b\n"#, "a\"b\n"]));
        assert!(spellings("plain".into()).eq(["plain"]));
    }

    #[test]
    fn credential_names_match_whole_words() {
        assert!(is_credential_name("GROQ_API_KEY") && is_credential_name("npm_token"));
        assert!(is_credential_name("PGPASSWORD") && is_credential_name("GH_PAT"));
        assert!(!is_credential_name("PATH") && !is_credential_name("MONKEY"));
        assert!(!is_credential_name("KEYBOARD") && !is_credential_name("MAX_TOKENS"));
    }
}
