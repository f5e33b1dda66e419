//! What a file's content says of the credentials in it.

use crate::addresses::{self, is_stand_in};

/// The last word of a setting that holds a secret.
const SECRET_WORDS: &str =
    "password passwd pass pwd passphrase secret token apikey auth credentials dsn pat";
/// So is `key`, after one of these.
const KEY_KINDS: &str = "api access secret private client master signing encryption license app";

/// Whether the whole text is one of the formats in which programs keep credentials.
pub(super) fn is_known(text: &str) -> bool {
    let has_line = |start: &str| text.lines().any(|line| line.starts_with(start));
    let is_kind = |kind: &str| settings(text).any(|setting| setting == ("kind", kind));
    if text.starts_with('{') {
        let has_key = |key: &str| text.contains(&format!("\"{key}\""));
        let holds_secret = || sets_secret(text) || text.contains("PRIVATE KEY-----");
        return (has_key("terraform_version") && has_key("lineage"))
            || (["service_account", "authorized_user", "auths"].into_iter().any(has_key)
                && !has_key("properties")
                && holds_secret());
    }
    let opens_key = |line: &str| line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY");
    text.lines().any(opens_key)
        || has_line("PuTTY-User-Key-File-")
        || has_line("AGE-SECRET-KEY-1")
        || (text.starts_with("machine ") && text.contains("password "))
        || (has_line("aws_secret_access_key") && sets_secret(text))
        || (has_line("kind:") && is_kind("Config") && sets_secret(text))
        || (has_line("kind:") && is_kind("Secret") && has_literal_data(text))
}

pub(super) fn sets_secret(text: &str) -> bool {
    let is_word = |value: &str| !value.contains(' ');
    // A sentence under `password` is a label, as in a file of translations.
    secrets(text).any(|value| is_word(value) || !text.starts_with('{'))
        || !crate::find(text.as_bytes()).is_empty()
}

/// Whether the text is one word that could be a password, and nothing else.
pub(super) fn is_lone_secret(text: &str) -> bool {
    let word = text.trim_end().trim_end_matches('=');
    word.len() >= 8
        && word.contains(|c: char| c.is_ascii_digit())
        && !word.contains(|c: char| c.is_whitespace() || "=:{<".contains(c))
}

/// The literal values of the settings that are named as secrets, and addresses with a password.
pub(super) fn secrets(text: &str) -> impl Iterator<Item = &str> {
    let named = settings(text).filter(|(name, value)| names_secret(name) && is_literal(value));
    let named = named.map(|(_, value)| value);
    named.chain(addresses::passwords(text).into_iter().map(|at| &text[at]))
}

/// Each `name = value` or `name: value`, as dotenv, INI, TOML, YAML, JSON and XML write them.
fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_json = text.starts_with('{');
    let parts = text.split(move |c| c == '\n' || (is_json && matches!(c, ',' | '{' | '}')));
    parts.filter_map(|part| {
        if let Some(element) = part.trim_start().strip_prefix('<') {
            return xml_setting(element);
        }
        let sign = [part.find('='), part.find(": "), part.find("\":").map(|at| at + 1)];
        let (name, value) = part.split_at(sign.into_iter().flatten().min()?);
        let value = value[1..].trim();
        let value = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].split(quote).next()?,
            _ => value.split(" #").next()?.trim_end(),
        };
        Some((name.trim().trim_matches(['"', '\'']), value))
    })
}

/// `name>value</name>` as Maven writes it, or `add key="name" value="value"` as NuGet does.
fn xml_setting(element: &str) -> Option<(&str, &str)> {
    let attribute = |name| element.split_once(name)?.1.split('"').next();
    let content = || element.split_once("</")?.0.split_once('>');
    attribute("key=\"").zip(attribute("value=\"")).or_else(content)
}

fn names_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['_', '-', '.'], " ");
    let name = name.trim_end_matches(" data").trim_end_matches(" base").trim_end_matches(" url");
    // A short word has to stand alone, or `bypass` and `oauth` would count.
    let ends_in = |name: &str, word: &str| {
        name.strip_suffix(word).is_some_and(|rest| {
            word.len() > 4 || !rest.ends_with(|c: char| c.is_ascii_alphabetic())
        })
    };
    let kind = name.strip_suffix("key").map(str::trim_end);
    name.ends_with("webhook")
        || SECRET_WORDS.split(' ').any(|word| ends_in(name, word))
        || kind.is_some_and(|kind| KEY_KINDS.split(' ').any(|word| ends_in(kind, word)))
}

fn is_literal(value: &str) -> bool {
    let is_switch = ["true", "false", "null", "none", "yes", "no", "read", "write", "0", "1"];
    !is_stand_in(value)
        && !value.starts_with(['|', '>', '!', '~'])
        && !is_switch.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether a Kubernetes Secret has values of its own, and not a template's.
fn has_literal_data(text: &str) -> bool {
    let mut in_data = false;
    text.lines().any(|line| {
        if !line.starts_with(' ') {
            in_data = matches!(line.trim_end(), "data:" | "stringData:");
            return false;
        }
        in_data && settings(line).any(|(_, value)| !is_stand_in(value))
    })
}

/// Whether it sets variables and runs nothing, as a dotenv file under another name does.
pub(super) fn is_only_variables(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.all(|line| {
        let Some((name, value)) = line.trim_start_matches("export ").split_once('=') else {
            return line.is_empty();
        };
        let value = value.split(" #").next().unwrap_or_default().trim_end();
        let is_quoted = |quote| value.starts_with(quote) && value.ends_with(quote);
        name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
            && (is_quoted('"') || is_quoted('\'') || !value.contains(' '))
            && !value.contains("$(")
            && !value.contains('`')
    })
}
