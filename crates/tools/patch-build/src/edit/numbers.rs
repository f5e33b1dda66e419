//! Look-ups show each line after its number, as `12|text`, and a model may copy that too.

/// Both sides without the numbers, if every line of `search` that is not blank has one.
pub(super) fn removed<'a>(
    search: &[&'a str],
    replace: &[&'a str],
) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
    let bare = |lines: &[&'a str]| lines.iter().map(|line| text(line).unwrap_or(line)).collect();
    let is_numbered = search.iter().all(|line| line.trim().is_empty() || text(line).is_some());
    is_numbered.then(|| (bare(search), bare(replace)))
}

fn text(line: &str) -> Option<&str> {
    let (number, text) = line.split_once('|')?;
    (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(text)
}
