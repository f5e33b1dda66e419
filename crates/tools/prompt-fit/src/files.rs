//! The files that a patch may edit: each whole, as excerpts, or marked withheld.

use adl_dossier::{ContextFile, Coverage, Defined, Excerpt, Excerpts, Span};
use adl_tokens::Tokenizer;

use crate::allot::{Fitted, Section, share_of};
use crate::untrusted::{code, fenced, label};

/// A larger file is shown as excerpts even when it would fit, since every token is paid for.
const LARGEST_WHOLE_TOKENS: usize = 16_000;
/// A file this short is not worth cutting.
const SHORT_FILE_TOKENS: usize = 400;
/// The part of the room that names the definitions which are not shown.
const OUTLINE_SHARE: f64 = 0.04;
/// Files take all of a budget up to this, and half of the rest: later turns need room too.
const SMALL_BUDGET: usize = 6_000;
/// Beyond this, the next likeliest code is cheaper to look up than to send with every issue.
const MOST_GUESSED_TOKENS: usize = 22_000;

pub(crate) struct File {
    path: String,
    /// What the model may see, or why it sees nothing.
    text: Result<String, &'static str>,
    /// Where each line starts, and where the last one ends.
    offsets: Vec<usize>,
    /// The text is not the file's own bytes, so writing it back whole would damage the file.
    is_altered: bool,
    excerpts: Vec<Excerpt>,
    is_guess: bool,
    outline: Vec<Defined>,
}

impl File {
    pub fn withheld(path: String, why: &'static str) -> Self {
        Self {
            path,
            text: Err(why),
            offsets: vec![0],
            is_altered: false,
            excerpts: Vec::new(),
            is_guess: false,
            outline: Vec::new(),
        }
    }

    pub fn new(wanted: &ContextFile, content: &[u8]) -> Self {
        let path = wanted.path.clone();
        if content.contains(&0) {
            return Self::withheld(path, "binary");
        }
        let decoded = String::from_utf8_lossy(content);
        let plain = adl_text::without_bom(&decoded).replace("\r\n", "\n");
        let text = code(&plain);
        let is_altered = text != plain || decoded.as_bytes() != content;
        let ends = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        let offsets: Vec<usize> = std::iter::once(0).chain(ends).collect();
        let last = offsets.len() as u32 - 1;
        let within = |&Excerpt { lines, rank }: &Excerpt| Excerpt {
            lines: Span { start: lines.start.max(1), end: lines.end.min(last) },
            rank,
        };
        let excerpts = wanted.excerpts.iter().map(within);
        let excerpts = excerpts.filter(|it| it.lines.start <= it.lines.end).collect();
        let (is_guess, outline) = (wanted.excerpts_only, wanted.outline.clone());
        Self { path, text: Ok(text), offsets, is_altered, excerpts, is_guess, outline }
    }

    fn all(&self) -> Span {
        Span { start: 1, end: self.line_count() }
    }

    fn line_count(&self) -> u32 {
        self.offsets.len() as u32 - 1
    }

    fn lines(&self, span: Span) -> &str {
        let text = self.text.as_deref().unwrap_or_default();
        &text[self.offsets[span.start as usize - 1]..self.offsets[span.end as usize]]
    }

    fn marker(&self) -> String {
        let path = label(&self.path);
        match self.text {
            Ok(_) => format!("File withheld (no room; {} lines): {path}\n", self.line_count()),
            Err(why) => format!("File withheld ({why}): {path}\n"),
        }
    }

    fn caption(&self, span: Span) -> String {
        let path = label(&self.path);
        if span == self.all() {
            let warning = " (some characters are masked: edit with blocks only)";
            return format!("{path}{}\n", if self.is_altered { warning } else { "" });
        }
        let around = |it: &&Defined| it.lines.start < span.start && span.start <= it.lines.end;
        let inside =
            self.outline.iter().rfind(around).map(|it| format!(", in {}", label(&it.name)));
        let (total, inside) = (self.line_count(), inside.unwrap_or_default());
        format!("{path} (excerpt: lines {}-{} of {total}{inside})\n", span.start, span.end)
    }
}

