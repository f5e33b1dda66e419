//! Keeps users' and models' text as text wherever it is shown: a log, a terminal, a commit
//! message or a comment.

mod markdown;

pub use markdown::{code_block, code_span, markdown, markdown_line};

/// Splits a word for a machine and not for the eye.
const JOINER: char = '\u{2060}';

/// For a terminal or a CI log: no escape sequence, no reordering, no workflow command.
pub fn terminal(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with("::") {
            safe.push('|');
        }
        for character in line.replace("\r\n", "\n").replace("##[", "# #[").chars() {
            match character {
                '\n' | '\t' => safe.push(character),
                _ if character.is_control() || reorders(character) => {
                    safe.extend(character.escape_unicode())
                }
                _ => safe.push(character),
            }
        }
    }
    safe
}

/// Whether it makes text show in another order than it is stored in.
fn reorders(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// For JSON that may reach a CI log, where `##[` starts a command even inside a string.
pub fn json_for_log(json: &str) -> String {
    json.replace("##[", "#\\u0023[")
}

/// The message of a GitHub Actions annotation.
pub fn annotation(text: &str) -> String {
    let text = terminal(clip(text, 4000).as_ref());
    text.replace('%', "%25").replace('\n', "%0A")
}

/// The value of an annotation's property, such as `file`.
pub fn annotation_property(text: &str) -> String {
    annotation(text).replace(':', "%3A").replace(',', "%2C")
}

/// For a commit message or a title: it mentions nobody, closes no issue and skips no CI run.
pub fn plain(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let text = terminal(text);
    for (at, character) in text.char_indices() {
        safe.push(character);
        if acts_on_the_forge(&text, at) || (character == '[' && skips_ci(&text[at + 1..])) {
            safe.push(JOINER);
        }
    }
    safe
}

fn skips_ci(rest: &str) -> bool {
    ["skip ci]", "ci skip]", "no ci]", "skip actions]", "actions skip]"]
        .iter()
        .any(|words| starts_with_any_case(rest, words))
}

fn starts_with_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}

/// Whether a mention, or a phrase that closes an issue, starts at this offset.
fn acts_on_the_forge(text: &str, at: usize) -> bool {
    let (before, rest) = text.split_at(at);
    if before.chars().next_back().is_some_and(|previous| previous.is_ascii_alphanumeric()) {
        return false;
    }
    if let Some(name) = rest.strip_prefix('@') {
        return name.starts_with(|first: char| first.is_ascii_alphanumeric());
    }
    if !["clos", "fix", "resolv"].iter().any(|stem| starts_with_any_case(rest, stem)) {
        return false;
    }
    let after_verb = rest.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let target = after_verb.trim_start_matches(|c: char| c.is_whitespace() || ":*_[(<".contains(c));
    let target: String = target.chars().take(300).take_while(|c| !c.is_whitespace()).collect();
    let numbered = |sign: &str| {
        let number = target.split_once(sign).map(|(_, number)| number);
        number.is_some_and(|number| number.starts_with(|digit: char| digit.is_ascii_digit()))
    };
    ["#", "GH-", "gh-", "/issues/", "/pull/"].into_iter().any(numbered)
}

/// The first `most` characters, with a mark where the rest was.
pub fn clip(text: &str, most: usize) -> std::borrow::Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The last `most` characters, where a failing command usually explains itself.
pub fn tail(text: &str, most: usize) -> std::borrow::Cow<'_, str> {
    match text.char_indices().nth_back(most) {
        Some((start, cut)) => format!("…{}", &text[start + cut.len_utf8()..]).into(),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_line_runs_no_command() {
        assert_eq!(
            terminal("  ::add-mask::x\na ##[b]\x1b[2J"),
            "|  ::add-mask::x\na # #[b]\\u{1b}[2J"
        );
    }

    #[test]
    fn a_commit_message_closes_and_mentions_nothing() {
        let visible = |text| plain(text).replace(JOINER, "~");
        assert_eq!(visible("A later change will fix #7."), "A later change will f~ix #7.");
        assert_eq!(visible("Closes: o/r#7 @example-user"), "C~loses: o/r#7 @~example-user");
        assert_eq!(visible("[skip ci] fix a@b.c prefix #7"), "[~skip ci] fix a@b.c prefix #7");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!((&*clip("ñandú", 2), &*tail("ñandú", 2), &*tail("ñ", 1)), ("ña…", "…dú", "ñ"));
    }
}
