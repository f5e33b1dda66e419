//! The conflicts stage from end to end, on both forges, with model-written scripted answers.

use adl_testkit::Testbed;
use adl_testkit::fake_github::{FakeGitHub, MAINTAINER, token};

const BOTH_EDITS: &str = "<hunk 1>\nsend(2 * total, retries=3)\n</hunk>";
const OUR_CODE: &str = "echo 'send(2 * total)' > pay.py";
const THEIR_CODE: &str = "echo 'send(total, retries=3)' > pay.py";

/// Pull request 1, from `topic`.
struct Pull {
    bed: Testbed,
    _server: Option<FakeGitHub>,
}

fn on_both_forges(check: &str, ours: &str, theirs: &str, scenario: impl Fn(&Pull)) {
    for on_github in [false, true] {
        let mut bed = adl_testkit::testbed!();
        bed.set("AI_PROVIDER", "command");
        bed.set("ADL_LLM_COMMAND", "cat > ~/prompt; echo >> ~/calls; cat ~/answer");
        bed.write("../home/calls", "");
        bed.write("CHANGELOG.md", "- first\n");
        bed.write("pay.py", "send(total)\n");
        bed.write(".autonomous-dev-loop/loop.yaml", "fix: all\n");
        let checks = format!("checks:\n  test:\n    command: {check:?}\n");
        bed.write(".autonomous-dev-loop/review-evidence.yaml", checks);
        bed.commit();
        bed.ok(&format!("git checkout -qb topic; {ours}; git add -A; git commit -qm 'Our work'"));
        bed.ok(&format!("git checkout -q main; {theirs}; git add -A; git commit -qm 'Their work'"));
        let folder = bed.root().join("github");
        let server = on_github.then(|| FakeGitHub::start(&folder));
        if let Some(server) = &server {
            server.env().into_iter().for_each(|(name, value)| bed.set(name, value));
            bed.set("BARE", folder.join("acme/shop.git").display());
            bed.ok(&format!(
                "git remote add origin {}; git push -q $BARE main topic",
                server.remote()
            ));
        }
        let person = token(MAINTAINER);
        bed.ok(&format!("GH_TOKEN={person} forge-call open --title 'Our work' --branch topic"));
        scenario(&Pull { bed, _server: server });
    }
}

impl Pull {
    fn resolve(&self, answer: &str) {
        self.bed.write("../home/answer", answer);
        let ran = self.bed.run("adl conflicts 1 --run-checks");
        assert!(ran.status < 2, "{}\n{}", ran.stdout, ran.stderr);
    }

    /// Asks the repository that the forge holds.
    fn git(&self, args: &str) -> String {
        self.bed.ok(&format!("git --git-dir=${{BARE:-.git}} {args}"))
    }

    fn read(&self, filter: &str) -> String {
        self.bed.ok(&format!("forge-call read 1 --jq '{filter}'"))
    }

    fn calls(&self) -> usize {
        self.bed.ok("wc -l < ~/calls").trim().parse().expect("a count")
    }

    #[track_caller]
    fn assert_merged(&self) {
        let said = self.read(".thread.comments[].body");
        assert_eq!(
            self.git("log --no-walk=unsorted --format=%s topic^@"),
            "Our work\nTheir work",
            "{said}"
        );
        assert!(!self.read(".item.labels").contains("conflict"), "{}", self.read(".item.labels"));
        assert_eq!(self.bed.ok("git status --short --branch"), "## main");
    }

    #[track_caller]
    fn assert_left_to_a_person(&self, words: &str) {
        let said = self.read(".thread.comments[].body");
        assert_eq!(self.git("log -1 --format=%s topic"), "Our work", "{said}");
        assert!(said.contains(words), "no `{words}` in:\n{said}");
        assert!(self.read(".item.labels").contains("needs-human"), "{}", self.read(".item.labels"));
    }
}

#[test]
fn a_changelog_is_merged_with_no_model_and_only_once() {
    on_both_forges(
        "true",
        "echo '- ours' >> CHANGELOG.md",
        "echo '- theirs' >> CHANGELOG.md",
        |pull| {
            pull.resolve("");
            pull.resolve("");
            pull.assert_merged();
            assert_eq!(pull.git("show topic:CHANGELOG.md"), "- first\n- theirs\n- ours");
            assert_eq!(pull.calls(), 0);
        },
    );
}

#[test]
fn the_model_joins_two_edits_of_one_line() {
    on_both_forges("grep -q retries pay.py", OUR_CODE, THEIR_CODE, |pull| {
        pull.resolve(BOTH_EDITS);
        pull.assert_merged();
        assert_eq!(pull.git("show topic:pay.py"), "send(2 * total, retries=3)");
        assert!(pull.bed.ok("cat ~/prompt").contains("Their work"));
        assert_eq!(pull.calls(), 1);
    });
}

