//! What people asked for. Naming a thing is not always asking to be rid of it: "`test_total` fails" and "fix
//! `cart.js`" are reasons to keep both, so each sentence is read for what it wants.

use std::collections::HashSet;

use adl_syntax::Lines;

/// The stems of verbs that ask for something to go.
#[rustfmt::skip]
const REMOVING: &[&str] = &[
    "remov", "delet", "drop", "retir", "deprecat", "rewrit", "replac", "renam", "inlin", "split", "extract", "mov",
    "merg", "consolidat", "revert", "prun", "skip", "disabl", "ignor",
];
/// With these alone, so that a dropdown and `remove_item` ask for nothing.
const ENDINGS: &[&str] =
    &["", "e", "s", "es", "ed", "ped", "ten", "ing", "ping", "ting", "al", "ion", "ement"];
const UNWANTED: &[&str] =
    &["obsolete", "unused", "dead", "deprecated", "redundant", "duplicate", "rid"];
/// What an unwanted thing no longer is, or what nobody does with it any longer.
#[rustfmt::skip]
const USES: &[&str] = &[
    "use", "used", "need", "needed", "necessary", "required", "called", "relevant", "support", "supported", "applies",
];
const FAILING: &[&str] = &["fail", "pass", "fix", "broke", "break", "flak", "crash"];
const NEGATIONS: &[&str] =
    &["not", "don", "dont", "never", "without", "shouldn", "mustn", "cannot", "avoid"];
const KEEPING: &[&str] = &["keep", "preserv", "retain", "restor", "unchanged", "untouched"];
const CHANGING: &[&str] = &["chang", "touch", "alter", "modif", "edit"];
/// A shorter title of a test case, if it is prose, turns up in sentences by chance.
const MIN_TITLE_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stance {
    Remove,
    Neutral,
    /// Says that the thing is failing, or should pass.
    Repair,
    Keep,
}

#[derive(Default)]
pub(crate) struct Intent {
    /// Sentences that a person wrote.
    asked: Vec<String>,
    /// Sentences of the loop's own review, and pasted code and logs. They may ask for a new
    /// signature and nothing else.
    reviewed: Vec<String>,
    /// Every word of both, so that most names are ruled out at once.
    vocabulary: HashSet<String>,
    /// The files, or lines of them, that a validated audit listed for removal.
    audited: Vec<(String, Option<Lines>)>,
}

impl Intent {
    pub fn add_request(&mut self, text: &str) {
        let (mut is_fenced, mut lead) = (false, "");
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let fences = line.matches("```").count() + usize::from(line.starts_with("~~~"));
            if fences % 2 == 1 {
                is_fenced = !is_fenced;
            } else if is_fenced {
                self.reviewed.extend(sentences(line));
            } else if let Some(name) = listed_name(line, lead) {
                // "Delete:" and "Files:" say different things of the names under them.
                self.asked.push(format!("{} {name}", sentences(lead).last().unwrap_or_default()));
            } else {
                self.asked.extend(sentences(line));
                lead = line;
            }
        }
        self.vocabulary.extend(words(text).map(str::to_owned));
    }

    pub fn add_review_finding(&mut self, text: &str) {
        self.reviewed.extend(sentences(text));
        self.vocabulary.extend(words(text).map(str::to_owned));
    }

    pub fn add_audited(&mut self, path: String, lines: Option<Lines>) {
        self.audited.push((path, lines));
    }

    /// Whether an audit listed this line of the file as it was before the patch.
    pub fn is_audited(&self, path: &str, line: usize) -> bool {
        self.audited
            .iter()
            .any(|(listed, lines)| listed == path && lines.is_none_or(|lines| lines.contains(line)))
    }

    pub fn allows_new_signature(&self, function: &str) -> bool {
        self.agrees(self.asked.iter().chain(&self.reviewed), function, |_| true)
    }

    pub fn allows_removing(&self, name: &str) -> bool {
        self.agrees(&self.asked, name, |stance| stance == Stance::Remove)
    }

    /// By its path, its file name or a folder above it.
    pub fn allows_removing_file(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
        self.audited.iter().any(|(listed, lines)| listed == path && lines.is_none())
            || spellings(path).chain(folders).any(|name| self.allows_removing(name))
    }

    pub fn allows_losing_case(&self, title: &str) -> bool {
        let is_distinct =
            title.len() >= MIN_TITLE_BYTES || title.to_ascii_lowercase().starts_with("test");
        let quoted = ['"', '\'', '`'].map(|quote| format!("{quote}{title}{quote}"));
        let mut names =
            is_distinct.then_some(title).into_iter().chain(quoted.iter().map(String::as_str));
        names.any(|name| {
            let says = |wanted| self.agrees(&self.asked, name, |stance| stance == wanted);
            says(Stance::Remove) || says(Stance::Neutral) && !says(Stance::Repair)
        })
    }

    pub fn names_file(&self, path: &str) -> bool {
        spellings(path).any(|name| self.agrees(&self.asked, name, |_| true))
    }

    /// Whether a sentence that names `name` takes a wanted stance on it, and none asks to keep it.
    fn agrees<'a>(
        &self,
        sentences: impl IntoIterator<Item = &'a String>,
        name: &str,
        wanted: impl Fn(Stance) -> bool,
    ) -> bool {
        if !words(name).all(|word| self.vocabulary.contains(word)) {
            return false;
        }
        let stances: Vec<Stance> =
            sentences.into_iter().filter_map(|sentence| stance(sentence, name)).collect();
        !stances.contains(&Stance::Keep) && stances.into_iter().any(wanted)
    }
}

