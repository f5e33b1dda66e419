//! An approval has to show that the model looked for ways in which the change could fail.

use std::collections::{BTreeSet, HashSet};

use adl_dossier::Risk;

use super::claims::ReviewReply;

const FEWEST_WORDS: usize = 3;
const DENIALS: [&str; 8] =
    ["none", "n/a", "nothing", "no risk", "no issue", "no concern", "not applicable", "looks "];

/// The different risks that the replies name.
pub fn named(answers: &[ReviewReply]) -> Vec<Risk> {
    let mut seen = HashSet::new();
    let is_named = |risk: &&Risk| {
        let text = risk.risk.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        // `None` in a code span is Python's or Rust's.
        let denies = !risk.risk.starts_with('`') && DENIALS.iter().any(|no| text.starts_with(no));
        is_a_statement(&risk.risk) && !denies && seen.insert(text)
    };
    answers.iter().flat_map(|answer| &answer.risks).filter(is_named).cloned().collect()
}

/// Neither a shrug nor the template's own `<placeholder>`.
fn is_a_statement(text: &str) -> bool {
    let has_no_spaces = text.chars().filter(|c| c.len_utf8() > 2).count() > 2 * FEWEST_WORDS;
    let is_placeholder = text.starts_with(['<', '[']) && text.ends_with(['>', ']']);
    (has_no_spaces || text.split_whitespace().count() >= FEWEST_WORDS) && !is_placeholder
}

/// How many axes have a line that names a path, a code span or an identifier of the diff.
pub fn verified_axes(answers: &[ReviewReply], diff: &[u8]) -> u32 {
    let diff = String::from_utf8_lossy(diff);
    let lines = answers.iter().flat_map(|answer| &answer.risks);
    let mut verified = BTreeSet::new();
    for Risk { axis, risk } in lines.filter(|line| is_a_statement(&line.risk)) {
        if !verified.contains(axis) && names(risk).any(|name| holds_whole(&diff, name)) {
            verified.insert(axis);
        }
    }
    verified.len() as u32
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let spans = text.split('`').skip(1).step_by(2);
    let words =
        text.split(|c: char| !in_name(c) && c != '/').map(|word| word.trim_matches(['.', '-']));
    let is_code = |word: &&str| {
        let is_camel = word
            .as_bytes()
            .windows(2)
            .any(|w| w[0].is_ascii_lowercase() && w[1].is_ascii_uppercase());
        is_camel || word.contains(['_', '.', '/'])
    };
    spans.chain(words.filter(is_code)).filter(|name| name.len() > 1)
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || "_.-".contains(c)
}

/// `a.js` is not in `data.json`, `my-a.js` or `a.js.map`, but `total` is in `cart.total`.
fn holds_whole(diff: &str, name: &str) -> bool {
    let is_path = name.contains(['.', '/']);
    let continues = |c: char| if is_path { in_name(c) } else { c.is_alphanumeric() || c == '_' };
    diff.match_indices(name).any(|(at, _)| {
        !diff[..at].ends_with(continues) && !diff[at + name.len()..].starts_with(continues)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_when_the_diff_holds_it_whole() {
        let verified = |risk: &str, diff: &str| names(risk).any(|name| holds_whole(diff, name));
        assert!(verified("see a.js.", "+++ b/src/a.js\n") && verified("maxSize is 0", "x.maxSize"));
        for diff in ["data.json", "x.a.js", "my-a.js", "a.js.map"] {
            assert!(!verified("see a.js", diff), "{diff}");
        }
        assert!(!verified("see src/a.js.map", "b/src/a.js\n") && !verified("the total", "total"));
    }
}