#[test]
fn an_answer_that_drops_a_side_is_sent_back_once_and_never_pushed() {
    on_both_forges("true", OUR_CODE, THEIR_CODE, |pull| {
        pull.resolve("<hunk 1>\nsend(2 * total)\n</hunk>");
        pull.assert_left_to_a_person("drops the change that theirs made");
        assert!(pull.bed.ok("cat ~/prompt").contains("drops the change"));
        assert_eq!(pull.calls(), 2);
    });
}

#[test]
fn a_merge_that_breaks_the_checks_is_not_pushed() {
    on_both_forges("! grep '2.*retries' pay.py", OUR_CODE, THEIR_CODE, |pull| {
        pull.resolve(BOTH_EDITS);
        pull.assert_left_to_a_person("send(2 * total, retries=3)");
    });
}

#[test]
fn one_file_for_a_person_leaves_all_unmerged_and_costs_no_call() {
    let (ours, theirs) = (
        format!("{OUR_CODE}; echo '- ours' >> CHANGELOG.md"),
        format!("{THEIR_CODE}; rm CHANGELOG.md"),
    );
    on_both_forges("true", &ours, &theirs, |pull| {
        pull.resolve(BOTH_EDITS);
        pull.assert_left_to_a_person("CHANGELOG.md: one side changed it and the other deleted it");
        assert_eq!(pull.calls(), 0);
    });
}

#[test]
fn what_the_base_branch_did_is_not_held_against_the_merge() {
    let theirs = "echo '- theirs' >> CHANGELOG.md; rm pay.py; mkdir .github; echo 'on: push' > .github/ci.yml";
    on_both_forges("true", "echo '- ours' >> CHANGELOG.md", theirs, |pull| {
        pull.resolve("");
        pull.assert_merged();
    });
}

#[test]
fn a_renumbered_record_passes_the_guardrails() {
    let record = |name: &str| {
        format!(
            "mkdir -p docs/adr; seq -f '{name} %g' 40 > docs/adr/0001-{name}.md; echo '- {name} (ADR-0001)' >> CHANGELOG.md"
        )
    };
    on_both_forges("true", &record("ours"), &record("theirs"), |pull| {
        pull.resolve("");
        pull.assert_merged();
        assert_eq!(pull.git("ls-tree --name-only topic:docs/adr"), "0001-theirs.md\n0002-ours.md");
        assert!(
            pull.git("show topic:CHANGELOG.md").ends_with("theirs (ADR-0001)\n- ours (ADR-0002)")
        );
    });
}

/// Each side adds a workspace member, so that no registry is needed.
#[test]
#[ignore = "needs npm, cargo and uv"]
fn the_real_tools_write_lock_files_that_hold_both_sides() {
    let npm = r#"manifest() { echo "{\"name\": \"$1\", \"version\": \"1.0.0\", \"workspaces\": [\"p/*\"],
        \"scripts\": {\"preinstall\": \"touch $HOME/ran\"}}" > package.json; }
        lock() { npm install --package-lock-only --ignore-scripts --no-audit; }; file=package-lock.json"#;
    let cargo = r#"manifest() { mkdir src; touch src/lib.rs; printf '[package]\nname = "%s"\nedition = "2021"\n' $1 > Cargo.toml
        [ $1 != app ] || printf '[workspace]\nmembers = ["p/*"]\n' >> Cargo.toml; }
        lock() { cargo update --workspace; }; file=Cargo.lock"#;
    let uv = r#"manifest() { printf '[project]\nname = "%s"\nversion = "1"\n' $1 > pyproject.toml
        [ $1 != app ] || printf '[tool.uv.workspace]\nmembers = ["p/*"]\n' >> pyproject.toml; }
        lock() { uv lock; }; file=uv.lock"#;
    for tool in [npm, cargo, uv] {
        let mut bed = adl_testkit::testbed!();
        let home = std::env::var("HOME").unwrap();
        bed.set("RUSTUP_HOME", std::env::var("RUSTUP_HOME").unwrap_or(format!("{home}/.rustup")));
        let merged = bed.ok(&format!(
            r#"{tool}
            add() {{ (mkdir -p p/$1; cd p/$1; manifest $1); lock >&2; git add -A; git commit -qm $1; }}
            manifest app; add first; git branch topic; add theirs; git checkout -q topic; add ours
            echo '{{"range": {{"head": "topic", "base_tip": "main"}}}}' | conflict-merge --jq '.stop.reason // .merge.files[].resolver, .patch.commit' | tee ~/said >&2
            head -1 ~/said; git checkout -q $(tail -1 ~/said); lock >&2; git status --short; test ! -e ~/ran; cat $file"#
        ));
        assert!(merged.starts_with("lock file\n") && !merged.contains("\n M "), "{merged}");
        assert!(merged.contains("ours") && merged.contains("theirs"), "{merged}");
    }
}
