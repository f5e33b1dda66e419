//! What lifts a refusal. A rule describes its finding as a [`Liftable`], and the rest is here.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use adl_dossier::{Lift, Permission, TrustedText};
use adl_loop::permissions::{covers_path, file_count};
use adl_syntax::{Lines, is_word_character};

use crate::change::ChangedFile;

/// A refused change, with every name that allows it.
pub(crate) struct Liftable {
    pub lift: Lift,
    /// Wider names, such as a function's class or a test's suite.
    also: Vec<String>,
    /// Allowing this file, or a folder above it, allows the change too.
    path: Option<String>,
}

impl Liftable {
    /// `does` completes "The patch…", and holds no name that the patch brought.
    pub fn new(name: &str, does: String) -> Self {
        Self { lift: Lift { name: name.into(), change: does }, also: Vec::new(), path: None }
    }

    pub fn of_path(path: &str, does: String) -> Self {
        Self { path: Some(path.into()), ..Self::new(path, does) }
    }

    /// Allowed by a narrower name, if there is one, and by the wider one around that.
    pub fn named(mut self, name: Option<&String>, wider: &Option<String>) -> Self {
        self.lift.name = name.cloned().unwrap_or(self.lift.name);
        self.also.extend(wider.clone());
        self
    }

    /// All that goes with a deleted file is one change, which one permission lifts.
    pub fn within<'a>(
        change: &ChangedFile,
        name: &str,
        also: impl IntoIterator<Item = &'a String>,
        does: String,
    ) -> Self {
        let path = change.old_path();
        let lift = match change.is_deleted() {
            true => Lift { name: path.into(), change: format!("deletes the whole file `{path}`") },
            false => Lift { name: name.into(), change: does },
        };
        let also = also.into_iter().cloned().chain([name.to_owned()]).collect();
        Self { lift, also, path: Some(path.into()) }
    }

    fn is_lifted_by(&self, Permission { name, only, .. }: &Permission) -> bool {
        if let (Some(needed), Some(allowed)) = (file_count(&self.lift.name), file_count(name))
            && self.path.is_none()
        {
            return needed <= allowed;
        }
        match only {
            Some(change) => *change == self.lift.change && *name == self.lift.name,
            None => {
                *name == self.lift.name
                    || self.also.contains(name)
                    || self.path.as_ref().is_some_and(|path| covers_path(name, path))
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Permissions {
    pub given: Vec<Permission>,
    /// Texts in which a function's name allows a new signature, and nothing else.
    pub requests: Vec<TrustedText>,
    /// The files, or lines of them, that a validated audit listed for removal.
    pub audited: Vec<(String, Option<Lines>)>,
    /// What earlier patches of the pull request were allowed.
    pub earlier: Vec<Permission>,
    /// Rules run side by side.
    used: Mutex<BTreeSet<Permission>>,
}

impl Permissions {
    pub fn lift(&self, liftable: &Liftable) -> bool {
        let is_audited = |path: &String| self.audited.contains(&(path.clone(), None));
        liftable.path.as_ref().is_some_and(is_audited)
            || self.use_one(self.given.iter().find(|given| liftable.is_lifted_by(given)).cloned())
    }

    /// Tests are compared with the merge base, so what an earlier patch changed comes up again.
    pub fn was_used_for(&self, liftable: &Liftable) -> bool {
        self.earlier.iter().any(|earlier| liftable.is_lifted_by(earlier))
    }

    pub fn grant(&self, permission: Permission) {
        self.use_one(Some(permission));
    }

    /// Whether this function or test has a permission of its own.
    pub fn allow_name(&self, name: &str) -> bool {
        self.use_one(self.given.iter().find(|given| given.name == name).cloned())
    }

    pub fn allow_new_signature(&self, function: &str) -> bool {
        let request = self.requests.iter().find(|request| names(&request.text, function));
        let named = |request: &TrustedText| format!("its name in {}", request.source);
        self.use_one(request.map(|request| Permission {
            only: Some("changes its signature".into()),
            ..Permission::new(function, &named(request))
        }))
    }

    /// Whether an audit listed this line of the file as it was before the patch.
    pub fn is_audited(&self, path: &str, line: usize) -> bool {
        self.audited
            .iter()
            .any(|(listed, lines)| listed == path && lines.is_none_or(|lines| lines.contains(line)))
    }

    pub fn used(&self) -> Vec<Permission> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    fn use_one(&self, permission: Option<Permission>) -> bool {
        let Some(permission) = permission else { return false };
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(permission);
        true
    }
}

/// Whether `text` names this function, and not only a longer one, a file or a folder.
fn names(text: &str, function: &str) -> bool {
    // Scripts without spaces put their own letters right beside a name.
    let continues = |c: char| c.is_ascii() && is_word_character(c);
    !function.is_empty()
        && text.match_indices(function).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + function.len()..]);
            let is_path = after.starts_with('/')
                || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(continues));
            !(before.ends_with(continues) || after.starts_with(continues) || is_path)
        })
}