fn spellings(path: &str) -> impl Iterator<Item = &str> {
    [path, adl_paths::name_of(path)].into_iter()
}

/// The one word of a list's item, of an indented line, or of a line under a heading.
fn listed_name<'a>(line: &'a str, lead: &str) -> Option<&'a str> {
    let Some((mark, name)) = line.trim_end().rsplit_once([' ', '\t']) else {
        return lead.starts_with('#').then_some(line);
    };
    let is_mark = |c: char| c.is_ascii_digit() || " \t-*+.)[]".contains(c);
    mark.replace("[x]", "").chars().all(is_mark).then_some(name)
}

fn sentences(text: &str) -> impl Iterator<Item = String> {
    let clauses = text
        .lines()
        .flat_map(|line| line.split(". "))
        .flat_map(|part| part.split("; "))
        .flat_map(|part| part.split(" but "));
    clauses.map(str::trim).filter(|clause| !clause.is_empty()).map(str::to_owned)
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_character(c)).filter(|word| !word.is_empty())
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn stance(sentence: &str, name: &str) -> Option<Stance> {
    let is_path = name.contains(['/', '.']);
    let stands_alone = |&at: &usize| {
        let (before, after) = (&sentence[..at], &sentence[at + name.len()..]);
        let is_part_of_path = is_path && before.ends_with(['/', '-']) && !before.ends_with("./")
            || after.starts_with('/');
        let has_extension =
            after.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_word_character));
        !(before.ends_with(is_word_character)
            || after.starts_with(is_word_character)
            || is_part_of_path
            || has_extension)
    };
    let at = sentence
        .match_indices(name)
        .map(|(at, _)| at)
        .find(stands_alone)
        .filter(|_| !name.is_empty())?;
    let (before, after) =
        (sentence[..at].to_lowercase(), sentence[at + name.len()..].to_lowercase());
    let (before, after): (Vec<&str>, Vec<&str>) =
        (words(&before).collect(), words(&after).collect());
    let begins = |word: &str, stems: &[&str]| stems.iter().any(|stem| word.starts_with(stem));
    let says = |stems: &[&str]| before.iter().chain(&after).any(|word| begins(word, stems));
    let forbids = |words: &[&str]| {
        let acts = |word: &&str| begins(word, REMOVING) || begins(word, CHANGING);
        words
            .iter()
            .enumerate()
            .any(|(at, word)| NEGATIONS.contains(word) && words[at + 1..].iter().take(2).any(acts))
    };
    // "Remove the retry from `fetch`" takes something out of a thing that stays.
    let is_container = before
        .iter()
        .rev()
        .find(|word| **word != "the")
        .is_some_and(|word| matches!(*word, "from" | "in" | "into" | "to" | "with" | "inside"));
    let near = |words: &[&str], stems: &[&str]| words.iter().any(|word| begins(word, stems));
    let (just_before, just_after) =
        (&before[before.len().saturating_sub(4)..], &after[..after.len().min(4)]);
    Some(
        if forbids(&before)
            || forbids(just_after)
            || near(just_before, KEEPING)
            || near(just_after, &KEEPING[4..])
        {
            Stance::Keep
        } else if asks_removal(&before, &after, says(FAILING)) && !is_container
            || before.is_empty() && after.is_empty()
        {
            Stance::Remove
        } else if says(FAILING) {
            Stance::Repair
        } else {
            Stance::Neutral
        },
    )
}

