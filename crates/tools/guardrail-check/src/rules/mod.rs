//! One file for each rule, and the list of them.

mod check_config;
mod conflict_marker;
mod elided_code;
mod exported_signature;
mod file_cap;
mod hidden_file;
mod mass_deletion;
mod module_system;
mod non_regular_target;
mod protected_path;
mod secret;
mod shrink;
mod syntax_error;
mod test_count_drop;
mod test_weakened;
mod unread_file;
mod unresolved_import;
mod unsafe_path;
mod unshown_file;
mod withheld_file;

use adl_syntax::Outline;
pub(crate) use file_cap::is_over_file_cap;
pub(crate) use secret::mask_added_secrets;

use crate::change::Change;
use crate::patch::Patch;
use crate::permissions::Liftable;

pub(crate) const RULES: [Rule; 20] = [
    unsafe_path::RULE,
    protected_path::RULE,
    non_regular_target::RULE,
    secret::RULE,
    hidden_file::RULE,
    conflict_marker::RULE,
    withheld_file::RULE,
    unshown_file::RULE,
    unread_file::RULE,
    elided_code::RULE,
    syntax_error::RULE,
    mass_deletion::RULE,
    shrink::RULE,
    test_count_drop::RULE,
    test_weakened::RULE,
    exported_signature::RULE,
    module_system::RULE,
    unresolved_import::RULE,
    check_config::RULE,
    file_cap::RULE,
];

/// The rules that pass over a file which is wrong on purpose.
pub(crate) const EXCUSED_IN_SAMPLES: [&str; 4] = [
    conflict_marker::RULE.id,
    syntax_error::RULE.id,
    module_system::RULE.id,
    unresolved_import::RULE.id,
];

pub(crate) struct Rule {
    pub id: &'static str,
    pub remedy: &'static str,
    pub check: fn(&Patch, &mut Report),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weight {
    /// No config lowers it.
    Floor,
    Normal,
    /// Never more than a warning.
    Advice,
}

pub(crate) struct Accusation {
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    /// What it is about, the same from whichever commit the change is measured.
    pub subject: String,
    pub weight: Weight,
    /// `None` for what no permission lifts.
    pub liftable: Option<Liftable>,
}

/// What one rule has to say.
#[derive(Default)]
pub(crate) struct Report {
    pub accusations: Vec<Accusation>,
    /// Each path that the rule could not judge, with why.
    pub doubts: Vec<(String, String)>,
}

impl Report {
    fn accuse(
        &mut self,
        path: &str,
        line: Option<usize>,
        message: impl Into<String>,
    ) -> &mut Accusation {
        let accusation = Accusation {
            path: path.to_owned(),
            line,
            message: message.into(),
            subject: String::new(),
            weight: Weight::Normal,
            liftable: None,
        };
        self.accusations.push_mut(accusation)
    }

    /// A person may say that a new file among the samples is meant to be wrong.
    pub fn offer_as_samples(&mut self, changes: &[Change]) {
        for accusation in &mut self.accusations {
            if changes.iter().any(|it| it.path == accusation.path && it.lies_among_samples()) {
                let does = "adds a test input that is not valid code".to_owned();
                accusation.liftable = Some(Liftable::of_path(&accusation.path, does));
            }
        }
    }

    fn skip(&mut self, path: &str, why: impl Into<String>) {
        self.doubts.push((path.to_owned(), why.into()));
    }

    /// A source file's outlines. When it has none though it should, that is reported.
    fn outlines<'c>(&mut self, change: &'c Change) -> Option<(&'c Outline, &'c Outline)> {
        if let Some(Err(why)) = &change.outlines {
            self.skip(change.path, why);
        }
        change.parsed()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_default_config_lists_every_rule() {
        let settings: adl_config::GuardrailSettings = adl_config::Config::default().load().unwrap();
        assert_eq!(settings.rules.keys().collect::<Vec<_>>(), super::RULES.map(|rule| rule.id));
    }
}