/// How much of one file is shown so far.
struct View<'f> {
    file: &'f File,
    tokenizer: Tokenizer,
    /// In order. No two touch.
    spans: Vec<Span>,
    /// The tokens of the line that stands for the file while nothing of it is shown.
    marker: usize,
}

impl View<'_> {
    fn is_whole(&self) -> bool {
        self.spans == [self.file.all()]
    }

    fn is_likely_guess(&self) -> bool {
        self.file.is_guess && !self.spans.is_empty()
    }

    /// The tokens of an excerpt's caption and fences.
    fn frame(&self, span: Span) -> usize {
        self.tokenizer.count(&(self.file.caption(span) + &fenced("")))
    }

    /// Shows these lines too, if they cost at most `most` and what is `left`.
    fn add(&mut self, added: Span, most: usize, left: &mut usize) -> Option<()> {
        self.file.text.as_ref().ok()?;
        let first = self.spans.partition_point(|span| span.end + 1 < added.start);
        let touched = first..self.spans.partition_point(|span| span.start <= added.end + 1);
        let old = &self.spans[touched.clone()];
        let joined = old.iter().fold(added, |all, span| Span {
            start: all.start.min(span.start),
            end: all.end.max(span.end),
        });
        let freed = old.iter().map(|&span| self.frame(span)).sum::<usize>()
            + if self.spans.is_empty() { self.marker } else { 0 };
        let room = most.min(*left) + freed;
        let mut cost = self.frame(joined);
        for gap in gaps(joined, old) {
            cost += self.tokenizer.count_within(self.file.lines(gap), room.checked_sub(cost)?)?;
        }
        room.checked_sub(cost)?;
        *left = *left + freed - cost;
        self.spans.splice(touched, [joined]);
        Some(())
    }

    /// As much of the middle of `span` as fits.
    fn add_middle(&mut self, span: Span, left: &mut usize) {
        let middle = span.start.midpoint(span.end);
        for step in 0..=span.end - middle {
            let start = middle.saturating_sub(step).max(span.start);
            if self.add(Span { start, end: middle + step }, *left, left).is_none() {
                break;
            }
        }
    }

    /// The definitions that start in no excerpt, as many as fit.
    fn outline(&self, most: usize, left: &mut usize) -> String {
        let is_shown = |line| self.spans.iter().any(|span| span.start <= line && line <= span.end);
        let hidden = self.file.outline.iter().filter(|it| !is_shown(it.lines.start));
        // Top-level names first, since a type's members can be looked up by it.
        let (members, top): (Vec<_>, Vec<_>) = hidden.partition(|it| it.name.contains('.'));
        let mut text = format!("Not shown in {}:", label(&self.file.path));
        let (mut cost, mut count) = (self.tokenizer.count(&text) + self.tokenizer.count(" …\n"), 0);
        for defined in top.iter().chain(&members) {
            let name = format!(" {}", label(&defined.name));
            let tokens = self.tokenizer.count(&name);
            if cost + tokens > most.min(*left) {
                text += " …";
                break;
            }
            (cost, count, text) = (cost + tokens, count + 1, text + &name);
        }
        if count == 0 {
            return String::new();
        }
        *left -= cost;
        text + "\n"
    }

    fn render(&self) -> String {
        let excerpt = |&span: &Span| self.file.caption(span) + &fenced(self.file.lines(span));
        match self.spans[..] {
            [] => self.file.marker(),
            _ => self.spans.iter().map(excerpt).collect(),
        }
    }
}

