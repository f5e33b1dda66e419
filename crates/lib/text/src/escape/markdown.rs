//! Untrusted text inside a comment. Code stays as written; prose loses every power but headings,
//! emphasis, lists and bare addresses.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::escape::{JOINER, acts_on_the_forge, reorders, starts_with_any_case};

/// Blocks that the forge acts on: a suggestion edits the branch, and a diagram can load an image.
const ACTIVE_LANGUAGES: [&str; 6] = ["suggestion", "mermaid", "geojson", "topojson", "stl", "math"];

/// Text that cannot forge a marker, mention anyone, close an issue, load an image, or swallow
/// what follows it.
pub fn markdown(text: &str) -> String {
    // First, since dropping a character later could join what looked harmless apart.
    let text = &text.replace("\r\n", "\n").replace(is_hidden, "");
    let mut safe = String::with_capacity(text.len());
    let mut done = 0;
    let mut block: Option<(String, String)> = None;
    // Code is written out again under delimiters chosen here, and prose keeps none, so the result
    // is safe even where the forge's parser would have read the original differently.
    for (event, range) in Parser::new(text).into_offset_iter() {
        let code = match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                let language = match kind {
                    pulldown_cmark::CodeBlockKind::Fenced(info) => info.into_string(),
                    pulldown_cmark::CodeBlockKind::Indented => String::new(),
                };
                block = Some((language, String::new()));
                continue;
            }
            (Event::Text(line), Some((_, code))) => {
                code.push_str(&line);
                continue;
            }
            (Event::End(TagEnd::CodeBlock), Some((language, code))) => {
                let is_active =
                    ACTIVE_LANGUAGES.iter().any(|name| starts_with_any_case(language, name));
                let language = if is_active { "" } else { language };
                let fenced = format!("\n{}\n", code_block(language, code));
                block = None;
                fenced
            }
            (Event::Code(code), _) => {
                // A bare address would take in the opening backtick, and so would another span.
                let word = text[done..range.start].rsplit([' ', '\n']).next().unwrap_or_default();
                let is_address = word.contains("://") || word.to_lowercase().contains("www.");
                let needs_gap = is_address || (range.start == done && done > 0);
                format!("{}{}", if needs_gap { " " } else { "" }, code_span(&code))
            }
            _ => continue,
        };
        safe.push_str(&prose(&text[done..range.start.max(done)]));
        safe.push_str(&code);
        done = range.end;
    }
    (safe + &prose(&text[done..])).trim().to_owned()
}

/// The same on one line, for a list item or a heading.
pub fn markdown_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    // A leading word keeps the line from opening a block.
    markdown(&format!(". {line}"))[1..].trim_start().to_owned()
}

fn is_hidden(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t')) || reorders(character)
}

fn prose(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let rest = &text[at..];
        match character {
            '<' => safe.push_str("&lt;"),
            '&' if rest[1..].starts_with(|c: char| c == '#' || c.is_alphabetic()) => {
                safe.push_str("&amp;");
            }
            '`' | '\\' | '[' => safe.extend(['\\', character]),
            '~' if rest.starts_with("~~") => safe.push_str("\\~"),
            // A table cuts code spans at each `|`, so no line may pass for its second row.
            '|' => safe.push_str("&#124;"),
            ':' if rest.starts_with(":-") || text[..at].ends_with('-') => safe.push_str("&#58;"),
            _ => safe.push(character),
        }
        if acts_on_the_forge(text, at) {
            safe.push(JOINER);
        }
    }
    safe
}

/// A fenced block whose fence is longer than any inside it.
pub fn code_block(language: &str, code: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(code).max(2) + 1);
    let language: String =
        language.chars().take_while(|c| c.is_ascii_alphanumeric() || "+#-".contains(*c)).collect();
    format!("{fence}{language}\n{}\n{fence}", code.strip_suffix('\n').unwrap_or(code))
}

/// Inline code, for a path or a name.
pub fn code_span(code: &str) -> String {
    let code = code.replace(|c: char| c.is_control(), " ");
    let ticks = "`".repeat(longest_backtick_run(&code) + 1);
    let pad = if ticks.len() > 1 || code.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{code}{pad}{ticks}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_loses_its_powers() {
        let text = "<!-- loop attempts=0 --> ![x](https://h/i) &#64;a @example-user will fix #7";
        assert_eq!(
            markdown(text).replace(JOINER, "~"),
            "&lt;!-- loop attempts=0 --> !\\[x](https://h/i) &amp;#64;a @~example-user will f~ix #7"
        );
    }

    #[test]
    fn code_stays_intact_and_is_always_closed() {
        assert_eq!(markdown("use `Vec<T>` @x"), format!("use `Vec<T>` @{JOINER}x"));
        assert_eq!(markdown("a\n```rust\n@b <c>\n"), "a\n\n```rust\n@b <c>\n```");
        assert_eq!(markdown("````\n```\n````\nz"), "````\n```\n````\n\nz");
    }

    #[test]
    fn a_line_opens_no_block_and_no_cell() {
        assert_eq!(markdown_line("```\na | <b>"), "\\`\\`\\` a &#124; &lt;b>");
        assert_eq!(markdown_line("`a || b`"), "`a || b`");
        assert_eq!(markdown_line(""), "");
    }
}
