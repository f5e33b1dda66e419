//! A section made of captioned, fenced texts that are cut on whole lines: an issue, findings, logs.

use adl_dossier::{Coverage, NumberedHunk};
use adl_tokens::Tokenizer;

use crate::allot::{Fitted, Section};
use crate::untrusted::fenced;

/// Two fences and the marker of a cut.
const FRAME_TOKENS: usize = 24;
/// Prose comes in lines of any length, so longer ones may be cut between words.
const LONG_LINE_BYTES: usize = 400;

#[derive(Default)]
pub(crate) struct Block {
    /// Shown outside the fence, so it holds no free text from outside.
    pub caption: String,
    pub body: String,
    pub cut: Cut,
    /// The hunk that this block shows, in an audit.
    pub hunk: Option<NumberedHunk>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Cut {
    /// Keeps the first lines.
    #[default]
    Lines,
    /// Keeps the first words.
    Prose,
    /// Keeps the first lines, which say what failed, and more of the last, which say why.
    Log,
}

impl Block {
    pub fn new(caption: impl Into<String>, body: String, cut: Cut) -> Self {
        Self { caption: caption.into(), body, cut, hunk: None }
    }

    fn whole(&self) -> String {
        let caption =
            if self.caption.is_empty() { String::new() } else { format!("{}\n", self.caption) };
        if self.body.is_empty() { caption } else { caption + &fenced(&self.body) }
    }

    /// The block in about `room` tokens, of which its caption always takes its part.
    fn shortened(&self, room: usize, tokenizer: Tokenizer) -> String {
        let room = room.saturating_sub(tokenizer.count(&self.caption) + FRAME_TOKENS);
        let lines = self.body.split_inclusive('\n');
        let (head, spent) = match self.cut {
            Cut::Lines => fitting(lines, room, tokenizer),
            Cut::Prose => fitting(lines.flat_map(words), room, tokenizer),
            Cut::Log => fitting(lines.flat_map(words), room / 3, tokenizer),
        };
        let (head, rest) = self.body.split_at(head);
        let tail_room = if self.cut == Cut::Log { room - spent } else { 0 };
        let (tail, _) = fitting(rest.split_inclusive('\n').rev(), tail_room, tokenizer);
        let (dropped, tail) = rest.split_at(rest.len() - tail);
        let marker = format!("[cut: {} lines not shown]\n", dropped.lines().count());
        let block = |body: String| Self::new(self.caption.as_str(), body, self.cut).whole();
        match (dropped, tail) {
            ("", _) => self.whole(),
            (_, "") => block(head.to_owned()) + &marker,
            _ => block(format!("{}\n{marker}{tail}", head.trim_end())),
        }
    }
}

/// The bytes and the tokens of the leading pieces that fit in `room`.
fn fitting<'a>(
    pieces: impl Iterator<Item = &'a str>,
    room: usize,
    tokenizer: Tokenizer,
) -> (usize, usize) {
    let (mut bytes, mut tokens) = (0, 0);
    for piece in pieces {
        let Some(cost) = tokenizer.count_within(piece, room - tokens) else { break };
        (bytes, tokens) = (bytes + piece.len(), tokens + cost);
    }
    (bytes, tokens)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_long = line.len() > LONG_LINE_BYTES;
    line.split_inclusive(move |c| is_long && matches!(c, ' ' | '。' | '，'))
}

pub(crate) struct Blocks {
    /// Left out with the blocks, when there are none.
    heading: &'static str,
    blocks: Vec<Block>,
    is_ranked: bool,
}

impl Blocks {
    /// Blocks that all matter: long ones are cut so that each gets its turn.
    pub fn even(heading: &'static str, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { heading, blocks: blocks.into_iter().collect(), is_ranked: false }
    }

    /// Blocks with the best first: the last is the first to go.
    pub fn ranked(blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { is_ranked: true, ..Self::even("", blocks) }
    }
}

