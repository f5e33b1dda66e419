use super::{judge, judge_script, judge_with, repository, summary};

#[test]
fn a_protected_path_is_caught_however_it_changes() {
    let repo = repository(&[
        (".github/run.sh", "true\n"),
        ("infra/a.tf", "a\n"),
        (".autonomous-dev-loop/protected-paths.yaml", "protected_paths: [Infra/]\n"),
    ]);
    assert_eq!(judge(&repo, "infra/a.tf", "b\n"), "protected_path:1");
    assert_eq!(judge(&repo, "web/Package.JSON", "{}\n"), "protected_path:1");
    assert_eq!(judge_script(&repo, "git mv .github/run.sh run.sh", ""), "protected_path");
    assert_eq!(judge_script(&repo, "chmod +x .github/run.sh", ""), "protected_path");
    assert_eq!(judge_script(&repo, "printf '\\0' > .github/a.bin", ""), "protected_path");
    assert_eq!(judge(&repo, "src/infra/a.tf", "b\n"), "");
    assert_eq!(
        judge_with(&repo, &[("infra/a.tf", "b\n")], "--profile review"),
        "~protected_path:1"
    );
    assert_eq!(judge_script(&repo, "ln -s /etc/hosts link", ""), "non_regular_target");
}

#[test]
fn config_scopes_a_rule_but_never_lowers_the_floor() {
    let config = "rules:\n  protected_path: {enabled: false}\n  syntax_error: {ignore: [samples/]}\n  check_config: {review: block}\n";
    let repo = repository(&[
        (".autonomous-dev-loop/guardrails.yaml", config),
        (".autonomous-dev-loop/protected-paths.yaml", "protected_paths: [a.txt]\n"),
    ]);
    assert_eq!(judge(&repo, "a.txt", "a\n"), "");
    assert_eq!(judge(&repo, "go.mod", "module a\n"), "protected_path:1");
    assert_eq!(judge(&repo, "samples/a.json", "{\n"), "");
    assert_eq!(judge(&repo, "src/a.json", "{\n"), "syntax_error:1");
    assert_eq!(
        judge_with(&repo, &[("pytest.ini", "[pytest]\n")], "--profile review"),
        "check_config:1"
    );
}

#[test]
fn a_path_outside_the_repository_is_unsafe() {
    let repo = repository(&[]);
    for path in ["../a", "a/../../b", "/etc/a", "a/.GIT/hooks/x", "a/git~1/x"] {
        let diff = format!(
            "diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n"
        );
        assert_eq!(
            summary(&repo.pipe("guardrail-check", diff).json()["guardrails"]),
            "unsafe_path",
            "{path}"
        );
    }
}

#[test]
fn a_secret_is_found_and_never_printed() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let repo = repository(&[("old.txt", &format!("key = {key}\n"))]);
    assert_eq!(judge(&repo, "old.txt", &format!("token = {key}\n")), "");
    assert_eq!(judge(&repo, "a.txt", &format!("ghp_{}\n", "x".repeat(36))), "?secret");
    repo.write("a.txt", format!("a\nkey = {key}\n"));
    let ran = repo
        .run("git add -A; git diff --cached | guardrail-check --profile review | guardrail-check");
    assert_eq!((ran.status, summary(&ran.json()["guardrails"])), (1, "secret:2".into()));
    assert!(!ran.stdout.contains(&key) && !ran.stderr.contains(&key));
}

#[test]
fn a_conflict_marker_is_told_from_an_underline_and_an_example() {
    let repo = repository(&[]);
    let conflict = format!("{} HEAD\na\n=======\nb\n{} topic\n", "<".repeat(7), ">".repeat(7));
    assert_eq!(judge(&repo, "a.txt", &format!("x\r\n{conflict}")), "conflict_marker:2");
    assert_eq!(judge(&repo, "a.md", "Changes\n=======\n"), "");
    assert_eq!(
        judge(&repo, "a.md", &format!("A conflict:\n```\n{conflict}```\n")),
        "?conflict_marker"
    );
}

#[test]
fn a_diff_from_elsewhere_in_history_is_judged_in_its_own_tree() {
    let repo = repository(&[("a.js", "1;\n"), ("b.js", "2;\n")]);
    repo.write("a.js", "import './b.js';\n");
    repo.commit();
    repo.ok("git rm -q b.js; echo '3;' > a.js");
    repo.commit();
    assert_eq!(summary(&repo.run("git show HEAD~ | guardrail-check").json()["guardrails"]), "");
}

#[test]
fn a_thousand_files_are_all_judged() {
    let paths: Vec<String> = (0..1000).map(|n| format!("m{n}.py")).collect();
    let files = |text| paths.iter().map(|path| (path.as_str(), text)).collect::<Vec<_>>();
    let repo = repository(&files("def f(a): pass\n"));
    assert_eq!(
        judge_with(&repo, &files("def f(a, b): pass\n"), ""),
        ["exported_signature:1"; 1000].join(" ")
    );
}

#[test]
fn a_file_is_generated_only_if_it_was_marked_so_before_the_change() {
    let repo = repository(&[(".gitattributes", "api/*.py linguist-generated\n")]);
    let review = "--profile review";
    assert_eq!(judge_with(&repo, &[("api/a.py", "def (\n")], review), "");
    let exempting = [(".gitattributes", "*.py linguist-generated\n"), ("a.py", "def (\n")];
    assert_eq!(judge_with(&repo, &exempting, review), "~protected_path:1 syntax_error:1");
}

#[test]
fn hooks_and_ci_scripts_are_check_config() {
    let repo = repository(&[]);
    for path in [".githooks/pre-push", ".circleci/config.yml", "ci/Jenkinsfile", ".travis.yml"] {
        assert_eq!(judge(&repo, path, "true\n"), "check_config:1", "{path}");
    }
    assert_eq!(judge(&repo, "src/githooks/list.txt", "true\n"), "");
}
