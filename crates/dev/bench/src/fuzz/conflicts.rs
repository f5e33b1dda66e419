//! Conflict hunks: they read back as written, and no resolver loses or invents a line.

use adl_conflict_merge::answers;
use adl_conflict_merge::hunks::{Conflicted, OWN_LABEL, Sides};
use adl_conflict_merge::lines::Account;
use adl_conflict_merge::resolvers::{File, Kind, settle};

use super::Target;

pub(super) const TARGET: Target = Target {
    name: "conflicts",
    seeds: &[
        "# 1.0\n<<<<<<< pr\n- a\n||||||| b\n=======\n## 1.1\n- b\n>>>>>>> main\n- old\n",
        "Title\r\n=======\r\n<<< pr:x\r\nNews\r\n====\r\n||| b\r\nold\r\n===\r\nold\r\nnew\r\n>>> main\r\n",
        "<<<<<<< pr\nimport a\nimport b\n||||||| b\nimport b\n=======\nimport b\nimport c\n>>>>>>> m\n<hunk 1>\nimport a\n</hunk>\n",
    ],
    #[rustfmt::skip]
    tokens: &[
        "<<<<<<< pr\n", "|||||||\n", "=======\n", ">>>>>>>\n", "## 2.0\n", "- x\n", "import z\n", "\r\n", "---\n",
        "<hunk 1>\n", "</hunk>\n", "```\n", "UNSURE", "é",
    ],
    check,
};

fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let Ok(conflicted) = Conflicted::parse(&text, "pr") else { return false };
    if !text.contains(OWN_LABEL) {
        assert_eq!(
            Conflicted::parse(&conflicted.with_markers(), OWN_LABEL).as_ref(),
            Ok(&conflicted)
        );
    }
    assert_eq!(answers::questions(&conflicted).len(), conflicted.conflicts().count());
    let _ = answers::apply(&conflicted, &text, Kind::Other, 10);
    let versions = Sides {
        ours: conflicted.join(|sides| sides.ours.clone()),
        base: conflicted.join(|sides| sides.base.clone()),
        theirs: conflicted.join(|sides| sides.theirs.clone()),
    };
    for (path, kind) in
        [("NEWS", Kind::Changelog), ("index.md", Kind::Index), ("a.py", Kind::Other)]
    {
        let (left, _) = settle(&File { path, kind, versions: &versions }, &conflicted);
        if left.conflicts().next().is_none() {
            let account = Account::of(&versions, &left.with_markers());
            assert_eq!((account.lost, account.invented), (0, 0), "{path}");
        }
    }
    conflicted.conflicts().next().is_some()
}
