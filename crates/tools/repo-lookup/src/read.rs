//! Reads a place: a file, the code around a line, a range of lines or a definition.

use adl_dossier::Passage;
use adl_source::Tree;
use adl_syntax::Lines;
use adl_text::paths::name_of;
use anyhow::Result;

use crate::file::File;
use crate::list;

/// Of anything longer, the start and an outline are shown.
const MOST_LINES: usize = 500;
const START_LINES: usize = 80;
const AROUND_A_LINE: usize = 30;
/// A line's whole definition is shown with it, up to this length.
const LONGEST_AROUND: usize = 200;
const MOST_NAMESAKES: usize = 5;

pub fn place(tree: &Tree, request: &str) -> Result<Vec<Passage>> {
    let request = request.trim().trim_start_matches("./");
    let (path, part) =
        request.split_once(':').filter(|_| tree.get(request).is_none()).unwrap_or((request, ""));
    let folder = if path == "." { "" } else { path.trim_matches('/') };
    if !tree.under(folder).is_empty() {
        return Ok(list::folder(tree, folder));
    }
    let path = match meant(tree, path) {
        Ok(path) => path,
        Err(why) => return Ok(vec![Passage::remark(why)]),
    };
    let Some(bytes) = tree.text(path) else {
        let why = "is not shown: it holds credentials, or is filtered, binary or over 1 MiB";
        return Ok(vec![Passage::remark(format!("{path} {why}."))]);
    };
    Ok(part_of(&File::new(path, &bytes), part.trim_matches([':', ' ', '(', ')'])))
}

/// The file at this path, or the only one whose path ends so.
fn meant<'t>(tree: &'t Tree, path: &str) -> Result<&'t str, String> {
    if let Some(entry) = tree.get(path) {
        return Ok(&entry.path);
    }
    let paths = tree.entries.iter().map(|entry| entry.path.as_str());
    let namesakes: Vec<&str> = paths.filter(|other| name_of(other) == name_of(path)).collect();
    let ending = format!("/{}", path.trim_start_matches('/'));
    let mut alike = namesakes.iter().filter(|other| format!("/{other}").ends_with(&ending));
    match (alike.next(), alike.next()) {
        (Some(only), None) => Ok(only),
        _ if namesakes.is_empty() => Err("There is no such file or folder.".into()),
        _ => {
            let listed = namesakes[..namesakes.len().min(MOST_NAMESAKES)].join(", ");
            Err(format!("There is no such file. These have its name: {listed}"))
        }
    }
}

fn part_of(file: &File, part: &str) -> Vec<Passage> {
    let all = Lines { start: 1, end: file.line_count() };
    let number = |text: &str| text.trim().parse::<usize>().ok();
    // A compiler's `line:column` means the line.
    let numbers = part.split(':').next().unwrap_or_default();
    let (first, last) = numbers.split_once('-').unwrap_or((numbers, ""));
    match (number(first), number(last)) {
        _ if all.end == 0 => vec![file.passage(format!("{} is empty.", file.path), all)],
        _ if part.is_empty() => shortened(file, all, MOST_LINES),
        (Some(line), _) if line > all.end => {
            vec![Passage::remark(format!("{} ends at line {}.", file.path, all.end))]
        }
        (Some(start), Some(end)) => {
            vec![file.excerpt(Lines { start, end: end.clamp(start, start + MOST_LINES - 1) })]
        }
        (Some(line), None) => vec![file.excerpt(around(file, line))],
        (None, _) => definitions(file, &part.replace("::", "."), all),
    }
}

fn around(file: &File, line: usize) -> Lines {
    let near = Lines { start: line.saturating_sub(AROUND_A_LINE), end: line + AROUND_A_LINE };
    let own = file.around(line).map(|definition| definition.lines);
    let own = own.filter(|lines| lines.end - lines.start < LONGEST_AROUND).unwrap_or(near);
    Lines { start: own.start.min(near.start), end: own.end.max(near.end) }
}

fn definitions(file: &File, name: &str, all: Lines) -> Vec<Passage> {
    let named = file.named(name).take(MOST_NAMESAKES);
    let found: Vec<_> = named.flat_map(|it| shortened(file, it.lines, MOST_LINES)).collect();
    if !found.is_empty() {
        return found;
    }
    let outline = file.outline(all);
    let remark = match outline.is_empty() {
        true => format!("No definition of that name is known in {}. Search for it.", file.path),
        false => format!("{} has no definition of that name. It has:", file.path),
    };
    [vec![Passage::remark(remark)], outline].concat()
}

/// The lines if they are at most `most`; else their start, and an outline of the rest.
pub fn shortened(file: &File, lines: Lines, most: usize) -> Vec<Passage> {
    if lines.end - lines.start < most {
        return vec![file.excerpt(lines)];
    }
    let cut = lines.start + START_LINES.min(most);
    let outline = file.outline(Lines { start: cut, ..lines });
    let (end, more) = match outline.is_empty() {
        true => (lines.start + most - 1, "ask for path:first-last."),
        false => (cut - 1, "ask for path:first-last, or path:Name of one of these:"),
    };
    let remark = Passage::remark(format!("It goes on to line {}; {more}", lines.end));
    [vec![file.excerpt(Lines { end, ..lines }), remark], outline].concat()
}
