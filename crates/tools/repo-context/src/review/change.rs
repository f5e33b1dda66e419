//! The changed files, and the exports that the change touches in them.

use std::collections::HashMap;

use adl_diff::{FileDiff, LineKind, Status};
use adl_dossier::Class;
use adl_ecosystems::{Classifier, is_entry_file};
use adl_git::Objects;
use adl_syntax::{Definition, Kind, Language};
use adl_text::paths::{folder_of, name_of, stem_of};
use anyhow::Result;
use bstr::ByteSlice;
use rayon::prelude::*;

use crate::tree::text_of;

pub const MOST_PARSED: usize = 40;
const MOST_READ: usize = 300;
const MOST_EXPORTS: usize = 12;

pub struct ReviewedFile<'a> {
    pub file: &'a FileDiff<'a>,
    pub class: Class,
    pub language: Option<&'static Language>,
    /// The whole file before and after, when git holds the old one.
    pub sides: Option<(Vec<u8>, Vec<u8>)>,
}

impl<'a> ReviewedFile<'a> {
    pub fn all(files: &'a [FileDiff<'a>], classes: &Classifier) -> Vec<Self> {
        let change = |file: &'a FileDiff| {
            let (class, language) = (classes.classify(file.path()), Language::of(file.path()));
            Self { file, class, language, sides: None }
        };
        files.iter().map(change).collect()
    }

    pub fn path(&self) -> &'a str {
        self.file.path()
    }

    /// Both names of a renamed file.
    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        std::iter::once(self.file.path()).chain(self.file.former_path())
    }

    pub fn is_code(&self) -> bool {
        self.class == Class::Src && self.language.is_some()
    }

    /// Whether it changes code that others may already use.
    pub fn edits_code(&self) -> bool {
        self.is_code() && self.file.status != Status::Added
    }

    pub fn lines(&self, kind: LineKind) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.file.lines().filter(move |line| line.kind == kind).map(|line| line.text)
    }

    pub fn may_add_an_import(&self) -> bool {
        let Some(language) = self.language else { return false };
        let imports = |line: &[u8]| language.opens_import(line) || (language.may_import)(line);
        self.lines(LineKind::Added).any(|line| imports(line.trim_ascii()))
    }

    /// The old and the new numbers of the changed lines that are more than a comment.
    pub fn code_lines(&self) -> (Vec<usize>, Vec<usize>) {
        let marks = self.language.map_or(&[][..], |language| language.comments);
        let is_code = |text: &[u8]| {
            !matches!(text, b"" | b"*") && !marks.iter().any(|mark| text.starts_with_str(mark))
        };
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for line in self.file.lines().filter(|line| is_code(line.text.trim_ascii())) {
            match (line.old_line, line.new_line) {
                (Some(number), None) => old.push(number as usize),
                (None, Some(number)) => new.push(number as usize),
                _ => {}
            }
        }
        (old, new)
    }
}

pub fn read_sides(changes: &mut [ReviewedFile], objects: &mut Objects) -> Result<()> {
    let is_read = |change: &&mut ReviewedFile| {
        change.class != Class::Generated && !change.file.binary && change.file.old_blob.is_some()
    };
    let mut edited: Vec<&mut ReviewedFile> =
        changes.iter_mut().filter(is_read).take(MOST_READ).collect();
    let blobs: Vec<&str> = edited.iter().filter_map(|change| change.file.old_blob).collect();
    objects.read_each(&blobs, |index, object| {
        let change = &mut edited[index];
        change.sides = text_of(object).and_then(|old| {
            let new = change.file.rebuild(&old).ok()?;
            Some((old, new))
        });
    })
}

/// Worst for a caller first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    Removed,
    Signature,
    Body,
}

pub struct Export<'a> {
    pub touch: Touch,
    pub name: String,
    /// The type that it is a member of.
    pub owner: Option<String>,
    pub is_called: bool,
    pub path: &'a str,
    pub language: &'static Language,
}

impl Export<'_> {
    /// The name by which other files import its file.
    pub fn module(&self) -> &str {
        let by_folder = self.language.imported_by_folder || is_entry_file(self.path);
        if by_folder { name_of(folder_of(self.path)) } else { stem_of(self.path) }
    }

    pub fn is_default(&self) -> bool {
        self.language.default_export == Some(&self.name)
    }

    /// A constructor goes by the name of its type, and a default export by that of its module.
    pub fn called(&self) -> &str {
        match (&self.owner, self.name.as_str()) {
            (Some(owner), "__init__" | "constructor") => owner,
            _ if self.is_default() => self.module(),
            (_, name) => name,
        }
    }
}

pub fn exports<'a>(changes: &[ReviewedFile<'a>]) -> Vec<Export<'a>> {
    let edited: Vec<_> =
        changes.iter().filter(|change| change.edits_code()).take(MOST_PARSED).collect();
    let mut exports: Vec<Export> =
        edited.into_par_iter().filter_map(touched).flatten_iter().collect();
    exports.retain(|export| !export.called().is_empty());
    exports.sort_by_key(|export| export.touch);
    exports.truncate(MOST_EXPORTS);
    exports
}

fn touched<'a>(change: &ReviewedFile<'a>) -> Option<Vec<Export<'a>>> {
    let (old_lines, new_lines) = change.code_lines();
    let (old, new) = change.sides.as_ref().filter(|_| old_lines.len() + new_lines.len() > 0)?;
    let language = change.language?;
    let (old, new) = (language.outline(old).ok()?, language.outline(new).ok()?);
    let mut successors: HashMap<String, Vec<&Definition>> = HashMap::new();
    for definition in new.exported() {
        successors.entry(definition.qualified_name()).or_default().push(definition);
    }
    let edits = |lines: &[usize], definition: &Definition| {
        let first = lines.partition_point(|&line| line < definition.lines.start);
        lines.get(first).is_some_and(|&line| line <= definition.lines.end)
    };
    let is_removed_type = |name: &str| {
        !successors.contains_key(name) && old.top_level().any(|before| before.name == name)
    };
    let touch = |before: &Definition| match successors.get(&before.qualified_name()) {
        None if new.reexports.contains(&before.name) => None,
        // The removal of its type says it all.
        None if before.owner.as_ref().is_some_and(|owner| is_removed_type(owner)) => None,
        None => Some(Touch::Removed),
        Some(after) if after.iter().all(|after| declared(after) != declared(before)) => {
            Some(Touch::Signature)
        }
        // A type's members speak for themselves.
        Some(after) => (matches!(before.kind, Kind::Function | Kind::Value)
            && (edits(&old_lines, before) || after.iter().any(|after| edits(&new_lines, after))))
        .then_some(Touch::Body),
    };
    let mut exports: Vec<Export> = Vec::new();
    for before in old.exported().filter(|definition| definition.kind != Kind::Impl) {
        let is_listed = exports.last().is_some_and(|last| last.name == before.name);
        if let Some(touch) = touch(before).filter(|_| !is_listed) {
            let (name, owner) = (before.name.clone(), before.owner.clone());
            let (is_called, path) = (before.kind == Kind::Function, change.path());
            exports.push(Export { touch, name, owner, is_called, path, language });
        }
    }
    Some(exports)
}

/// A signature without the value that a variable starts with, or the layout of its parameters.
fn declared(definition: &Definition) -> String {
    let signature = match definition.kind {
        Kind::Value => definition.signature.split('=').next().unwrap_or_default(),
        _ => &definition.signature,
    };
    signature.replace(' ', "").replace(",)", ")")
}
