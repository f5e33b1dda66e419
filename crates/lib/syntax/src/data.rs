//! Whether JSON, YAML and TOML parse. Nothing is loaded into a value, so aliases are never expanded.

use adl_text::line_nested_deeper_than;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::outline::{Lines, SyntaxError};
use crate::parse::{Unreadable, decode};

/// The YAML scanner's time grows with the square of the number of open brackets.
const MAX_YAML_BRACKETS: usize = 500;

/// `.json` files whose readers allow comments and trailing commas, by a part of their path.
const COMMENTED_JSON: [&str; 17] = [
    "tsconfig",
    "jsconfig",
    "vscode/",
    ".zed/",
    "devcontainer",
    ".eslintrc",
    ".oxlintrc",
    ".babelrc",
    "appsettings",
    "launchsettings",
    "global.json",
    "api-extractor",
    "typedoc",
    "tslint",
    "turbo.json",
    "cspell",
    "pyrightconfig",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataFormat {
    Json,
    JsonWithComments,
    Yaml,
    Toml,
}

impl DataFormat {
    pub fn of(path: &str) -> Option<Self> {
        let path = path.to_ascii_lowercase();
        match path.rsplit_once('.')?.1 {
            "json" if COMMENTED_JSON.iter().any(|part| path.contains(part)) => {
                Some(Self::JsonWithComments)
            }
            "json" => Some(Self::Json),
            "jsonc" => Some(Self::JsonWithComments),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }

    pub(crate) fn first_error(self, source: &[u8]) -> Result<Option<SyntaxError>, Unreadable> {
        let text = decode(source)?;
        let (format, line) = match self {
            Self::Json => ("JSON", json_error_line(&text)),
            Self::JsonWithComments => ("JSON", json_error_line(&relax_json(&text))),
            Self::Yaml if line_nested_deeper_than(&text, MAX_YAML_BRACKETS).is_some() => {
                return Err(Unreadable::TooDeep);
            }
            Self::Yaml => ("YAML", yaml_error_line(&text)),
            Self::Toml => ("TOML", toml_error_line(&text)),
        };
        let within_file = |line: usize| line.min(text.lines().count()).max(1);
        Ok(line.map(within_file).map(|line| SyntaxError {
            lines: Lines { start: line, end: line },
            message: format!("not valid {format}"),
        }))
    }
}

fn json_error_line(text: &str) -> Option<usize> {
    serde_json::from_str::<IgnoredAny>(text).err().map(|error| error.line())
}

fn yaml_error_line(text: &str) -> Option<usize> {
    let error = serde_yaml::Deserializer::from_str(text)
        .find_map(|document| IgnoredAny::deserialize(document).err())?;
    Some(error.location().map_or(1, |location| location.line()))
}

fn toml_error_line(text: &str) -> Option<usize> {
    let at = toml::de::DeTable::parse(text).err()?.span().map_or(0, |span| span.start);
    Some(1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count())
}

/// JSON with its comments and trailing commas blanked out; every line stays where it was.
pub(crate) fn relax_json(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let (mut at, mut last_comma) = (0, None);
    while let Some(&byte) = bytes.get(at) {
        let comment_end = match (byte, bytes.get(at + 1)) {
            (b'/', Some(b'/')) => Some(text[at..].find('\n').map_or(text.len(), |end| at + end)),
            (b'/', Some(b'*')) => {
                Some(text[at + 2..].find("*/").map_or(text.len(), |end| at + end + 4))
            }
            _ => None,
        };
        if let Some(end) = comment_end {
            bytes[at..end].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            at = end;
            continue;
        }
        if byte == b'"' {
            at += 1;
            while let Some(&inner) = bytes.get(at).filter(|&&inner| inner != b'"') {
                at += if inner == b'\\' { 2 } else { 1 };
            }
        }
        if let (b']' | b'}', Some(comma)) = (byte, last_comma) {
            bytes[comma] = b' ';
        }
        if !byte.is_ascii_whitespace() {
            last_comma = (byte == b',').then_some(at);
        }
        at += 1;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
