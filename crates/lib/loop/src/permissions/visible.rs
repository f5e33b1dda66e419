//! A person's own words in a piece of Markdown: what a reader sees, less what is quoted, struck
//! out or a block of code.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// HTML elements whose content is quoted, struck out, folded away or not shown.
#[rustfmt::skip]
const SET_ASIDE: [&str; 11] =
    ["blockquote", "q", "pre", "code", "del", "s", "strike", "details", "script", "style", "template"];

/// Plain lines. Code spans keep their backticks, and a list's items start with `- `.
pub fn visible(markdown: &str) -> String {
    let markdown = adl_text::without_bom(markdown);
    let (mut text, mut depth, mut html) = (String::new(), 0, Html::default());
    for (event, range) in
        Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        // The underscores of `Field.__init__` are part of the name.
        let is_underscored = markdown[range].starts_with('_');
        match event {
            Event::Start(
                Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::Strikethrough | Tag::Image { .. },
            ) => depth += 1,
            Event::End(
                TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Strikethrough | TagEnd::Image,
            ) => depth -= 1,
            Event::Html(tags) | Event::InlineHtml(tags) => html.read(&tags),
            Event::SoftBreak
            | Event::HardBreak
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => text.push('\n'),
            _ if depth > 0 || html.hides() => {}
            Event::Start(Tag::Item) => text += "\n- ",
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if is_underscored => {
                text.push('_');
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_underscored => {
                text += "__"
            }
            Event::Text(words) => text += &words,
            Event::Code(code) => text += &format!("`{code}`"),
            _ => {}
        }
    }
    let lines = text.lines().map(str::trim).filter(|line| !matches!(*line, "" | "-"));
    lines.collect::<Vec<_>>().join("\n")
}

/// What the HTML so far has left open.
#[derive(Default)]
struct Html {
    in_comment: bool,
    open: usize,
}

impl Html {
    fn hides(&self) -> bool {
        self.in_comment || self.open > 0
    }

    fn read(&mut self, mut html: &str) {
        while let Some((_, rest)) = html.split_once(if self.in_comment { "-->" } else { "<" }) {
            html = rest;
            if self.in_comment || rest.starts_with("!--") {
                self.in_comment = !self.in_comment;
                continue;
            }
            let tag = rest.strip_prefix('/').unwrap_or(rest);
            let name = tag.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
            if SET_ASIDE.iter().any(|known| known.eq_ignore_ascii_case(name)) {
                self.open =
                    if rest.starts_with('/') { self.open.saturating_sub(1) } else { self.open + 1 };
            }
        }
    }
}