/// The lines of `whole` that none of `spans` has.
fn gaps(whole: Span, spans: &[Span]) -> impl Iterator<Item = Span> {
    let starts = [whole.start].into_iter().chain(spans.iter().map(|span| span.end + 1));
    let ends = spans.iter().map(|span| span.start - 1).chain([whole.end]);
    starts.zip(ends).filter(|(start, end)| start <= end).map(|(start, end)| Span { start, end })
}

pub(crate) struct Files {
    /// Best first.
    files: Vec<File>,
    /// The tokens that excerpts and guessed files may take, however much room there is.
    most_guessed: usize,
}

impl Files {
    pub fn new(files: Vec<File>, budget: usize) -> Self {
        let scaled = budget.min(SMALL_BUDGET) + budget.saturating_sub(SMALL_BUDGET) / 2;
        Self { files, most_guessed: scaled.min(MOST_GUESSED_TOKENS) }
    }
}

impl Section for Files {
    fn fit(&self, room: usize, tokenizer: Tokenizer) -> Fitted {
        let (mut views, mut left) = (Vec::new(), room);
        for file in &self.files {
            let Some(marker) = tokenizer.count_within(&file.marker(), left) else { break };
            views.push(View { file, tokenizer, spans: Vec::new(), marker });
            left -= marker;
        }
        let mut kept_back = left.saturating_sub(self.most_guessed);
        let for_outlines = share_of(left - kept_back, OUTLINE_SHARE);
        left -= kept_back + for_outlines;
        add_excerpts(&mut views, &mut left);
        for view in views.iter_mut().take(2).filter(|view| view.is_likely_guess()) {
            view.add(view.file.all(), LARGEST_WHOLE_TOKENS, &mut left);
        }
        kept_back += left;
        for view in views.iter_mut().filter(|view| !view.file.is_guess) {
            let most = if view.spans.is_empty() { kept_back } else { LARGEST_WHOLE_TOKENS };
            view.add(view.file.all(), most, &mut kept_back);
        }

        let (mut fitted, mut left) = (Fitted::default(), for_outlines);
        for view in &views {
            fitted.text += &view.render();
            fitted.text += &view.outline(left / 2, &mut left);
        }
        for (index, file) in self.files.iter().enumerate() {
            record(&mut fitted.coverage, file, views.get(index));
        }
        fitted.is_whole = fitted.coverage.omitted.is_empty();
        fitted
    }
}

/// The excerpts of all files by their rank. One that does not fit leaves its room to the next.
fn add_excerpts(views: &mut [View], left: &mut usize) {
    let mut offers = Vec::new();
    for (index, view) in views.iter().enumerate() {
        let own = view.file.excerpts.iter().enumerate();
        offers.extend(own.map(|(place, it)| (it.rank, place, index, it.lines)));
    }
    offers.sort_unstable();
    for &(.., index, lines) in &offers {
        let view = &mut views[index];
        if view.spans.is_empty() && view.file.offsets.last() < Some(&(4 * SHORT_FILE_TOKENS)) {
            view.add(view.file.all(), SHORT_FILE_TOKENS.min(*left / 4), left);
        }
        view.add(lines, *left, left);
    }
    if let Some(&(.., index, lines)) = offers.first().filter(|best| views[best.2].spans.is_empty())
    {
        views[index].add_middle(lines, left);
    }
    // A few lines between two excerpts cost less than the second caption.
    for view in views {
        for gap in gaps(view.file.all(), &view.spans.clone()) {
            view.add(gap, 0, left);
        }
    }
}

