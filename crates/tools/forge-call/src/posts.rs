//! Posts each text once: a key in the loop's own comments shows what is already there.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};

use adl_dossier::{Comment, Inline, Item, Post, ReviewEvent, Thread, Topic};
use adl_loop::markers::key_of;
use adl_secrets::redact;
use adl_text::escape;
use anyhow::{Result, bail};

use crate::forge::{Forge, LineComment, MOST_CHARS, NewReview, Reviewed};

/// The threads as they stand now, since the dossier's may be minutes old. Each is read once.
#[derive(Default)]
pub struct Threads {
    read: HashMap<u64, Thread>,
    /// Keys posted since their thread was read.
    posted: HashSet<(u64, String)>,
}

pub struct Review<'a> {
    pub head: &'a str,
    pub event: ReviewEvent,
    pub post: &'a Post,
    pub inline: &'a [Inline],
    pub diff: &'a [u8],
}

impl Threads {
    pub fn comment(&mut self, forge: &mut dyn Forge, number: u64, post: &Post) -> Result<()> {
        let thread = self.before_posting(forge, number, post)?;
        let Some(old) = own(thread, post).filter(|old| old.is_plain()) else {
            return forge.comment(number, &compose(post, None));
        };
        match compose(post, Some(&old.body)) {
            body if body.trim_end() == old.body.trim_end() => Ok(()),
            body if thread.logins.first() == Some(&old.author.login) => {
                forge.rewrite(number, &old.id, &body)
            }
            // An edit from a laptop would make the workflows distrust their own comment.
            _ => forge.comment(number, &compose(post, None)),
        }
    }

    pub fn reply(
        &mut self,
        forge: &mut dyn Forge,
        number: u64,
        to: &str,
        post: &Post,
    ) -> Result<()> {
        let thread = self.before_posting(forge, number, post)?;
        match (own(thread, post), first_in_review_thread(thread, to)) {
            (Some(_), _) => Ok(()),
            (None, Some(first)) => forge.reply(number, &first.id, &compose(post, None)),
            // It is not on a line, or has been deleted.
            (None, None) => forge.comment(number, &compose(post, None)),
        }
    }

    pub fn resolve(&mut self, forge: &mut dyn Forge, number: u64, comment: &str) -> Result<()> {
        let first = first_in_review_thread(self.thread(forge, number)?, comment);
        match first.and_then(|first| first.anchor.as_ref()).filter(|anchor| !anchor.resolved) {
            Some(anchor) => forge.resolve(number, &anchor.thread),
            None => Ok(()),
        }
    }

    pub fn review(&mut self, forge: &mut dyn Forge, number: u64, review: &Review) -> Result<()> {
        let thread = self.before_posting(forge, number, review.post)?;
        if own(thread, review.post).is_some() {
            return Ok(());
        }
        let files = adl_diff::parse(review.diff)?;
        let unposted = review.inline.iter().filter(|inline| own(thread, &inline.post).is_none());
        let (mut on_lines, strays): (Vec<_>, Vec<_>) =
            unposted.partition(|inline| is_in_one_hunk(inline, &files));
        let (mut post, mut event) = (review.post.clone(), review.event);
        post.body.extend(strays.into_iter().map(as_paragraph));
        loop {
            let lines = on_lines.iter().map(|inline| LineComment {
                path: &inline.path,
                line: inline.line,
                start_line: inline.start_line.filter(|&start| start < inline.line),
                body: compose(&inline.post, None),
            });
            let (head, body) = (review.head, compose(&post, None));
            match forge.review(number, &NewReview { head, event, body, lines: lines.collect() })? {
                Reviewed::Posted => return Ok(()),
                Reviewed::EventRefused(advice) if event != ReviewEvent::Comment => {
                    event = ReviewEvent::Comment;
                    post.body += &format!("\n\n{advice}");
                }
                Reviewed::LinesRefused if !on_lines.is_empty() => {
                    post.body.extend(on_lines.drain(..).map(as_paragraph));
                }
                _ => bail!("the forge refuses even a plain review of {head}"),
            }
        }
    }

    pub fn follow_up(
        &mut self,
        forge: &mut dyn Forge,
        item: &Item,
        heading: &str,
        body: &str,
        entries: &[Post],
    ) -> Result<()> {
        let key = format!("follow-up-{}", item.number);
        let number = match forge.find_issue(&key, item)? {
            Some(number) => number,
            None => {
                let post = Post { body: body.into(), ..Post::new(key, Topic::Report, Vec::new()) };
                forge.open_issue(&title(heading), &compose(&post, None))?
            }
        };
        for entry in entries {
            if own(self.before_posting(forge, number, entry)?, entry).is_none() {
                forge.comment(number, &compose(entry, None))?;
            }
        }
        Ok(())
    }

    fn before_posting(
        &mut self,
        forge: &mut dyn Forge,
        number: u64,
        post: &Post,
    ) -> Result<&Thread> {
        if !self.posted.insert((number, post.key.clone())) {
            self.read.remove(&number);
        }
        self.thread(forge, number)
    }

    fn thread(&mut self, forge: &mut dyn Forge, number: u64) -> Result<&Thread> {
        Ok(match self.read.entry(number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(forge.thread(number)?),
        })
    }
}

/// A title on one line and within GitHub's limit.
pub fn title(text: &str) -> String {
    let line = redact(text).split_whitespace().collect::<Vec<_>>().join(" ");
    escape::clip(&line, 250).into_owned()
}

fn compose(post: &Post, previous: Option<&str>) -> String {
    let mut post = post.clone();
    let fields = post.markers.iter_mut().flat_map(|marker| marker.fields.values_mut());
    for text in fields.chain([&mut post.body]) {
        *text = redact(text).into_owned();
    }
    adl_loop::markers::compose(&post, previous, MOST_CHARS)
}

/// The loop's comment with this post's key. Rewriting one that someone else has edited would
/// make their markers the loop's, so it does not count.
fn own<'a>(thread: &'a Thread, post: &Post) -> Option<&'a Comment> {
    thread.comments.iter().rfind(|comment| {
        thread.is_ours(&comment.author.login)
            && comment.editor.is_none()
            && key_of(&comment.body).is_some_and(|key| key == post.key)
    })
}

fn first_in_review_thread<'a>(thread: &'a Thread, id: &str) -> Option<&'a Comment> {
    let anchor = thread.comments.iter().find(|comment| comment.id == id)?.anchor.as_ref()?;
    let is_beside = |comment: &&Comment| {
        comment.anchor.as_ref().is_some_and(|other| other.thread == anchor.thread)
    };
    thread.comments.iter().find(is_beside)
}

/// GitHub refuses a whole review for one comment that is not.
fn is_in_one_hunk(inline: &Inline, files: &[adl_diff::FileDiff]) -> bool {
    let start = inline.start_line.unwrap_or(inline.line).min(inline.line);
    let hunks = files.iter().filter(|file| file.path() == inline.path);
    hunks.flat_map(|file| &file.hunks).any(|hunk| {
        hunk.new_start <= start && inline.line < hunk.new_start.saturating_add(hunk.new_len)
    })
}

fn as_paragraph(inline: &Inline) -> String {
    let place = escape::code_span(&format!("{}:{}", inline.path, inline.line));
    format!("\n\n{place}\n\n{}", inline.post.body.trim_end())
}
