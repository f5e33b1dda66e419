//! The loop's Markdown as a terminal shows it.

use adl_dossier::{Dossier, Guardrails, Item, Plan, Stop, Thread, Verdict};
use adl_text::escape::terminal as safe;
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::prose::paragraphs;
use crate::{findings, review, story};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
const CODE: Style = AnsiColor::Cyan.on_default();

/// How the stage ended, and what to type next.
pub(crate) fn ending(dossier: &Dossier) -> Result<String> {
    let is_review = !dossier.has::<Stop>()
        && dossier.get::<Verdict>()?.is_some_and(|verdict| verdict.review.is_some());
    if is_review {
        let next = plain(&story::next_step(dossier)?);
        return Ok(paragraphs([review::terminal(dossier)?.trim_end().into(), next]) + "\n");
    }
    match dossier.get::<Guardrails>()?.filter(|_| !dossier.has::<Plan>()) {
        Some(guardrails) => findings::terminal(&guardrails.findings, &guardrails.skipped),
        None if !dossier.has::<Plan>() && !dossier.has::<Stop>() => {
            Ok(plain(&story::next_step(dossier)?) + "\n")
        }
        None => Ok(plain(&story::summary(dossier)?) + "\n"),
    }
}

pub(crate) fn thread(dossier: &Dossier) -> Result<String> {
    let item: Item = dossier.require("forge-call read")?;
    let thread: Thread = dossier.get_or_default()?;
    let mut parts = vec![heading(&item), safe(item.body.trim())];
    for comment in &thread.comments {
        let (text, markers) = adl_loop::markers::split(&comment.body);
        let is_ours = thread.is_ours(&comment.author.login) && !markers.is_empty();
        let place = comment.anchor.as_ref().map(|anchor| {
            let line = anchor.line.map(|line| format!(":{line}")).unwrap_or_default();
            format!(" on {}{line}{}", anchor.path, if anchor.resolved { " (resolved)" } else { "" })
        });
        let byline = safe(&format!(
            "── {}, {:.0}{}",
            comment.author.login,
            comment.created_at,
            place.unwrap_or_default()
        ));
        parts.push(format!(
            "{DIM}{byline}{DIM:#}\n{}",
            if is_ours { plain(text) } else { safe(comment.body.trim()) }
        ));
    }
    Ok(paragraphs(parts) + "\n")
}

pub(crate) fn heading(item: &Item) -> String {
    let branch =
        item.pull.as_ref().map(|pull| format!("{} into {}", pull.branch, pull.base_branch));
    let status = format!("{:?}", item.status).to_lowercase();
    let facts: Vec<_> =
        [status].into_iter().chain(branch).chain(item.labels.iter().cloned()).collect();
    format!(
        "{BOLD}#{} {}{BOLD:#}\n{DIM}{}{DIM:#}",
        item.number,
        safe(&item.title),
        safe(&facts.join(" · "))
    )
}

/// Markdown as styled text. Code spans keep their backticks, so commands show without colour too.
pub(crate) fn plain(markdown: &str) -> String {
    let (mut text, mut in_code) = (String::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. } | Tag::Strong) => text += &BOLD.to_string(),
            Event::End(TagEnd::Strong) => text += &format!("{BOLD:#}"),
            Event::End(TagEnd::Heading(_)) => text += &format!("{BOLD:#}\n\n"),
            Event::Start(Tag::Item) => text += "  - ",
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => (text, in_code) = (text + "\n", false),
            Event::End(TagEnd::Paragraph) => text += "\n\n",
            Event::End(TagEnd::TableCell) => text += "  ",
            Event::End(
                TagEnd::Item
                | TagEnd::List(_)
                | TagEnd::TableHead
                | TagEnd::TableRow
                | TagEnd::Table,
            )
            | Event::SoftBreak
            | Event::HardBreak => text.push('\n'),
            Event::Text(code) if in_code => text += &textwrap::indent(&safe(&code), "    "),
            Event::Text(words) => {
                text += &words
                    .replace('\u{2060}', "")
                    .chars()
                    .filter(|c| !c.is_control())
                    .collect::<String>()
            }
            Event::Code(code) => text += &format!("{CODE}`{}`{CODE:#}", safe(&code)),
            Event::Html(html) => {
                let summary = html
                    .split_once("<summary>")
                    .and_then(|(_, rest)| rest.split_once("</summary>"));
                text.extend(summary.map(|(words, _)| format!("{DIM}{}{DIM:#}\n\n", safe(words))));
            }
            _ => {}
        }
    }
    // Prose arrives in pieces, so workflow commands can be told only once it is whole.
    let lines = text.trim_end().lines().map(|line| {
        if line.trim_start().starts_with("::") { format!("|{line}") } else { line.into() }
    });
    lines.collect::<Vec<_>>().join("\n").replace("##[", "# #[")
}
