//! The files that a patch may edit: each whole, as excerpts, or marked withheld.

use adl_dossier::{Coverage, Excerpts, Span};
use adl_tokens::Tokenizer;

use crate::allot::{Fitted, Section};
use crate::untrusted::{code, fenced, label};

/// A larger file is shown as excerpts even when it would fit, since every token is paid for.
const LARGEST_WHOLE_TOKENS: usize = 16_000;
/// An excerpt's caption and fences, beside its path.
const EXCERPT_FRAME_TOKENS: usize = 24;

pub(crate) struct File {
    path: String,
    /// What the model may see, or why it sees nothing.
    text: Result<String, &'static str>,
    /// Where each line starts, and where the last one ends.
    offsets: Vec<usize>,
    /// The text is not the file's own bytes, so writing it back whole would damage the file.
    is_altered: bool,
    excerpts: Vec<Span>,
    excerpts_only: bool,
}

impl File {
    pub fn withheld(path: String, why: &'static str) -> Self {
        Self {
            path,
            text: Err(why),
            offsets: vec![0],
            is_altered: false,
            excerpts: Vec::new(),
            excerpts_only: false,
        }
    }

    pub fn new(path: String, content: &[u8], excerpts: &[Span]) -> Self {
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
        let within = |span: &Span| Span { start: span.start.max(1), end: span.end.min(last) };
        let excerpts = excerpts.iter().map(within).filter(|span| span.start <= span.end).collect();
        Self { path, text: Ok(text), offsets, is_altered, excerpts, excerpts_only: false }
    }

    pub fn only_excerpts(self, excerpts_only: bool) -> Self {
        Self { excerpts_only, ..self }
    }

    fn line_count(&self) -> u32 {
        self.offsets.len() as u32 - 1
    }

    fn lines(&self, span: Span) -> &str {
        let text = self.text.as_deref().unwrap_or_default();
        &text[self.offsets[span.start as usize - 1]..self.offsets[span.end as usize]]
    }

    fn render(&self, view: &View) -> String {
        let path = label(&self.path);
        match (view, &self.text) {
            (View::Whole, Ok(text)) if self.is_altered => {
                format!(
                    "{path} (some characters are masked: edit with blocks only)\n{}",
                    fenced(text)
                )
            }
            (View::Whole, Ok(text)) => format!("{path}\n{}", fenced(text)),
            (View::Excerpts(spans), Ok(_)) => {
                let excerpt = |span: &Span| {
                    let (total, text) = (self.line_count(), fenced(self.lines(*span)));
                    format!(
                        "{path} (excerpt: lines {}-{} of {total})\n{text}",
                        span.start, span.end
                    )
                };
                spans.iter().map(excerpt).collect()
            }
            (_, Ok(_)) => format!("File withheld (no room; {} lines): {path}\n", self.line_count()),
            (_, Err(why)) => format!("File withheld ({why}): {path}\n"),
        }
    }

    /// The best view that fits in `room`, with at most `most` excerpts.
    fn view(&self, room: usize, most: usize, tokenizer: Tokenizer) -> Option<(View, usize)> {
        let text = self.text.as_ref().ok()?;
        let cost = |view: &View, room| tokenizer.count_within(&self.render(view), room);
        let whole_room =
            if self.excerpts.is_empty() { room } else { room.min(LARGEST_WHOLE_TOKENS) };
        if !self.excerpts_only
            && tokenizer.count_within(text, whole_room).is_some()
            && let Some(tokens) = cost(&View::Whole, room)
        {
            return Some((View::Whole, tokens));
        }
        let mut best: Option<(View, usize)> = None;
        let mut spans = Vec::new();
        for (rank, &excerpt) in self.excerpts.iter().take(most).enumerate() {
            let excerpt = if rank == 0 { self.narrowed(excerpt, room, tokenizer) } else { excerpt };
            let joined = Span::joined(spans.iter().copied().chain([excerpt]));
            if let Some(tokens) = cost(&View::Excerpts(joined.clone()), room) {
                best = Some((View::Excerpts(joined.clone()), tokens));
                spans = joined;
            }
        }
        best
    }

