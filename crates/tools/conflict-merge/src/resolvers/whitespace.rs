//! Sides that are the same but for whitespace that means nothing.

use adl_syntax::Language;
use adl_text::paths::extension_of;

use crate::hunks::Sides;

/// Formats with no [`Language`] in which neither indentation nor the spaces between tokens mean anything.
const OTHER_FREE_FORM: [&str; 8] = ["c", "cc", "cpp", "h", "hpp", "json", "kt", "php"];

/// The base branch's layout wins, so that the pull request's diff does not grow.
pub(super) fn resolve(path: &str, sides: &Sides) -> Option<String> {
    let free_form = Language::of(path).is_some_and(|language| language.is_free_form)
        || OTHER_FREE_FORM.contains(&extension_of(path));
    let meaning = |text: &str| -> Vec<String> {
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        lines.map(|line| if free_form { tokens(line) } else { line.to_owned() }).collect()
    };
    (meaning(&sides.ours) == meaning(&sides.theirs)).then(|| sides.theirs.clone())
}

/// Keeps one space where it parts two words or two signs, and all from the first quote to the last.
fn tokens(line: &str) -> String {
    const QUOTES: [char; 4] = ['"', '\'', '`', '/'];
    let (start, end) = match (line.find(QUOTES), line.rfind(QUOTES)) {
        (Some(start), Some(end)) => (start, end + 1),
        _ => (line.len(), line.len()),
    };
    let class = |sign: char| match sign {
        '(' | ')' | '[' | ']' | '{' | '}' | ',' | ';' => None,
        _ => Some(sign.is_alphanumeric() || sign == '_'),
    };
    let squeeze = |code: &str| {
        code.split_whitespace().fold(String::new(), |mut text, word| {
            let (left, right) = (text.chars().next_back(), word.chars().next());
            if left.and_then(class).is_some_and(|left| Some(left) == right.and_then(class)) {
                text.push(' ');
            }
            text + word
        })
    };
    squeeze(&line[..start]) + &line[start..end] + &squeeze(&line[end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whitespace_that_means_nothing_is_forgiven() {
        for (path, ours, theirs, same) in [
            ("a.js", "f(a,b+1);\n", "  f( a, b + 1 ); \r\n\n", true),
            ("a.js", "f('a b');\n", "f('a  b');\n", false),
            ("a.js", "a - -b\n", "a --b\n", false),
            ("a.js", "return x\n", "returnx\n", false),
            ("a.py", "go()  \n", "go()\n", true),
            ("a.py", "go()\n", "    go()\n", false),
        ] {
            let sides = Sides { ours: ours.into(), base: "old\n".into(), theirs: theirs.into() };
            assert_eq!(resolve(path, &sides).is_some(), same, "{ours:?} {theirs:?}");
        }
    }
}
