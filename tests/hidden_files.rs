//! Files that hold credentials, or that a git filter holds, are named and never shown or rewritten.

use adl_testkit::{Ran, Testbed};

const SECRET: &str = "walrus-tusk-77";
/// Keeps every prompt, approves every review, and answers the rest from `~/STAGE`, then `~/again`.
const MODEL: &str = r#"#!/usr/bin/env bash
cat >> ~/prompts
case $ADL_STAGE in
  validation) echo '{"valid":true,"score":95,"blockers":[],"warnings":[],"suggested_ac":[]}' ;;
  review) echo '{"summary":"Read.","findings":[],"verdict":"APPROVE","risks":[
    {"axis":"robustness","risk":"STEP may be read early"},{"axis":"side_effects","risk":"importers see a new STEP"}]}' ;;
  *) cat ~/reply; [[ ! -e ~/again ]] || mv ~/again ~/reply ;;
esac
"#;

fn repository(files: &[(&str, &str)]) -> Testbed {
    let mut bed = adl_testkit::testbed!();
    bed.write("../home/model", MODEL);
    bed.write("../home/prompts", "");
    bed.set("ADL_LLM_COMMAND", "~/model");
    // Under a credential's name, the value would be redacted for that reason alone.
    bed.set("WORD", SECRET);
    bed.write("app.py", "STEP = 1\n");
    files.iter().for_each(|(path, text)| bed.write(path, text.replace('@', SECRET)));
    bed.commit();
    bed
}

/// `private/` is stored in ROT13, which stands in for encryption.
fn encrypting() -> Testbed {
    let bed = repository(&[(".gitattributes", "private/** filter=rot diff=rot\n")]);
    bed.ok("for key in filter.rot.clean filter.rot.smudge; do git config $key 'tr a-z n-za-m'; done
        git config diff.rot.textconv 'tr a-z n-za-m <'; mkdir private; echo \"plan $WORD\" > private/plan.txt");
    bed.commit();
    bed
}

fn whole(path: &str, text: &str) -> String {
    format!("{{\"summary\":\"Write it\"}}\n{path}\n<<<<<<< FILE\n{text}\n>>>>>>> END\n")
}

fn edit(path: &str, search: &str) -> String {
    format!(
        "{{\"summary\":\"Edit it\"}}\n{path}\n<<<<<<< SEARCH\n{search}\n=======\nSTEP = 2\n>>>>>>> REPLACE\n"
    )
}

fn build(bed: &Testbed, reply: String) -> Ran {
    bed.pipe("patch-build --reply -", reply)
}

fn stored(bed: &Testbed, path: &str, text: &str) -> String {
    let ran = build(bed, whole(path, text));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let commit = ran.json()["patch"]["commit"].as_str().expect("a commit").to_owned();
    bed.run(&format!("git cat-file blob {commit}:{path}")).stdout
}

#[track_caller]
fn assert_says(ran: &Ran, status: i32, words: &str) {
    ran.assert_ends(status, words);
    assert!(!ran.stdout.contains(SECRET) && !ran.stderr.contains(SECRET), "{ran:?}");
}

/// In no prompt, post, record or saved dossier.
#[track_caller]
fn assert_kept_secret(bed: &Testbed) {
    assert_eq!(bed.run("grep -rl \"$WORD\" ~/prompts .git/adl").stdout, "");
}

#[test]
fn a_review_names_a_credential_file_and_still_reaches_a_verdict() {
    let cluster = format!("kind: Config\n{}users:\n- user:\n    token: @\n", "# note\n".repeat(9));
    for (change, path) in [
        ("echo \"DB_PASS=$WORD\" > .env.local", ".env.local"),
        ("echo \"DB_PASS=$WORD\" > .env.local; git add .", ".env.local"),
        ("echo B=2 >> .env; git commit -qam more", ".env"),
        ("git mv .env settings.py; echo B=2 >> settings.py", "settings.py"),
        ("printf 'A=\\377%s\\n' \"$WORD\" >> .env", ".env"),
        // The lines that give the file away are far from the hunk.
        ("echo '    name: me' >> cluster.yaml", "cluster.yaml"),
    ] {
        let bed = repository(&[(".env", "HOST=db\nLOGIN=@\n"), ("cluster.yaml", &cluster)]);
        bed.ok(&format!("git switch -qc topic; {change}; echo 'STEP = 2' > app.py"));
        let before = bed.ok("git status -s; git diff HEAD | cksum");
        assert_says(&bed.run("adl review"), 0, "this file holds credentials");
        assert_says(&bed.run("adl review --json"), 0, "Not shown: it holds credentials");
        assert!(bed.ok("cat ~/prompts").contains(&format!("{path} (holds credentials)")));
        assert_kept_secret(&bed);
        assert_eq!(bed.ok("git status -s; git diff HEAD | cksum"), before);
    }
}

