//! The `adl` command, with the demo's sample as the repository and its scripted answers as the model.

use std::fs;

use adl_testkit::fake_github::{FakeGitHub, MAINTAINER, REPOSITORY, token};
use adl_testkit::{Testbed, testbed};

/// Everything of the user's that a run has to leave alone.
const USERS_OWN: &str = "git status --porcelain --branch; git diff; git diff --cached; git stash list; git rev-parse HEAD";

fn sample() -> Testbed {
    let bed = testbed!().with_demo_model();
    bed.ok(r#"cp -R "$DEMO"/sample/. ."#);
    bed.commit();
    bed
}

fn with_issue() -> Testbed {
    let bed = sample();
    assert_eq!(bed.ok(r#"adl issue 'Wrong order' --body-file "$DEMO/issue.md""#), "1");
    bed
}

fn asked(bed: &Testbed) -> String {
    bed.ok("touch ~/asked; xargs < ~/asked")
}

#[test]
fn the_demo_needs_no_key_and_no_repository() {
    let ran = testbed!().run("cd; adl demo 2>&1");
    ran.assert_ends(0, "the answers are scripted");
    let mut rest = ran.stdout.as_str();
    for step in [
        "== validate",
        "== generate",
        ".github/workflows/test.yml",
        "== review",
        "== fix",
        "== review",
    ] {
        rest = rest.split_once(step).unwrap_or_else(|| panic!("no {step} in {}", ran.stdout)).1;
    }
    assert!(rest.contains("+expect yes 2027.09.1 2027.08.1"), "{rest}");
}

#[test]
fn a_run_ends_approved_and_touches_nothing_of_the_users() {
    let bed = with_issue();
    bed.ok("git checkout -qb mine; echo a >> test.sh; git stash -q; mkdir sub; echo b > sub/new");
    bed.ok("echo c >> version.sh; git add version.sh; echo d >> version.sh");
    let before = bed.ok(USERS_OWN);
    bed.run("cd sub; adl run '#1'").assert_ends(0, "ai/issue-1");
    assert_eq!(bed.ok(USERS_OWN), before);
    assert_eq!(asked(&bed), "validation generation generation review autofix review");
    assert_eq!(bed.ok("git rev-list --count main..ai/issue-1"), "2");
    assert_eq!(
        bed.ok("ls .git/adl/runs/*/dossier.json .git/adl/runs/*/trace.jsonl | wc -l").trim(),
        "10"
    );

    let thread = bed.ok("adl show 1");
    assert_eq!(bed.run("adl run 1 --json").json()["next"]["status"], "approved");
    assert_eq!((bed.ok("adl show 1"), asked(&bed).split(' ').count()), (thread, 6));
}

#[test]
fn an_interrupted_run_resumes_and_keeps_others_off_meanwhile() {
    let bed = with_issue();
    let before = bed.ok(USERS_OWN);
    let ran = bed.run(
        r#"mkfifo ~/asking
        ADL_LLM_COMMAND='[ $ADL_STAGE != review ] || { echo > ~/asking; sleep 600; }; '$ADL_LLM_COMMAND adl run 1 &
        read -r < ~/asking; adl fix 1; kill $!; wait $!"#,
    );
    ran.assert_ends(143, "the same command resumes");
    assert!(ran.stderr.contains("another adl is working on #1"), "{ran:?}");
    assert_eq!((bed.ok(USERS_OWN), bed.ok("ls $TMPDIR")), (before, String::new()));
    bed.ok("adl run 1");
    assert_eq!(asked(&bed), "validation generation generation review autofix review");
}

#[test]
fn suggested_criteria_are_added_once_and_only_when_accepted() {
    let mut bed = sample();
    bed.write(
        "../home/model",
        r#"#!/usr/bin/env bash
        prompt=$(cat)
        [[ $ADL_STAGE != validation || $prompt == *'1.10.0 is newer'* ]] && exec bash "$DEMO/model.sh" <<<"$prompt"
        echo '{"valid":false,"score":40,"blockers":["B1 none"],"warnings":[],"suggested_ac":["1.10.0 is newer"]}'"#,
    );
    bed.set("ADL_LLM_COMMAND", "~/model");
    bed.ok("adl issue 'Wrong order' --body 'See version.sh'");
    bed.run("adl run 1").assert_ends(1, "--accept-criteria");
    bed.ok("adl run 1 --accept-criteria; adl run 1 --accept-criteria");
    let body = &bed.run("adl status 1 --json").json()["item"]["body"];
    assert_eq!(body, "See version.sh\n\n## Acceptance criteria\n\n- [ ] 1.10.0 is newer");
}

#[test]
fn a_dry_run_leaves_the_item_and_the_branches_as_they_were() {
    let bed = with_issue();
    bed.ok("adl validate 1");
    let before = bed.ok("adl show 1; git branch");
    bed.run("adl run 1 --dry-run").assert_ends(0, "would push");
    assert_eq!(bed.ok("adl show 1; git branch"), before);
}

#[test]
fn mistakes_in_the_setup_are_told_before_anything_is_posted() {
    let bed = with_issue();
    let before = bed.ok("adl show 1");
    bed.run("ADL_LLM_COMMAND= adl run 1").assert_ends(2, "validate needs a model");
    bed.run("AI_PROVIDER=grok adl run 1").assert_ends(2, "AI_PROVIDER");
    bed.run("adl run 9").assert_ends(2, "no item 9");
    bed.run("cd; adl run 1").assert_ends(2, "not a git repository");

    bed.write(".autonomous-dev-loop/growth.yaml", "\nnonsense: 1\n");
    bed.run("adl config").assert_ends(0, "differs from the default branch's copy");
    bed.commit();
    bed.run("adl run 1").assert_ends(2, "growth.yaml:2: nonsense");
    bed.ok("git reset -q --hard HEAD~");
    assert_eq!((bed.ok("adl show 1"), asked(&bed)), (before, String::new()));
}

#[test]
fn a_tool_that_dies_is_reported_on_the_thread_with_what_was_spent() {
    let bed = with_issue();
    bed.ok("adl validate 1");
    // A function of that name takes the tool's place in the script.
    bed.write("../home/broken", "patch-build() { cat > /dev/null; return 139; }\n");
    let ran = bed.run("BASH_ENV=~/broken adl run 1");
    ran.assert_ends(2, "died without a result");
    assert!(!ran.stderr.contains("the input is empty"), "{ran:?}");
    assert!(bed.ok("adl show 1").contains("died without a result"));
    assert!(ran.stderr.contains("In all:"), "{ran:?}");
}

#[test]
fn phases_run_one_at_a_time_in_other_clones_and_upload_no_secret() {
    let mut bed = with_issue();
    bed.set("ADL_STATE_DIR", bed.repo().join(".git/adl").display());
    bed.set("MY_TOKEN", "part by part, as numbers, in secret");
    bed.ok("adl validate 1; adl comment 1 'part by part, as numbers, in secret'");
    bed.ok("git clone -q --no-local . ../second; git clone -q --no-local . ../third
        adl generate 1 --phase plan > ~/1
        (cd ../second; adl generate 1 --phase propose < ~/1 > ~/2)
        (cd ../third; adl generate 1 --phase verify < ~/2 > ~/3)
        adl generate 1 --phase verify=$HOME/3,publish < ~/2 > ~/4");
    assert_eq!(
        bed.ok("git log -1 --format=%s ai/issue-1"),
        "Compare versions part by part, as numbers"
    );
    assert_eq!(bed.run("grep -rl 'in secret' ~/? .git/adl/runs").stdout, "");
    bed.run("adl validate 1 --phase verify < ~/1").assert_ends(2, "validate has no phase verify");
}

#[test]
fn a_missing_verify_job_pushes_nothing() {
    let bed = with_issue();
    bed.ok("adl validate 1; adl generate 1 --phase plan,propose > ~/proposed");
    bed.run("adl generate 1 --phase verify=nowhere,publish < ~/proposed");
    assert_eq!(bed.ok("git branch --list 'ai/*'"), "");
    assert!(bed.ok("adl show 1").contains("cannot adopt"));
}

#[test]
fn check_and_review_read_uncommitted_work_and_post_nothing() {
    let bed = sample();
    assert_eq!(bed.run("adl check; adl review").status, 0);
    bed.write("broken.json", "{\"a\": \n");
    bed.run("adl check").assert_ends(1, "broken.json");
    assert_eq!(bed.run("adl check --staged").status, 0);
    assert_eq!(
        bed.run("adl check --format sarif").json()["runs"][0]["results"][0]["ruleId"],
        "syntax_error"
    );
    bed.run("adl check --base nowhere").assert_ends(2, "nowhere");

    bed.ok(r#"rm broken.json; patch-build --reply - --jq .patch.diff < "$DEMO/answers/generation.txt" | git apply"#);
    let failed = bed.run("ADL_LLM_COMMAND=false adl review");
    assert!(failed.status == 2 && !failed.stdout.contains("passed"), "{failed:?}");
    bed.run("adl review").assert_ends(1, "read as octal");
    assert_eq!((asked(&bed), bed.ok("adl list --json")), ("review".into(), "[]".into()));
}

#[test]
fn conflicts_on_a_branch_leave_a_merge_to_take_and_need_no_model() {
    let bed = sample();
    bed.ok(
        r"printf '# Changes\n\n- first\n' > CHANGELOG.md; git add -A; git commit -qm log; git branch mine
        echo '- theirs' >> CHANGELOG.md; git commit -qam theirs
        git checkout -q mine; echo '- ours' >> CHANGELOG.md; git commit -qam ours",
    );
    let before = bed.ok(USERS_OWN);
    let said = bed.ok("ADL_LLM_COMMAND= adl conflicts --base main");
    assert_eq!(bed.ok(USERS_OWN), before);
    bed.ok(said.lines().last().unwrap());
    let merged = fs::read_to_string(bed.repo().join("CHANGELOG.md")).unwrap();
    assert!(merged.contains("- ours\n") && merged.contains("- theirs\n"), "{merged}");
}

#[test]
fn items_are_opened_edited_listed_and_closed() {
    let bed = sample();
    bed.ok("git checkout -qb mine; git commit -q --allow-empty -m 'My work'; git checkout -q main");
    assert_eq!(bed.ok("echo text | adl issue --body-file - -- -first; adl pr mine"), "1\n2");
    bed.ok("EDITOR='sed -i.old s/first/renamed/' adl edit 1; adl edit 1 --add-label bug; adl comment 1 -1");
    assert_eq!(bed.ok("adl list"), "#1    issue  -renamed  [bug]\n#2    pull   My work");
    assert_eq!(bed.run("adl show 1 --json").json()["item"]["body"], "text");
    bed.ok("adl reset 2; adl close 1");
    assert_eq!(bed.ok("adl list"), "#2    pull   My work");
    assert!(bed.ok("adl show 2").contains("/adl reset"));
}

#[test]
fn init_is_safe_to_run_again() {
    let bed = testbed!();
    bed.ok("git checkout -qb release/2");
    bed.write("go.mod", "module shop\n");
    bed.commit();
    bed.ok("adl init --dry-run");
    assert_eq!(bed.ok("git status --porcelain"), "");
    bed.run("adl init --source acme/adl@main").assert_ends(2, "a branch can move");

    bed.run("adl init --source acme/adl@v1.0.0").assert_ends(0, "cost money");
    let conflicts = bed.ok("cat .github/workflows/adl-conflicts.yml");
    assert!(conflicts.contains("uses: acme/adl/.github/workflows/change.yml@v1.0.0"));
    assert!(conflicts.contains(r#"branches: ["release/2"]"#) && !conflicts.contains("uses: ./"));

    bed.ok("for file in .github/workflows/adl-fix.yml .autonomous-dev-loop/*; do echo '# mine' >> $file; done");
    let updated = bed.ok("adl init --update --source acme/adl@v2.0.0");
    assert!(updated.contains("updated    .github/workflows/adl-review.yml"), "{updated}");
    assert_eq!(bed.ok("grep -rl '^# mine' .github .autonomous-dev-loop | wc -l").trim(), "2");
}

#[test]
fn init_finds_each_ecosystems_commands() {
    let package = r#"{"scripts": {"test": "jest"}, "devDependencies": {"prettier": "3"}}"#;
    for (files, expected) in [
        (&[("Cargo.toml", "")][..], &["cargo fmt --all", "cargo test --workspace"][..]),
        (
            &[("package.json", package), ("package-lock.json", "")],
            &["npm ci", "prettier", "npm run test"],
        ),
        (
            &[("package.json", package), ("pnpm-lock.yaml", ""), ("go.mod", "")],
            &["pnpm run test", "go test"],
        ),
        (
            &[("pyproject.toml", "[project]\n[tool.ruff]\n")],
            &["-e . ruff pytest", ".venv/bin/pytest"],
        ),
        (
            &[("pyproject.toml", ""), ("uv.lock", "")],
            &["pipx install uv", "uv run --frozen pytest"],
        ),
        (&[("pom.xml", "")], &["mvn --batch-mode test"]),
        (&[("Shop.sln", "")], &["dotnet test"]),
        (&[("Makefile", "all:\r\ntest: all\r\n")], &["make test"]),
        (
            &[("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#)],
            &["checks: {}"],
        ),
    ] {
        let bed = testbed!();
        files.iter().for_each(|(name, text)| bed.write(name, text));
        bed.ok("adl init");
        bed.commit();
        let config = bed.ok("adl config");
        assert!(expected.iter().all(|command| config.contains(command)), "{expected:?}\n{config}");
    }
}

#[test]
fn doctor_tries_the_model_and_the_checks() {
    let bed = sample();
    bed.run("adl doctor").assert_ends(0, "`bash test.sh` passes on main; only its exit code");
    bed.run("ADL_LLM_COMMAND=false adl doctor").assert_ends(1, "FAIL  model");
    bed.run("ADL_LLM_COMMAND= adl doctor").assert_ends(1, "fix: set ANTHROPIC_API_KEY");
    bed.write("test.sh", "echo it broke; exit 1\n");
    bed.commit();
    bed.run("adl doctor").assert_ends(1, "it broke");
    bed.write(".autonomous-dev-loop/loop.yaml", "fix: mine\n");
    bed.commit();
    bed.run("adl doctor").assert_ends(1, "loop.yaml:1: fix");
}

#[test]
fn with_a_token_init_makes_the_labels_and_doctor_looks_at_github() {
    let mut bed = sample();
    let github = FakeGitHub::start(&bed.root().join("github"));
    github.env().into_iter().for_each(|(name, value)| bed.set(name, value));
    bed.set("GITHUB_TOKEN", token(MAINTAINER));
    bed.ok(&format!("git push -q ../github/{REPOSITORY}.git main"));
    bed.ok("adl init --dry-run");
    assert_eq!(github.state().writes(), [""; 0]);
    bed.run("adl init").assert_ends(0, "--update --source");
    assert!(github.state().labels.contains_key("ready-for-dev"));
    bed.run("adl doctor").assert_ends(1, "do not name adl's repository");

    bed.ok("adl init --update --source acme/adl");
    github.state().secrets.push("GROQ_API_KEY".into());
    bed.run("adl doctor").assert_ends(0, "GROQ_API_KEY");
    github.state().quirks.actions_may_not_open_or_approve = true;
    bed.run("adl doctor").assert_ends(1, "pull requests");
}

#[test]
fn a_run_that_only_answers_a_command_is_not_headed_as_a_stage() {
    let bed = with_issue();
    let ran = bed.run("adl comment 1 '/adl stop'; adl run 1");
    ran.assert_ends(1, "== commands on #1");
    assert!(!ran.stderr.contains("== validate"), "{ran:#?}");
}

#[test]
fn every_help_has_an_example_and_adl_takes_its_own() {
    let bed = testbed!();
    let commands =
        bed.ok("adl --help | sed -n '/^Commands/,/^  help/s/^  \\([a-z]*\\) .*/adl \\1/p'");
    let tools = bed.ok(concat!("ls '", env!("CARGO_MANIFEST_DIR"), "/crates/bin'"));
    let programs = commands.lines().chain(tools.lines().map(|main| main.trim_end_matches(".rs")));
    assert!(commands.contains("adl doctor"), "{commands}");
    for program in programs.filter(|program| *program != "adl help") {
        let help = bed.ok(&format!("{program} --help"));
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(program), "{program} --help shows no example");
        // `--help` is reached only when all that stands before it is understood.
        for call in examples.lines().filter_map(|line| line.trim().strip_prefix("adl ")) {
            let call = call.split(['|', '>', '&']).next().unwrap().split("  ").next().unwrap();
            bed.ok(&format!("adl {call} --help"));
        }
    }
}

#[test]
fn every_program_has_completions_and_a_man_page() {
    let bed = testbed!();
    bed.ok(
        "adl man man; adl completions bash --dir bash; adl completions bash | cmp - bash/adl.bash",
    );
    for main in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/crates/bin")).unwrap() {
        let path = main.unwrap().path();
        let name = path.file_stem().unwrap().display();
        bed.ok(&format!("test -s man/{name}.1; bash -n bash/{name}.bash"));
    }
}
