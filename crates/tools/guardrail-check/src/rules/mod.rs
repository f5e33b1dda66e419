//! One file for each rule, and the list of them.

mod assertion_changed;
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
mod special_cased_input;
mod suppression;
mod syntax_error;
mod test_aware_source;
mod test_count_drop;
mod test_expectation;
mod test_weakened;
mod unread_file;
mod unresolved_import;
mod unsafe_path;
mod unseen_file;

pub(crate) use file_cap::is_over_file_cap;
pub(crate) use secret::mask_added_secrets;
pub(crate) use unseen_file::unseen_files;

use crate::rule::Rule;

pub(crate) const RULES: &[Rule] = &[
    unsafe_path::RULE,
    protected_path::RULE,
    non_regular_target::RULE,
    secret::RULE,
    hidden_file::RULE,
    conflict_marker::RULE,
    unseen_file::WITHHELD,
    unseen_file::UNSHOWN,
    unread_file::RULE,
    elided_code::RULE,
    syntax_error::RULE,
    mass_deletion::RULE,
    shrink::RULE,
    test_count_drop::RULE,
    test_weakened::RULE,
    test_expectation::RULE,
    assertion_changed::RULE,
    test_aware_source::RULE,
    special_cased_input::RULE,
    suppression::RULE,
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_default_config_lists_every_rule() {
        let settings: adl_config::GuardrailSettings = adl_config::Config::default().load().unwrap();
        let ids: Vec<&str> = super::RULES.iter().map(|rule| rule.id).collect();
        assert_eq!(settings.rules.keys().collect::<Vec<_>>(), ids);
    }
}