impl Section for Blocks {
    fn fit(&self, room: usize, tokenizer: Tokenizer) -> Fitted {
        let mut left = room.saturating_sub(tokenizer.count(self.heading));
        let cost =
            |block: &Block| tokenizer.count_within(&block.whole(), left).unwrap_or(usize::MAX);
        let costs: Vec<usize> = self.blocks.iter().map(cost).collect();
        let is_whole = costs.iter().fold(0, |sum: usize, &cost| sum.saturating_add(cost)) <= left;
        if !is_whole && self.blocks.len() > 1 {
            left = left.saturating_sub(FRAME_TOKENS);
        }
        let each = if self.is_ranked { left } else { even_share(&costs, left) };

        let (mut text, mut coverage) = (String::new(), Coverage::default());
        let mut listed = 0;
        for (block, cost) in self.blocks.iter().zip(costs) {
            let allowed = each.min(left);
            let shown =
                if cost <= allowed { block.whole() } else { block.shortened(allowed, tokenizer) };
            let is_only_a_caption = self.is_ranked && cost > allowed && allowed < 3 * FRAME_TOKENS;
            let Some(tokens) = tokenizer.count_within(&shown, left).filter(|_| !is_only_a_caption)
            else {
                break;
            };
            left -= tokens;
            text += &shown;
            listed += 1;
            coverage.hunks.extend(block.hunk.clone());
            coverage
                .omitted
                .extend(block.hunk.iter().filter(|_| cost > allowed).map(|h| h.path.clone()));
        }
        let unlisted = &self.blocks[listed..];
        coverage
            .omitted
            .extend(unlisted.iter().flat_map(|block| &block.hunk).map(|h| h.path.clone()));
        if listed > 0 && !unlisted.is_empty() && !self.is_ranked {
            text += &format!("[cut: {} more not shown]\n", unlisted.len());
        }
        if listed > 0 && !self.heading.is_empty() {
            text.insert_str(0, &format!("{}\n", self.heading));
        }
        Fitted { text, coverage, is_whole }
    }
}

/// The most that any one block may take if all are to fit in `room`.
pub(crate) fn even_share(costs: &[usize], mut room: usize) -> usize {
    let mut ascending = costs.to_vec();
    ascending.sort_unstable();
    for (done, cost) in ascending.into_iter().enumerate() {
        let share = room / (costs.len() - done);
        if cost > share {
            return share;
        }
        room -= cost;
    }
    usize::MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(caption: &str, lines: usize, cut: Cut) -> Block {
        Block::new(caption, (1..=lines).map(|n| format!("{caption} line {n}\n")).collect(), cut)
    }

    #[test]
    fn a_long_block_does_not_push_a_short_one_out() {
        let blocks = [numbered("log", 500, Cut::Log), numbered("note", 2, Cut::Lines)];
        let text = Blocks::even("Checks:", blocks).fit(150, Tokenizer::O200k).text;
        assert!(
            text.contains("log line 1\n") && text.contains("lines not shown]\nlog line 4"),
            "{text}"
        );
        assert!(text.contains("log line 500\n```\nnote\n```\nnote line 1\nnote line 2\n```"));
        assert!(Tokenizer::O200k.count(&text) <= 150);
    }

    #[test]
    fn the_last_ranked_block_goes_first() {
        let blocks = [numbered("best", 20, Cut::Lines), numbered("rest", 20, Cut::Lines)];
        let text = Blocks::ranked(blocks).fit(150, Tokenizer::O200k).text;
        assert!(text.contains("best line 20\n") && !text.contains("rest"), "{text}");
    }

    #[test]
    fn one_long_paragraph_is_cut_between_words() {
        let block = Block::new("", "word ".repeat(500), Cut::Prose);
        let text = Blocks::even("", [block]).fit(50, Tokenizer::O200k).text;
        assert!(
            text.starts_with("```\nword word ")
                && text.ends_with("word \n```\n[cut: 1 lines not shown]\n")
        );
    }
}
