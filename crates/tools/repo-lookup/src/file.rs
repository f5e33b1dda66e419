//! One file's lines as they may be shown, and its definitions.

use std::cell::OnceCell;

use adl_dossier::Passage;
use adl_syntax::{Definition, Kind, Lines};
use adl_text::escape::clip;

const LONGEST_LINE: usize = 500;
const MOST_OUTLINED: usize = 150;

pub struct File {
    pub path: String,
    /// Keys are masked before anything is matched or cut, so that no part of one can be asked for.
    pub text: String,
    is_exact: bool,
    definitions: OnceCell<Vec<Definition>>,
}

impl File {
    pub fn new(path: &str, bytes: &[u8]) -> Self {
        let decoded = String::from_utf8_lossy(bytes);
        let plain = adl_text::without_bom(&decoded).replace("\r\n", "\n");
        let text = adl_secrets::redact_keeping_lines(&plain);
        let is_exact = text == plain && decoded.as_bytes() == bytes;
        Self { path: path.to_owned(), text, is_exact, definitions: OnceCell::new() }
    }

    pub fn line_count(&self) -> usize {
        self.text.lines().count()
    }

    pub fn definitions(&self) -> &[Definition] {
        self.definitions.get_or_init(|| {
            adl_syntax::outline(&self.path, self.text.as_bytes()).unwrap_or_default().definitions
        })
    }

    /// Those that are called `name` or `Owner.name`.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Definition> {
        self.definitions().iter().filter(move |it| it.name == name || it.qualified_name() == name)
    }

    /// The innermost definition that holds a line.
    pub fn around(&self, line: usize) -> Option<&Definition> {
        let holding = self.definitions().iter().filter(|it| it.lines.contains(line));
        holding.min_by_key(|it| it.lines.end - it.lines.start)
    }

    pub fn passage(&self, heading: String, Lines { start, end }: Lines) -> Passage {
        let start = start.max(1);
        let lines = self.text.lines().take(end).skip(start - 1);
        let text: String = lines.map(|line| format!("{}\n", clip(line, LONGEST_LINE))).collect();
        let whole = self.is_exact && text.lines().eq(self.text.lines());
        Passage { heading, path: self.path.clone(), start: start as u32, text, whole }
    }

    /// The lines, under a heading that says where they are.
    pub fn excerpt(&self, Lines { start, end }: Lines) -> Passage {
        let total = self.line_count();
        let (start, end) = (start.max(1), end.min(total));
        self.passage(format!("{}, lines {start}-{end} of {total}", self.path), Lines { start, end })
    }

    /// The functions and types that start within these lines, one a line.
    pub fn outline(&self, within: Lines) -> Vec<Passage> {
        let all = self.definitions().iter();
        let listed: Vec<_> =
            all.filter(|it| it.kind != Kind::Value && within.contains(it.lines.start)).collect();
        // Where there are too many, members give way first.
        let is_crowded = listed.len() > MOST_OUTLINED && listed.iter().any(|it| it.top_level);
        let kept = listed.iter().filter(|it| it.top_level || !is_crowded).take(MOST_OUTLINED);
        let entry = |it: &&Definition| {
            let name = clip(&it.qualified_name(), 200).into_owned();
            Passage::remark(format!("  {name} {}-{}", it.lines.start, it.lines.end))
        };
        let mut entries: Vec<Passage> = kept.map(entry).collect();
        if let left @ 1.. = listed.len() - entries.len() {
            entries.push(Passage::remark(format!("  and {left} more")));
        }
        entries
    }
}