/// After the name, a verb mostly reports what the thing does: "`parse` drops the last line".
/// In a report of a failure, so does any form but the plain one: "Removing an item crashes `cart.js`".
fn asks_removal(before: &[&str], after: &[&str], is_failure: bool) -> bool {
    let removes = |word: &&str| {
        let mut endings = REMOVING.iter().filter_map(|stem| word.strip_prefix(stem));
        endings.any(|ending| ENDINGS.contains(&ending))
    };
    let is_unwanted = |words: &[&str]| {
        words.iter().any(|word| UNWANTED.contains(word))
            || words.windows(2).any(|pair| pair[0] == "longer" && USES.contains(&pair[1]))
    };
    let is_its_fate = |pair: &[&str]| {
        matches!(pair[0], "be" | "been" | "safely") && removes(&pair[1])
            || removes(&pair[0]) && matches!(pair[1], "it" | "them" | "this" | "both")
    };
    let is_plain =
        |word: &str| REMOVING.iter().any(|stem| matches!(word.strip_prefix(stem), Some("" | "e")));
    before.iter().any(|word| if is_failure { is_plain(word) } else { removes(word) })
        || is_unwanted(before)
        || is_unwanted(after)
        || matches!(after, [only] if removes(only))
        || after.windows(2).any(is_its_fate)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asking(text: &str) -> Intent {
        let mut intent = Intent::default();
        intent.add_request(text);
        intent
    }

    #[test]
    fn a_file_goes_only_when_that_is_what_was_asked() {
        for text in [
            "Delete src/old.js.",
            "`old.js` is no longer used",
            "Remove src/ entirely",
            "src/old.js",
            "This removes old.js",
            "old.js and a.js can be deleted",
            "old.js has had its day, so drop it",
            "Delete these:\n\n- a.js\n- [ ] `src/old.js`",
        ] {
            assert!(asking(text).allows_removing_file("src/old.js"), "{text}");
        }
        for text in [
            "Fix the typo in src/old.js",
            "Removing an item crashes src/old.js",
            "Remove the log line from src/old.js",
            "Don't delete src/old.js",
            "Delete lib/old.js",
            "Remove src/other.js",
            "Remove a.js but keep old.js",
            "old.js drops the last item",
            "old.js has a deadlock",
            "The dropdown of old.js is slow",
            "old.js no longer loads",
            "Files:\r\n- `src/old.js`\r\n",
            "### Affected file\n\nsrc/old.js",
            "It crashes:\n```\nsrc/old.js\n```",
        ] {
            assert!(!asking(text).allows_removing_file("src/old.js"), "{text}");
        }
    }

    #[test]
    fn a_failing_case_is_not_waived_by_its_report() {
        assert!(asking("test_total is covered elsewhere").allows_losing_case("test_total"));
        assert!(asking("Remove the failing test_total").allows_losing_case("test_total"));
        assert!(asking("drop 'adds'").allows_losing_case("adds"));
        for report in [
            "test_total fails on main",
            "test_total no longer passes",
            "test_total fails. Run test_total to see",
            "CI is red:\n```\n____ test_total ____\n```",
            "failures:\n    test_total",
        ] {
            assert!(!asking(report).allows_losing_case("test_total"), "{report}");
        }
        assert!(!asking("drop test_total_tax").allows_losing_case("test_total"));
        assert!(!asking("this adds a flag").allows_losing_case("adds"));
    }

    #[test]
    fn the_loops_review_may_change_a_signature_and_delete_nothing() {
        let mut intent = Intent::default();
        intent.add_review_finding("Remove parse, or give parse a second argument");
        assert!(intent.allows_new_signature("parse"));
        assert!(!intent.allows_removing("parse"));
        assert!(!asking("Do not change the signature of parse").allows_new_signature("parse"));
        assert!(asking("parse does not take a locale").allows_new_signature("parse"));
    }
}
