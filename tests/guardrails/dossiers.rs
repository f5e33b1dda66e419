use adl_testkit::Testbed;
use serde_json::{Value, json};

use super::{functions, repository, summary};

/// Runs the gate on `dossier`, with the newest commit as its candidate.
pub fn gate(repo: &Testbed, mut dossier: Value) -> Value {
    let id = |revision: &str| {
        repo.run(&format!("git rev-parse -q --verify {revision}")).stdout.trim().to_owned()
    };
    let merged = Some(id("HEAD^2")).filter(|id| !id.is_empty());
    let diff = repo.run("git diff HEAD^ HEAD").stdout;
    dossier["patch"] =
        json!({"base": id("HEAD^"), "commit": id("HEAD"), "merged": merged, "diff": diff});
    repo.pipe("guardrail-check", dossier.to_string()).json()
}

pub fn findings(repo: &Testbed, dossier: Value) -> String {
    summary(&gate(repo, dossier)["guardrails"])
}

pub fn candidate(before: &[(&str, &str)], after: &[(&str, &str)]) -> Testbed {
    let repo = repository(before);
    after.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit();
    repo
}

#[test]
fn a_model_may_edit_only_what_it_saw_and_gets_one_more_pass() {
    let repo = candidate(&[("a.txt", "1\n")], &[("a.txt", "2\n"), ("new.txt", "3\n")]);
    assert_eq!(findings(&repo, json!({"coverage": {"shown": ["a.txt"]}})), "");
    assert_eq!(findings(&repo, json!({"coverage": {"omitted": ["a.txt"]}})), "withheld_file:1");
    assert_eq!(
        findings(
            &repo,
            json!({"coverage": {"omitted": ["a.txt"], "excerpts": [{"path": "a.txt"}]}})
        ),
        ""
    );
    let first = gate(&repo, json!({"coverage": {}}));
    assert_eq!(summary(&first["guardrails"]), "unshown_file:1");
    assert_eq!(first["guardrails"]["commit"], first["patch"]["commit"]);
    assert_eq!(
        (&first["again"]["reason"], &first["again"]["files"]),
        (&json!("guardrail"), &json!(["a.txt"]))
    );
    let second = gate(&repo, json!({"coverage": {}, "passes": [{"again": first["again"]}]}));
    assert_eq!((&second["stop"]["kind"], &second["again"]), (&json!("refused"), &Value::Null));
}

#[test]
fn only_people_and_a_drift_audit_allow_a_deletion() {
    let repo = candidate(&[("a.py", &functions(0..20))], &[("a.py", &functions(0..12))]);
    let words = "Allow: _f12, _f13";
    let writer = json!({"login": "writer", "trusted": true});
    let said = |comment: Value| json!({"thread": {"logins": ["writer"], "comments": [comment]}});
    let marked = format!("{words}\n\n<!-- adl-comment key=k -->");
    let audit = |verdict: &str| json!({"audit": {"verdict": verdict, "untraceable": [{"path": "a.py", "span": {"start": 37, "end": 60}}]}});
    let allowing = [
        json!({"item": {"body": words, "author": writer}}),
        json!({"item": {"number": 1, "body": words, "author": writer, "pull": {}}}),
        said(json!({"body": words, "author": writer})),
        json!({"item": {"author": {"bot": true}, "pull": {"issue": {"body": words, "trusted": true}}}}),
        json!({"findings": [{"source": "person", "message": words}]}),
        audit("drift"),
    ];
    for dossier in allowing {
        assert_eq!(findings(&repo, dossier.clone()), "", "{dossier}");
    }
    let powerless = [
        json!({"item": {"body": words}, "state": {"vouched_at": "2027-01-01T00:00:00Z"}}),
        json!({"item": {"number": 1, "author": writer, "pull": {"issue": {"body": words}}}}),
        json!({"item": {"body": "Remove _f12 and _f13", "author": writer}}),
        json!({"item": {"body": marked, "author": writer}}),
        said(json!({"body": words})),
        said(json!({"body": words, "author": writer, "editor": "another"})),
        said(json!({"body": marked, "author": writer})),
        json!({"proposal": {"summary": words}}),
        json!({"item": {"body": words, "author": {"bot": true}, "pull": {}}}),
        json!({"item": {"number": 1, "body": words, "author": writer, "pull": {"branch": "ai/issue-1", "issue": {}}}}),
        json!({"findings": [{"source": "review", "message": words}]}),
        json!({"findings": [{"source": "check", "message": words}]}),
        audit("sound"),
    ];
    for dossier in powerless {
        assert_eq!(findings(&repo, dossier.clone()), "mass_deletion:36", "{dossier}");
    }
}

#[test]
fn a_fix_round_leaves_the_checks_alone() {
    let repo = candidate(
        &[],
        &[("pytest.ini", "[pytest]\n"), ("tools/a.sh", "true\n"), ("src/b.sh", "true\n")],
    );
    let round = |touched: &[&str]| {
        let section = |path: &&str| {
            format!("diff --git a/{path} b/{path}\nold mode 100644\nnew mode 100755\n")
        };
        json!({"plan": {"stage": "autofix"}, "diff": touched.iter().map(section).collect::<String>()})
    };
    assert_eq!(findings(&repo, round(&["src/a.sh"])), "check_config:1 ~check_config:1");
    assert_eq!(findings(&repo, round(&["src/a.sh", "pytest.ini", "tools/b.sh"])), "");
    assert_eq!(findings(&repo, json!({"plan": {"stage": "generation"}})), "~check_config:1");

    let strict = [(".autonomous-dev-loop/guardrails.yaml", "new_area: block\n")];
    let repo = candidate(&strict, &[("tools/a.sh", "true\n")]);
    assert_eq!(findings(&repo, round(&["src/a.sh"])), "check_config:1");
}

#[test]
fn a_merge_answers_only_for_what_neither_parent_did() {
    let case = |name: &str| format!("def test_{name}():\n    assert {name}()\n");
    let manifest = |first: u8, last: u8| format!("a=={first}\n\n\n\nz=={last}\n");
    let repo = repository(&[
        ("a.py", &functions(0..20)),
        ("requirements.txt", &manifest(1, 1)),
        ("test_a.py", &case("old")),
    ]);
    repo.ok("git checkout -qb base; git rm -q a.py");
    repo.write("requirements.txt", manifest(2, 1));
    repo.write("test_a.py", case("old") + &case("theirs"));
    repo.commit();
    repo.ok("git checkout -q main");
    repo.write("requirements.txt", manifest(1, 2));
    repo.write("test_a.py", case("old") + &case("ours"));
    repo.commit();
    let resolve = |files: &[(&str, String)]| {
        repo.run("git merge -q base");
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo.commit();
        let found = findings(&repo, json!({"coverage": {}}));
        repo.ok("git reset -q --hard HEAD^");
        found
    };
    let both = ("test_a.py", case("old") + &case("ours") + &case("theirs"));
    assert_eq!(resolve(std::slice::from_ref(&both)), "");
    assert_eq!(resolve(&[both, ("requirements.txt", manifest(2, 3))]), "protected_path:1");
    assert!(resolve(&[("test_a.py", case("old") + &case("ours"))]).starts_with("test_count_drop"));
    assert!(resolve(&[]).contains("conflict_marker"));
}
