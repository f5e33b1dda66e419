//! Templates with `{{placeholders}}`, filled in one pass so that inserted text is never scanned.

/// `template` with each `{{name}}` replaced by the values of that name. A name with none takes the
/// blank lines after it along, so that an absent section leaves no gap.
pub(crate) fn fill(template: &str, values: &[(&str, String)]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, opened)) = rest.split_once("{{")
        && let Some((name, after)) = opened.split_once("}}")
    {
        filled += before;
        let is_name = !name.is_empty() && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
        if !is_name {
            filled += "{{";
            rest = opened;
            continue;
        }
        let texts = values.iter().filter(|(key, text)| *key == name && !text.is_empty());
        let text =
            texts.map(|(_, text)| text.trim_end_matches('\n')).collect::<Vec<_>>().join("\n");
        let leaves_gap = text.is_empty() && (filled.is_empty() || filled.ends_with('\n'));
        filled += &text;
        rest = if leaves_gap { after.trim_start_matches('\n') } else { after };
    }
    filled += rest;
    filled.truncate(filled.trim_end().len());
    filled
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn inserted_text_is_not_filled_again() {
        let values = [("title", "{{body}}\n".into()), ("body", "text".into())];
        let filled = fill("{{title}}\n\n{{notes}}\n\n{{ x }} {{body}}\n", &values);
        assert_eq!(filled, "{{body}}\n\n{{ x }} text");
    }
}