#[test]
fn a_piped_diff_loses_the_lines_in_every_tool() {
    let bed = repository(&[(".env", "LOGIN=@\n")]);
    bed.ok("git rm -q .env; echo 'STEP = 2' > app.py; git show HEAD:.env > ../.env");
    for diff in ["git diff HEAD", "git diff HEAD --color", "{ diff -uN ../.env .env; git diff; }"] {
        for tool in ["diff-budget", "repo-context review", "prompt-fit review", "guardrail-check"] {
            let ran = bed.run(&format!("{diff} | {tool}"));
            assert!(!ran.stdout.contains(SECRET) && !ran.stderr.contains(SECRET), "{ran:?}");
        }
        assert_says(
            &bed.run(&format!("{diff} | prompt-fit review")),
            0,
            ".env (holds credentials)",
        );
    }
    // What is left of the diff still applies.
    bed.ok("git diff HEAD --full-index | diff-budget --jq .diff > ../left; git reset -q --hard; git apply ../left");
    assert_eq!(bed.ok("git status -s"), " D .env\n M app.py");
}

#[test]
fn a_key_in_a_credential_file_still_blocks() {
    let bed = repository(&[]);
    bed.write(".env", format!("A=ghp_{}\n", "a1".repeat(18)));
    assert_says(&bed.run("adl check"), 1, "a secret was added");
}