fn record(coverage: &mut Coverage, file: &File, view: Option<&View>) {
    if view.is_some_and(View::is_whole) && !file.is_altered {
        return coverage.shown.push(file.path.clone());
    }
    coverage.omitted.push(file.path.clone());
    let spans = view.map(|view| view.spans.clone()).filter(|spans| !spans.is_empty());
    coverage.excerpts.extend(spans.map(|spans| Excerpts { path: file.path.clone(), spans }));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wanted(path: &str, excerpts: &[(u32, u32)]) -> ContextFile {
        let excerpt = |&(start, end): &(u32, u32)| Excerpt { lines: Span { start, end }, rank: 0 };
        let excerpts = excerpts.iter().map(excerpt).collect();
        ContextFile { path: path.into(), excerpts, ..ContextFile::default() }
    }

    fn numbered(wanted: &ContextFile, lines: u32) -> File {
        let text: String = (1..=lines).map(|n| format!("line {n}\n")).collect();
        File::new(wanted, text.as_bytes())
    }

    fn file(path: &str, lines: u32, excerpts: &[(u32, u32)]) -> File {
        numbered(&wanted(path, excerpts), lines)
    }

    fn fit(files: impl IntoIterator<Item = File>, room: usize) -> Fitted {
        Files::new(files.into_iter().collect(), room).fit(room, Tokenizer::O200k)
    }

    #[test]
    fn room_goes_by_rank_across_files_and_the_rest_is_named() {
        let [mut a, b] = [wanted("a", &[(1, 150)]), wanted("b", &[(301, 450)])];
        a.excerpts[0].rank = 1;
        a.outline = vec![Defined { name: "total".into(), lines: Span { start: 5, end: 9 } }];
        let fitted = fit([numbered(&a, 1000), numbered(&b, 1000)], 1000);
        assert_eq!(fitted.coverage.excerpts.iter().map(|it| &it.path).collect::<Vec<_>>(), ["b"]);
        assert!(fitted.text.contains("Not shown in a: total\n"), "{}", fitted.text);
    }

    #[test]
    fn guesses_grow_with_the_budget_up_to_a_cap() {
        let pieces: Vec<_> = (0..500).map(|n| (40 * n + 1, 40 * n + 40)).collect();
        let guess = ContextFile { excerpts_only: true, ..wanted("a", &pieces) };
        let tokens = |room| Tokenizer::O200k.count(&fit([numbered(&guess, 20_000)], room).text);
        let [small, middle, large] = [4_000, 30_000, 200_000].map(tokens);
        assert!((3_500..=4_000).contains(&small) && (16_000..=18_000).contains(&middle));
        assert!((middle + 2_000..=MOST_GUESSED_TOKENS).contains(&large), "{large}");
    }

    #[test]
    fn a_file_is_whole_excerpted_or_withheld() {
        let files = [
            file("a", 1000, &[(500, 501), (9, 9), (502, 502)]),
            file("b", 1000, &[]),
            file("c", 1, &[]),
        ];
        let fitted = fit(files, 200);
        let expected = "a (excerpt: lines 9-9 of 1000)\n```\nline 9\n```\n\
            a (excerpt: lines 500-502 of 1000)\n```\nline 500\nline 501\nline 502\n```\n\
            File withheld (no room; 1000 lines): b\nc\n```\nline 1\n```\n";
        assert_eq!(fitted.text, expected);
        assert_eq!(
            (fitted.coverage.shown, fitted.coverage.omitted),
            (vec!["c".into()], vec!["a".into(), "b".into()])
        );
    }

    #[test]
    fn an_excerpt_that_is_too_long_keeps_its_middle() {
        let fitted = fit([file("a", 1000, &[(1, 2000)])], 100);
        let span = fitted.coverage.excerpts[0].spans[0];
        assert!((480..500).contains(&span.start) && (501..520).contains(&span.end), "{span:?}");
    }

    #[test]
    fn a_file_shown_with_masked_characters_does_not_count_as_whole() {
        let files = [&b"se\xf1al\n"[..], "a\u{200b}\n".as_bytes(), b"\xef\xbb\xbfplain\r\n"];
        let files = files
            .iter()
            .zip(["latin", "hidden", "crlf"])
            .map(|(text, path)| File::new(&wanted(path, &[]), text));
        let coverage = fit(files, 200).coverage;
        assert_eq!(coverage.shown, ["crlf"]);
        assert_eq!(coverage.excerpts.len(), 2);
    }
}
