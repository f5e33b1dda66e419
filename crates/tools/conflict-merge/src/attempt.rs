//! Resolves each conflicted file as far as it can be with no model and no network.

use adl_git::{Attributes, Objects, Repo};
use anyhow::Result;

use crate::hunks::{Conflicted, Sides};
use crate::resolvers::{self, File, Kind, mergiraf};
use crate::rules::Rules;
use crate::trees::{self, Unmerged};

const MOST_FILE_BYTES: usize = 16 << 20;

pub struct Attempt {
    /// As git merged it.
    pub tree: String,
    pub files: Vec<ConflictedFile>,
}

pub struct ConflictedFile {
    pub path: String,
    /// The incoming side's blob, if it has one.
    pub incoming: String,
    /// Empty unless all three are text.
    pub versions: Sides,
    /// As git left them.
    pub conflicts: Vec<Sides>,
    pub progress: Progress,
}

pub enum Progress {
    Resolved {
        by: String,
        text: String,
    },
    /// For the lock file's own tool.
    Lock(Conflicted),
    /// What is left, for the model.
    Open(Conflicted),
    /// Why only a person can resolve it.
    Person(String),
}

pub fn merge(repo: &Repo, ours: &str, theirs: &str, rules: &Rules) -> Result<Attempt> {
    let merged = trees::merge(repo, ours, theirs)?;
    let (mut objects, mut files) = (repo.objects()?, Vec::new());
    let attributes =
        repo.attributes(&[theirs, ours], merged.unmerged.keys().map(String::as_str))?;
    for (path, unmerged) in merged.unmerged {
        let marked = format!("{}:{path}", merged.tree);
        let lines = match why_hidden(&mut objects, &path, &unmerged, attributes.of(&path))? {
            Some(why) => Err(format!("only a person can see or write this file ({why})")),
            None => read(&mut objects, &unmerged, &marked, ours)?,
        };
        let (versions, conflicts, progress) = match lines {
            Ok((versions, conflicted)) => {
                let file = File { path: &path, kind: rules.kind(&path), versions: &versions };
                let conflicts = conflicted.conflicts().cloned().collect();
                let progress = resolve(&file, conflicted, rules);
                (versions, conflicts, progress)
            }
            Err(why) => (Sides::default(), Vec::new(), Progress::Person(why)),
        };
        let [_, _, incoming] = unmerged.stages;
        let (_, incoming) = incoming.unwrap_or_default();
        files.push(ConflictedFile { path, incoming, versions, conflicts, progress });
    }
    Ok(Attempt { tree: merged.tree, files })
}

fn why_hidden(
    objects: &mut Objects,
    path: &str,
    unmerged: &Unmerged,
    attributes: &Attributes,
) -> Result<Option<&'static str>> {
    let ids: Vec<&String> = unmerged.stages.iter().flatten().map(|(_, id)| id).collect();
    let mut why = None;
    objects.read_each(&ids, |_, version| {
        let content = version.map(|version| version.bytes).unwrap_or_default();
        why = why.or(attributes.hides(path, &content));
    })?;
    Ok(why.map(|why| why.reason()))
}

/// The three versions and git's merge of them, or why this is no conflict between lines.
fn read(
    objects: &mut Objects,
    unmerged: &Unmerged,
    marked: &str,
    label: &str,
) -> Result<Result<(Sides, Conflicted), String>> {
    let no = |why: &str| Ok(Err(why.to_owned()));
    let has_type = |kind: u32| unmerged.stages.iter().flatten().any(|(mode, _)| mode >> 12 == kind);
    let (base, ours, theirs) = match (unmerged.structural.as_deref(), &unmerged.stages) {
        _ if has_type(0o16) => return no("both sides changed this submodule"),
        (Some("modify/delete"), _) => return no("one side changed it and the other deleted it"),
        (Some("binary"), _) => return no("both sides changed this binary file"),
        (Some(kind), _) => {
            return no(&format!("the sides disagree on where or what it is ({kind})"));
        }
        _ if has_type(0o12) => return no("both sides changed this symbolic link"),
        (_, [None, Some(ours), Some(theirs)]) if ours.0 != theirs.0 => {
            return no("both sides added it, and only one as executable");
        }
        (_, [base, Some(ours), Some(theirs)]) => (base, &ours.1, &theirs.1),
        _ => return no("only one side has it"),
    };
    let base =
        base.as_ref().map_or(Ok(Some(String::new())), |base| trees::text(objects, &base.1))?;
    let mut text = |name| trees::text(objects, name);
    let (Some(base), Some(ours), Some(theirs), Some(marked)) =
        (base, text(ours)?, text(theirs)?, text(marked)?)
    else {
        return no("its name or its content is not UTF-8 text");
    };
    if marked.len() > MOST_FILE_BYTES {
        return no("it is over the limit of 16 MiB");
    }
    match Conflicted::parse(&marked, label) {
        Ok(conflicted) if conflicted.conflicts().next().is_some() => {
            Ok(Ok((Sides { ours, base, theirs }, conflicted)))
        }
        Ok(_) => no("git does not merge it line by line"),
        Err(ambiguous) => no(&ambiguous.to_string()),
    }
}

fn resolve(file: &File, conflicted: Conflicted, rules: &Rules) -> Progress {
    if rules.lock_tool(file.path).is_some() {
        return Progress::Lock(conflicted);
    }
    if adl_ecosystems::is_lock_file(file.path) {
        return Progress::Person("conflicts.yaml names no tool that writes this lock file".into());
    }
    let (left, used) = resolvers::settle(file, &conflicted);
    if left.conflicts().next().is_none() {
        return Progress::Resolved {
            by: used.join(", "),
            text: ending_as(file.versions, left.with_markers()),
        };
    }
    // It would put a changelog's entries under whichever heading is nearest.
    let asks_mergiraf = rules.config.mergiraf && file.kind == Kind::Other;
    match asks_mergiraf.then(|| mergiraf::merge(file.path, file.versions)).flatten() {
        Some(text) if resolvers::is_sound(file, &text) => {
            Progress::Resolved { by: "mergiraf".into(), text }
        }
        _ => Progress::Open(left),
    }
}

/// Git ends the last line of a conflict even where the file has no final line end.
pub fn ending_as(versions: &Sides, text: String) -> String {
    if versions.ours.ends_with('\n') || versions.theirs.ends_with('\n') {
        return text;
    }
    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text).to_owned()
}