#[test]
fn a_model_that_asks_for_a_credential_file_gets_its_name_and_the_file_stays() {
    let bed =
        repository(&[(".env", "DATABASE_URL=@\n"), (".env.example", "DATABASE_URL=sample\n")]);
    bed.write("../home/reply", r#"{"summary":"","need_files":[".env",".env.example","app.py"]}"#);
    bed.write("../home/again", edit("app.py", "STEP = 1"));
    bed.ok("adl issue 'The database url is wrong' --body 'See DATABASE_URL.'; adl run 1");
    let prompts = bed.ok("cat ~/prompts");
    assert!(prompts.contains(".env is not shown: it holds credentials"), "{prompts}");
    assert!(prompts.contains("DATABASE_URL=sample"));
    assert_kept_secret(&bed);
    assert_eq!(bed.ok("git diff --name-only main ai/issue-1"), "app.py");
}

#[test]
fn a_model_neither_writes_a_credential_file_nor_learns_its_nearest_lines() {
    let bed = repository(&[(".env", "DATABASE_URL=@\n")]);
    for reply in [edit(".env", "DATABASE_URL=x"), whole(".env", "A=1"), whole("b/.env", "A=1")] {
        assert_says(&build(&bed, reply), 1, "only a person can see or write this file");
    }
}

#[test]
fn an_agents_change_to_a_credential_file_is_refused_and_its_kept_patch_is_safe() {
    let mut bed = repository(&[(".env", "LOGIN=@\n")]);
    bed.set("ADL_AGENT_COMMAND", "echo B=2 >> .env; echo 'STEP = 2' > app.py");
    bed.ok("adl issue 'Advance the step' --body 'To 2.'");
    assert_says(&bed.run("adl run 1"), 1, "hidden_file");
    assert_says(&bed.run("adl show 1"), 0, "+STEP = 2");
    assert_kept_secret(&bed);
}

#[test]
fn a_conflict_in_a_hidden_file_goes_to_a_person_and_a_clean_merge_keeps_it_whole() {
    for path in [".env", "private/plan.txt"] {
        let bed = encrypting();
        bed.ok(&format!(
            "echo \"A=$WORD\" > {path}; git add .; git commit -qm add; git branch topic; git branch clean
            echo B=1 >> {path}; git commit -qam main
            git switch -q topic; echo B=2 >> {path}; git commit -qam topic"
        ));
        assert_says(&bed.run("adl conflicts --base main"), 1, "only a person can see or write");
        assert_eq!(bed.ok("cat ~/prompts"), "");

        bed.ok("git switch -q clean; echo 'STEP = 2' > app.py; git commit -qam clean");
        let merged = bed.run("adl conflicts --base main --json");
        assert_says(&merged, 0, "Not shown");
        let commit = merged.json()["patch"]["commit"].as_str().expect("a commit").to_owned();
        assert_eq!(bed.ok(&format!("git diff --name-only main {commit}")), "app.py");
        assert_kept_secret(&bed);
    }
}

#[test]
fn the_attribute_shows_or_hides_a_file_and_a_change_cannot_show_its_own() {
    let bed = repository(&[(".gitattributes", "*.tfvars adl-show\nlocal.py -adl-show\n")]);
    bed.ok("echo 'size = 3' > a.tfvars; echo \"A = '$WORD'\" > local.py
        echo \"A=$WORD\" > .env; echo '.env adl-show' >> .gitattributes");
    let ran = bed.run("forge-call read --branch | prompt-fit review");
    assert_says(&ran, 0, "+size = 3");
    assert_says(&ran, 0, "local.py (holds credentials)");

    bed.ok("git switch -qc topic");
    bed.commit();
    bed.write("../reply", edit(".env", "A=x"));
    let fix = r#"{"range": {"head": "topic", "base_tip": "main"}, "item": {}, "context": {"files": [{"path": ".env"}]}}"#;
    assert_says(&bed.pipe("prompt-fit generation", fix), 0, "File withheld");
    assert_says(&bed.pipe("patch-build --reply ../reply", fix), 1, "only a person");
}

#[test]
fn a_password_in_an_address_is_masked_and_the_lines_around_it_can_be_edited() {
    let bed = repository(&[]);
    let url = format!("URL = 'postgres://shop:{SECRET}@db/shop'\n");
    bed.write("app.py", format!("{url}STEP = 1\n"));
    bed.commit();
    bed.write("../home/reply", edit("app.py", "STEP = 1"));
    bed.ok("adl issue 'Advance STEP in app.py' --body 'To 2.'; adl run 1");
    assert!(bed.ok("cat ~/prompts").contains("postgres://shop:[redacted]@db/shop"));
    assert_kept_secret(&bed);
    assert_eq!(bed.ok("git show ai/issue-1:app.py"), format!("{url}STEP = 2"));
    let written_back = whole("app.py", "URL = 'postgres://shop:[redacted]@db/shop'");
    assert_says(&build(&bed, written_back), 1, "hides text that must stay");
}

/// `private/plan.txt` holds the secret, under a filter that is set up.
fn assert_filter_is_honoured(mut bed: Testbed) {
    for reply in [
        whole("private/new.txt", "A"),
        whole("private/plan.txt", "A"),
        edit("private/plan.txt", "plan"),
    ] {
        assert_says(&build(&bed, reply), 1, "held by LFS or another git filter");
    }
    let context = r#"{"item": {"title": "Change private/plan.txt"}}"#;
    let ran = bed.pipe("repo-context generation | prompt-fit generation", context);
    assert_says(&ran, 0, "File withheld (held by LFS or another git filter): private/plan.txt");

    bed.ok(
        "echo \"more $WORD\" | tee private/new.txt >> private/plan.txt; echo 'STEP = 2' > app.py",
    );
    let named = "private/plan.txt (held by LFS or another git filter)";
    assert_says(&bed.run("git diff | prompt-fit review"), 0, named);
    assert_says(&bed.run("forge-call read --branch | prompt-fit review"), 0, named);
    let snapshot = bed.ok("forge-call read --branch --jq .range.head");
    assert_eq!(
        bed.ok(&format!("git rev-parse {snapshot}^{{tree}}")),
        bed.ok("git add -A; git write-tree")
    );

    bed.ok("git reset -q --hard; adl issue 'Add a plan' --body 'Under private.'");
    bed.set("ADL_AGENT_COMMAND", "mkdir -p private; echo new > private/new.txt");
    assert_says(&bed.run("adl run 1"), 1, "hidden_file");
    assert_eq!(bed.ok("git branch --list 'ai/*'"), "");
    assert_kept_secret(&bed);
}

#[test]
fn an_agent_is_not_given_decrypted_files_and_they_stay_in_its_commit() {
    let mut bed = encrypting();
    bed.set("ADL_AGENT_COMMAND", "test ! -e private/plan.txt && echo 'STEP = 2' > app.py");
    bed.ok("adl issue 'Advance the step' --body 'To 2.'; adl run 1");
    assert_eq!(bed.ok("git diff --name-only main ai/issue-1"), "app.py");
}

#[test]
fn an_encrypting_filter_is_honoured() {
    assert_filter_is_honoured(encrypting());
}

fn filtered_by(setup: &str) -> Testbed {
    let bed = repository(&[]);
    bed.ok(&format!("{setup}; mkdir private; echo \"plan $WORD\" > private/plan.txt"));
    bed.commit();
    assert!(!bed.run("git cat-file blob HEAD:private/plan.txt").stdout.contains(SECRET));
    bed
}

#[test]
#[ignore = "needs git-crypt"]
fn git_crypt_is_honoured() {
    let setup =
        "git-crypt init; echo 'private/** filter=git-crypt diff=git-crypt' > .gitattributes";
    assert_filter_is_honoured(filtered_by(setup));
}

#[test]
#[ignore = "needs git-lfs"]
fn git_lfs_is_honoured() {
    assert_filter_is_honoured(filtered_by("git lfs install --local; git lfs track 'private/**'"));
}

#[test]
fn a_filter_that_is_not_set_up_is_never_passed_over() {
    let attributes = "private/** filter=git-crypt\n*.ipynb filter=nbstripout\n";
    for (path, refusal) in
        [("private/a.txt", "git filter"), ("a.ipynb", "not set up on this machine")]
    {
        let mut bed = repository(&[(".gitattributes", attributes)]);
        assert_says(&build(&bed, whole(path, "{}")), 1, refusal);
        bed.set("ADL_AGENT_COMMAND", format!("mkdir private; echo '{{}}' > {path}"));
        assert_says(&bed.run("adl issue 'Add it' --body 'A file.'; adl run 1"), 1, refusal);
        assert_eq!(bed.ok("git branch --list 'ai/*'"), "");
    }
    let bed = repository(&[(".gitattributes", attributes)]);
    bed.ok("mkdir private; echo \"$WORD\" > private/a.txt; : > .gitattributes");
    assert_says(&bed.run("forge-call read --branch"), 0, "Not shown");
}

#[test]
fn a_pointer_is_never_edited_even_with_no_attribute() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n",
        "0".repeat(64)
    );
    let bed = repository(&[("rows.csv", &pointer)]);
    assert_says(&build(&bed, whole("rows.csv", "a,b")), 1, "held by LFS");
}

#[test]
fn text_is_stored_as_git_would_under_the_base_commits_attributes() {
    let attributes = "*.up filter=upper adl-show\n*.bad filter=broken adl-show\n*.id ident\n\
        *.ps1 working-tree-encoding=UTF-16LE\n*.old working-tree-encoding=ISO-8859-1\n*.bat eol=crlf\n";
    let bed = repository(&[(".gitattributes", attributes)]);
    bed.ok("git config filter.upper.clean 'tr a-z A-Z'; git config filter.broken.clean false; rm .gitattributes");
    assert_eq!(stored(&bed, "a.up", "quiet"), "QUIET\n");
    assert_eq!(stored(&bed, "a.id", "$Id: 1234 $"), "$Id$\n");
    assert_eq!(stored(&bed, "a.ps1", "é"), "é\n");
    assert_eq!(stored(&bed, "a.bat", "a\r\nb"), "a\nb\n");
    assert_says(&build(&bed, whole("a.old", "→")), 1, "git cannot store it");
    assert_says(&build(&bed, whole("a.bad", "a")), 1, "git cannot store it");
}
