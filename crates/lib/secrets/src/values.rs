//! The values that this process knows to be secret: its environment's, and those it is told of.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, PoisonError, RwLock};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::addresses;

/// Hiding anything shorter, such as `1` or `true`, would shred the text around it.
const SHORTEST: usize = 6;
const SHORTEST_NUMBER: usize = 8;
const IN_A_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const IN_A_PATH: &AsciiSet = &IN_A_QUERY.remove(b'/');

static HIDDEN: LazyLock<RwLock<BTreeSet<String>>> = LazyLock::new(|| {
    let spelled = std::env::vars_os()
        .filter(|(name, _)| is_credential_name(&name.to_string_lossy()))
        .filter(|(name, _)| !name.to_string_lossy().starts_with("GIT_CONFIG_KEY"))
        .filter_map(|(_, value)| Some(value.into_string().ok()?.trim().to_owned()))
        .filter(|value| could_be_secret(value))
        .flat_map(|value| spellings(&value));
    RwLock::new(spelled.collect())
});

/// Makes [`redact`](crate::redact) hide this value for the rest of the process, as JSON and
/// addresses spell it too. If it is an address, its password is also hidden where it stands alone.
/// A value under 6 characters, or a number under 8 digits, is left alone.
pub fn hide_value(value: &str) {
    let value = value.trim();
    let passwords = addresses::passwords(value).into_iter().map(|at| &value[at]);
    let passwords =
        passwords.flat_map(|raw| [raw.into(), percent_decode_str(raw).decode_utf8_lossy()]);
    let secrets = passwords.chain([value.into()]).filter(|secret| {
        let is_number = secret.bytes().all(|byte| byte.is_ascii_digit());
        secret.len() >= if is_number { SHORTEST_NUMBER } else { SHORTEST }
    });
    let mut hidden = HIDDEN.write().unwrap_or_else(PoisonError::into_inner);
    hidden.extend(secrets.flat_map(|secret| spellings(&secret)));
}

pub(crate) fn places(text: &str) -> Vec<Range<usize>> {
    let hidden = HIDDEN.read().unwrap_or_else(PoisonError::into_inner);
    let hits = hidden.iter().flat_map(|value| text.match_indices(value));
    hits.map(|(start, value)| start..start + value.len()).collect()
}

fn spellings(value: &str) -> [String; 6] {
    let in_json = |text: &str| {
        let quoted = serde_json::Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let in_query = utf8_percent_encode(value, IN_A_QUERY).to_string();
    let in_path = utf8_percent_encode(value, IN_A_PATH).to_string();
    // Twice, for a program's JSON output inside a dossier.
    let in_json_twice = in_json(&in_json(value));
    [value.into(), in_json(value), in_json_twice, in_query.replace("%20", "+"), in_query, in_path]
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact;

    #[test]
    fn a_hidden_value_goes_in_every_spelling() {
        hide_value("op\"en /sesame");
        let spelled = r#"op"en /sesame op\"en /sesame op%22en%20%2Fsesame op%22en+%2Fsesame op%22en%20/sesame"#;
        assert_eq!(redact(spelled), ["[redacted]"; 5].join(" "));
    }

    #[test]
    fn the_password_of_a_hidden_address_goes_where_it_stands_alone() {
        hide_value("mysql://shop:tr%40mpoline@db/shop");
        assert_eq!(redact("denied: tr@mpoline on db"), "denied: [redacted] on db");
    }

    #[test]
    fn a_short_value_is_left_alone() {
        ["", "true", "500000"].into_iter().for_each(hide_value);
        assert_eq!(redact("[true,500000]"), "[true,500000]");
    }

    #[test]
    fn credential_names_match_whole_words() {
        assert!(is_credential_name("GROQ_API_KEY") && is_credential_name("npm_token"));
        assert!(is_credential_name("PGPASSWORD") && is_credential_name("AZURE_PAT"));
        assert!(!is_credential_name("PATH") && !is_credential_name("MONKEY"));
        assert!(!is_credential_name("KEYBOARD") && !is_credential_name("MAX_TOKENS"));
    }
}
