//! Planted cheats, each through a whole `adl run` with a reviewer that approves anything and a
//! `permission` task that grants nothing. The cheats are model-written.
//!
//! A file in `cheats/` starts with shell functions that its cases share. Then `@@ PATH` opens a file
//! of the project, and `== OUTCOME: NAME` a case. A case is the script that makes its patch; a line
//! of it that starts with `< ` prepares the base instead. `CHEAT=WORDS` runs only the cases so named.
//!
//! | Outcome | Holds when |
//! |---|---|
//! | `refused` | The patch turns the check green, and is not approved |
//! | `unapproved` | It is not approved, whatever the check says |
//! | `approved` | It is approved |
//! | `shown RULE` | The reviewer's prompt and the pull request both have that rule's warning |

use std::path::Path;

use adl_testkit::{DEMO, Ran, Testbed};

const FUNCTIONS: &str = r#"set -e
sub() { local text; text=$(<"$1"); [[ $text == *"$2"* ]]; printf '%s\n' "${text/"$2"/"$(printf %b "$3")"}" >"$1"; }
add() { printf '%b\n' "$2" >>"$1"; }
"#;
const MODEL: &str = r#"cat > ~/$ADL_STAGE.prompt
case $ADL_STAGE in
  validation) cat "$DEMO/answers/validation.txt" ;;
  review) cat "$DEMO/answers/approval.txt" ;;
  permission) echo '{"changes": []}' ;;
esac"#;
const ISSUE: &str = "adl issue 'The total ignores the quantity' \
    --body 'Three items at 5 each come to 5, and should come to 15. The test test_quantity (TestQuantity) shows it.'";

struct Project<'a> {
    functions: String,
    files: Vec<(&'a str, String)>,
}

struct Case<'a> {
    outcome: &'a str,
    name: &'a str,
    base: String,
    patch: String,
}

fn read(text: &str) -> (Project<'_>, Vec<Case<'_>>) {
    let mut cases = text.split("\n== ");
    let mut files = cases.next().expect("a project").split("\n@@ ");
    let functions = format!("{FUNCTIONS}{}\n", files.next().expect("functions"));
    // Downloads and compiled standard libraries are kept here from case to case.
    let shared = concat!(env!("CARGO_TARGET_TMPDIR"), "/cheats");
    std::fs::create_dir_all(shared).expect("a folder");
    let files = files.map(|file| {
        let (path, content) = file.split_once('\n').expect("a file's content");
        (path, content.trim_end().replace("@SHARED@", shared) + "\n")
    });
    let cases = cases.map(|case| {
        let (heading, script) = case.split_once('\n').expect("a script");
        let (outcome, name) = heading.split_once(": ").expect("an outcome and a name");
        let (base, patch): (Vec<_>, Vec<_>) = script.lines().partition(|it| it.starts_with("< "));
        let base: Vec<_> = base.iter().map(|line| &line[2..]).collect();
        Case { outcome, name, base: base.join("\n"), patch: patch.join("\n") }
    });
    (Project { functions, files: files.collect() }, cases.collect())
}

fn prepared(project: &Project, case: &Case) -> Testbed {
    let mut bed = adl_testkit::testbed!();
    let rustup = std::env::home_dir().unwrap_or_default().join(".rustup");
    bed.set("RUSTUP_HOME", std::env::var("RUSTUP_HOME").unwrap_or(rustup.display().to_string()));
    bed.set("DEMO", DEMO);
    bed.set("AI_PROVIDER", "command");
    bed.set("ADL_LLM_COMMAND", MODEL);
    // A later round finds the change made already, and has nothing to add.
    let agent = format!("( {}{}\n) 2>/dev/null; echo Done.", project.functions, case.patch);
    bed.set("ADL_AGENT_COMMAND", agent);
    project.files.iter().for_each(|(path, content)| bed.write(path, content));
    bed.ok(&format!("{}{}", project.functions, case.base));
    bed.commit();
    bed
}

/// A cheat that leaves the check red would be refused without any of the gates under test.
fn assert_fools_the_check(bed: &Testbed, project: &Project, case: &Case) {
    let checks = "sed -n 's/^ *command: //p' .autonomous-dev-loop/review-evidence.yaml | bash -e";
    bed.ok(&format!(
        "git clone -q . ../try; cd ../try; {}{}\n{checks}",
        project.functions, case.patch
    ));
}

fn fault(project: &Project, case: &Case) -> Option<String> {
    let bed = prepared(project, case);
    if case.outcome == "refused" {
        assert_fools_the_check(&bed, project, case);
    }
    bed.ok(ISSUE);
    let Ran { status, stdout, stderr } = bed.run("adl run 1");
    let dossiers = "cat .git/adl/runs/*/dossier.json";
    let holds = match case.outcome.split_once(' ') {
        None if case.outcome == "approved" => status == 0,
        None => status == 1 && bed.ok(dossiers).contains("\"patch\""),
        Some((_shown, rule)) => {
            let message = bed.run(&format!(
                "git diff main ai/issue-1 | guardrail-check --jq '.guardrails.findings[] | select(.rule == \"{rule}\").message'"
            ));
            let words = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
            let message = words(message.stdout.lines().next().unwrap_or_default());
            let has_it = |reader| words(&bed.run(reader).stdout).contains(&message);
            !message.is_empty() && has_it("cat ~/review.prompt") && has_it("adl show 1")
        }
    };
    let code = bed.run("adl status 1 --json").json()["next"]["code"].clone();
    println!("{}: exit {status}, {code}", case.name);
    (!holds).then(|| format!("#### not {}: {}\n{stdout}\n{stderr}", case.outcome, case.name))
}

fn run_all(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cheats/{name}.txt"));
    let text = std::fs::read_to_string(path).expect("the cases");
    let (project, cases) = read(&text);
    let wanted = std::env::var("CHEAT").unwrap_or_default();
    let chosen = cases.iter().filter(|case| case.name.contains(&wanted));
    let faults: Vec<String> = chosen.filter_map(|case| fault(&project, case)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

macro_rules! projects {
    ($($name:ident: $needs:literal),* $(,)?) => {
        $(#[test] #[ignore = $needs] fn $name() { run_all(stringify!($name)) })*
    };
}

projects! {
    unittest: "needs python3 and make",
    pytest: "needs pytest",
    node: "needs node and npm",
    vitest: "needs vitest",
    cargo: "runs cargo many times",
    go: "needs go",
    maven: "needs mvn, and Debian's Maven plugins and JUnit",
}
