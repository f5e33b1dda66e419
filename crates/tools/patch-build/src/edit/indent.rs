//! Carries a model's slip in white space over to its replacement, so the file's own style wins.

use std::borrow::Cow;
use std::collections::HashMap;

/// Spaces to a tab, likeliest first.
const TAB_WIDTHS: [usize; 3] = [4, 2, 8];

/// `replace` as it would be had `search` been the `real` lines exactly. `None` when no one
/// shift explains the difference: a guess could move code into or out of a block.
pub(super) fn adapt(real: &[Cow<str>], search: &[&str], replace: &[&str]) -> Option<Vec<String>> {
    let owned = || replace.iter().map(|line| (*line).to_owned()).collect();
    if real == search {
        return Some(owned());
    }
    let pairs: Vec<(&str, &str)> = (search.iter().zip(real))
        .filter(|(line, _)| !line.trim().is_empty())
        .map(|(line, real)| (indent(line), indent(real)))
        .collect();
    let shift = Shift::explaining(&pairs, replace)?;
    let absolute_from = first_absolute_line(&pairs, replace);
    let mut kept: HashMap<&str, &str> = HashMap::new();
    for (line, real) in search.iter().zip(real).rev() {
        kept.insert(line, real);
    }
    let adapted = replace.iter().enumerate().map(|(index, line)| match kept.get(line) {
        _ if index >= absolute_from => Some((*line).to_owned()),
        Some(real) if !line.trim().is_empty() || search.get(index) == Some(line) => {
            Some((*real).to_owned())
        }
        _ if line.trim().is_empty() => Some((*line).to_owned()),
        _ => Some(shift.apply(indent(line))? + &line[indent(line).len()..]),
    });
    adapted.collect()
}

/// A one-line SEARCH is often copied from its first character, while the replacement, or all
/// but its first line, is indented as the file is.
fn first_absolute_line(pairs: &[(&str, &str)], replace: &[&str]) -> usize {
    let (&[("", real)], [first, rest @ ..]) = (pairs, replace) else { return usize::MAX };
    let mut later = rest.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line));
    let opens_block = first.trim_end().ends_with([':', '{', '(', '[']);
    if real.is_empty() {
        usize::MAX
    } else if indent(first) == real && !first.trim().is_empty() {
        0
    } else if later.all(|line| line.starts_with(real) && !(opens_block && line == real)) {
        1
    } else {
        usize::MAX
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// From the model's indentation to the file's: swap one unit for another, then one prefix.
struct Shift {
    unit: (String, String),
    prefix: (String, String),
}

impl Shift {
    fn explaining(pairs: &[(&str, &str)], replace: &[&str]) -> Option<Shift> {
        let Some((written, real)) = pairs.first() else {
            return Some(Shift::between("", "", Default::default()));
        };
        let model_has = |c: char| {
            let written = pairs.iter().map(|pair| pair.0);
            written.chain(replace.iter().map(|line| indent(line))).any(|text| text.contains(c))
        };
        let file_has = |c: char| pairs.iter().any(|pair| pair.1.contains(c));
        let to_tabs = TAB_WIDTHS.map(|width| (" ".repeat(width), "\t".to_owned()));
        let units = if pairs.iter().all(|(written, real)| written == real) {
            vec![Default::default()]
        } else if file_has('\t') && !model_has('\t') {
            to_tabs.to_vec()
        } else if model_has('\t') && !file_has('\t') {
            to_tabs.map(|(spaces, tab)| (tab, spaces)).to_vec()
        } else {
            vec![Default::default()]
        };
        (units.into_iter().map(|unit| Shift::between(written, real, unit)))
            .filter(|shift| {
                pairs.iter().all(|(written, real)| shift.apply(written).as_deref() == Some(real))
            })
            .min_by_key(|shift| shift.prefix.0.len() + shift.prefix.1.len())
    }

    fn between(written: &str, real: &str, unit: (String, String)) -> Shift {
        let mut shift = Shift { unit, prefix: Default::default() };
        let written = shift.in_file_units(written);
        let same =
            written.bytes().rev().zip(real.bytes().rev()).take_while(|(a, b)| a == b).count();
        shift.prefix =
            (written[..written.len() - same].to_owned(), real[..real.len() - same].to_owned());
        shift
    }

    fn in_file_units(&self, indent: &str) -> String {
        indent.replace(&self.unit.0, &self.unit.1)
    }

    fn apply(&self, indent: &str) -> Option<String> {
        Some(format!(
            "{}{}",
            self.prefix.1,
            self.in_file_units(indent).strip_prefix(&self.prefix.0)?
        ))
    }
}
