//! `labels.yaml`: the name, colour and description of every label.

use serde::Deserialize;

use crate::{ConfigFile, Invalid};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    pub name: String,
    pub color: String,
    pub description: String,
}

macro_rules! groups {
    ($($group:ident: $type:ident { $($label:ident),* }),*) => {
        #[derive(Clone, Debug, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Labels { $(pub $group: $type),* }

        $(
            #[derive(Clone, Debug, Deserialize)]
            #[serde(deny_unknown_fields)]
            pub struct $type { $(pub $label: Label),* }
        )*

        impl Labels {
            /// Every label with its key.
            pub fn all(&self) -> Vec<(&'static str, &Label)> {
                vec![$($((concat!(stringify!($group), ".", stringify!($label)), &self.$group.$label)),*),*]
            }
        }
    };
}

groups! {
    issue: IssueLabels { valid, invalid },
    review: ReviewLabels { approved, changes, withheld },
    autofix: AutofixLabels { needs_human, takeover, waiting, skip },
    conflicts: ConflictLabels { conflicting }
}

impl ConfigFile for Labels {
    const NAME: &'static str = "labels.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/labels.yaml");

    fn check(&self) -> Result<(), Invalid> {
        let all = self.all();
        for (key, Label { name, color, description }) in &all {
            let uses =
                all.iter().filter(|(_, other)| other.name.eq_ignore_ascii_case(name)).count();
            let (field, message) = if !(1..=50).contains(&name.trim().chars().count()) {
                ("name", "needs 1 to 50 characters")
            } else if uses > 1 {
                ("name", "is another label's name too")
            } else if color.len() != 6 || !color.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                ("color", "needs six hex digits in quotes, without `#`")
            } else if description.chars().count() > 100 {
                ("description", "may have 100 characters at most")
            } else {
                continue;
            };
            return Err(Invalid { key: format!("{key}.{field}"), message: message.into() });
        }
        Ok(())
    }
}