    /// As much of the middle of `span` as fits in `room`.
    fn narrowed(&self, span: Span, room: usize, tokenizer: Tokenizer) -> Span {
        let middle = span.start.midpoint(span.end);
        let mut left = room.saturating_sub(tokenizer.count(&self.path) + EXCERPT_FRAME_TOKENS);
        let mut kept = Span { start: middle, end: middle };
        let outwards = (0..=span.end - middle)
            .flat_map(|step| [middle.saturating_sub(step), middle + step + 1]);
        for line in outwards.filter(|line| (span.start..=span.end).contains(line)) {
            let text = self.lines(Span { start: line, end: line });
            let Some(tokens) = tokenizer.count_within(text, left) else { break };
            left -= tokens;
            kept = Span { start: kept.start.min(line), end: kept.end.max(line) };
        }
        kept
    }
}

#[derive(Clone, PartialEq)]
enum View {
    Withheld,
    Excerpts(Vec<Span>),
    Whole,
}

/// Best first.
pub(crate) struct Files(pub Vec<File>);

impl Section for Files {
    fn fit(&self, room: usize, tokenizer: Tokenizer) -> Fitted {
        let mut views = Vec::new();
        let mut left = room;
        for file in &self.0 {
            let marker = file.render(&View::Withheld);
            let Some(tokens) = tokenizer.count_within(&marker, left) else { break };
            views.push((View::Withheld, tokens));
            left -= tokens;
        }
        // Half of the room goes to a first look at each file, so that the best cannot take it all.
        let first_look = left / 2;
        for (mut spare, most_excerpts) in [(first_look, 1), (usize::MAX, usize::MAX)] {
            for (file, (view, tokens)) in self.0.iter().zip(&mut views) {
                let offer = if most_excerpts == 1 { spare / 2 } else { left };
                if *view != View::Whole
                    && let Some((better, cost)) =
                        file.view(*tokens + offer, most_excerpts, tokenizer)
                {
                    (spare, left) = (spare.saturating_add(*tokens) - cost, left + *tokens - cost);
                    (*view, *tokens) = (better, cost);
                }
            }
        }

        let mut fitted = Fitted::default();
        for (index, file) in self.0.iter().enumerate() {
            let view = views.get(index).map(|(view, _)| view);
            fitted.text.extend(view.map(|view| file.render(view)));
            record(&mut fitted.coverage, file, view);
        }
        fitted.is_whole = fitted.coverage.omitted.is_empty();
        fitted
    }
}

fn record(coverage: &mut Coverage, file: &File, view: Option<&View>) {
    let spans = match view {
        Some(View::Whole) if !file.is_altered => return coverage.shown.push(file.path.clone()),
        Some(View::Whole) => Some(vec![Span { start: 1, end: file.line_count() }]),
        Some(View::Excerpts(spans)) => Some(spans.clone()),
        Some(View::Withheld) | None => None,
    };
    coverage.omitted.push(file.path.clone());
    coverage.excerpts.extend(spans.map(|spans| Excerpts { path: file.path.clone(), spans }));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(path: &str, lines: u32, excerpts: &[(u32, u32)]) -> File {
        let text: String = (1..=lines).map(|n| format!("line {n}\n")).collect();
        let spans: Vec<Span> = excerpts.iter().map(|&(start, end)| Span { start, end }).collect();
        File::new(path.into(), text.as_bytes(), &spans)
    }

    #[test]
    fn a_file_is_whole_excerpted_or_withheld() {
        let files = [
            file("a", 1000, &[(500, 501), (9, 9), (502, 502)]),
            file("b", 1000, &[]),
            file("c", 1, &[]),
        ];
        let fitted = Files(files.into()).fit(200, Tokenizer::O200k);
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
        let fitted = Files(vec![file("a", 1000, &[(1, 2000)])]).fit(100, Tokenizer::O200k);
        let span = fitted.coverage.excerpts[0].spans[0];
        assert!((480..500).contains(&span.start) && (501..520).contains(&span.end), "{span:?}");
    }

    #[test]
    fn a_file_shown_with_masked_characters_does_not_count_as_whole() {
        let files = [&b"se\xf1al\n"[..], "a\u{200b}\n".as_bytes(), b"\xef\xbb\xbfplain\r\n"];
        let files = files
            .iter()
            .zip(["latin", "hidden", "crlf"])
            .map(|(text, path)| File::new(path.into(), text, &[]));
        let coverage = Files(files.collect()).fit(200, Tokenizer::O200k).coverage;
        assert_eq!(coverage.shown, ["crlf"]);
        assert_eq!(coverage.excerpts.len(), 2);
    }
}
