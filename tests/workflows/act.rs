//! The real workflow files under `act`, against the fake GitHub.

use adl_testkit::fake_github::{ACTIONS, FakeGitHub, MAINTAINER, Pull, REPOSITORY, token};
use adl_testkit::{Ran, Testbed};
use serde_json::{Value, json};

const ISSUE: &str = include_str!("../../crates/cli/demo/issue.md");

struct Runner {
    bed: Testbed,
    github: FakeGitHub,
    /// Options for `act` that set the repository's variables and secrets.
    settings: String,
    runs: usize,
}

impl Runner {
    /// The demo's sample is the repository, and its scripted answers are the model.
    fn start() -> Self {
        let mut bed = super::with_source();
        super::release(&mut bed);
        let github = FakeGitHub::start(&bed.root().join("github"));
        bed.set("TEST_ROOT", bed.root().display().to_string());
        bed.ok(&format!(
            r#"cp -R "$SOURCE"/crates/cli/demo/sample/. .; git add -A; git commit -qm sample
            git push -q ../github/{REPOSITORY}.git main
            mkdir ../adl; cp -R "$SOURCE"/{{.github,scripts,Cargo.toml}} ../adl
            cp -R ../adl/.github .
            # act does not know this key.
            grep -v '^cache-mode:' ../adl/.github/workflows/job.yml > .github/workflows/job.yml"#
        ));
        let settings = r#"--var "ADL_LLM_COMMAND=bash $SOURCE/crates/cli/demo/model.sh""#.into();
        Self { bed, github, settings, runs: 0 }
    }

    /// Runs one workflow to its end, and returns the names of the jobs that left a dossier.
    fn run(&mut self, workflow: &str, event: &str, sender: &str, payload: Value) -> String {
        let ran = self.attempt(workflow, event, sender, payload);
        assert_eq!(ran.status, 0, "{workflow}\n{}", ran.stderr);
        ran.stdout.trim().to_owned()
    }

    fn attempt(&mut self, workflow: &str, event: &str, sender: &str, mut payload: Value) -> Ran {
        self.runs += 1;
        let kind = if sender == ACTIONS { "Bot" } else { "User" };
        payload["sender"] = json!({"login": sender, "type": kind});
        payload["repository"] = json!({"default_branch": "main", "full_name": REPOSITORY});
        self.bed.write("../event.json", payload.to_string());
        let variables = self.github.env().into_iter().filter(|(name, _)| name.ends_with("_URL"));
        let variables: String =
            variables.map(|(name, url)| format!(" --env {name}={url}")).collect();
        let (run, settings, token) = (self.runs, &self.settings, token(ACTIONS));
        self.bed.run(&format!(
            r#"set -e; for pin in $(grep -o 'actions/[a-z-]*@[0-9a-f]*' .github/workflows/job.yml | sort -u); do
              action=${{pin%@*}}
              set -- "$@" --local-repository "$pin=$SOURCE/tests/workflows/stand-ins/${{action#*/}}"
            done
            ACT_DISABLE_VERSION_CHECK=1 PATH=${{PATH#*:}} act {event} "$@" {settings} {variables} \
              -W .github/workflows/{workflow} -e ../event.json -P ubuntu-latest=-self-hosted \
              --action-offline-mode --no-cache-server --no-skip-checkout --container-daemon-socket - \
              --env GITHUB_REPOSITORY={REPOSITORY} --env GITHUB_RUN_ID={run} --env TEST_ROOT="$TEST_ROOT" \
              --var ADL_RELEASES_URL="$RELEASES" -s 'GITHUB_TOKEN={token}' >&2
            mkdir -p ../artifacts/{run}; cd ../artifacts/{run}; ls | sed 's/^dossier-//; s/-1$//' | xargs"#
        ))
    }

    /// Opens the issue, then starts each dispatched workflow as GitHub would.
    fn work_on_issue(&mut self) -> Vec<String> {
        let number = self.github.state().open_issue(MAINTAINER, "1.10.0 counts as older", ISSUE);
        let opened = json!({"action": "opened", "issue": {"number": number}});
        let mut story = vec![format!(
            "validate: {}",
            self.run("adl-validate.yml", "issues", MAINTAINER, opened)
        )];
        loop {
            let Some(next) = self.github.state().dispatches.pop() else { return story };
            assert!(story.len() < 8, "the loop does not end: {story:#?}");
            let inputs = json!({"inputs": {"number": next.number}});
            let jobs = self.run(&next.workflow, "workflow_dispatch", &next.by, inputs);
            story.push(format!(
                "{}: {jobs}",
                next.workflow.trim_start_matches("adl-").trim_end_matches(".yml")
            ));
        }
    }

    fn assert_approved(&self) {
        let pull = self.github.state().item(2).clone();
        assert!(pull.labels.contains(&"review-approved".into()), "{pull:#?}");
        assert!(pull.body.contains("Closes #1") && pull.pull.is_some_and(|pull| !pull.draft));
    }
}

#[test]
#[ignore = "needs act"]
fn an_opened_issue_becomes_an_approved_pull_request() {
    let mut runner = Runner::start();
    let expected = [
        "validate: propose publish",
        "generate: plan propose publish verify",
        "review: plan propose publish verify",
        "fix: plan propose publish verify",
        "review: plan propose publish verify",
    ];
    assert_eq!(runner.work_on_issue(), expected);
    runner.assert_approved();

    // The loop's own comment wakes no job, and a person's push event for the same head writes nothing.
    let writes = runner.github.state().writes();
    let comment =
        json!({"action": "created", "issue": {"number": 2, "pull_request": {"url": "2"}}});
    assert_eq!(runner.run("adl-fix.yml", "issue_comment", ACTIONS, comment), "");
    let head = json!({"repo": {"full_name": REPOSITORY}});
    let pushed = json!({"action": "synchronize", "pull_request": {"number": 2, "head": head}});
    assert_eq!(runner.run("adl-review.yml", "pull_request", MAINTAINER, pushed), "plan publish");
    assert_eq!(runner.github.state().writes(), writes);
}

#[test]
#[ignore = "needs act"]
fn an_agent_whose_first_commit_is_red_gets_the_repair_jobs() {
    let mut runner = Runner::start();
    let agent = r#"#!/usr/bin/env bash
        [[ $AGENT_API_KEY == the-agents-own && -z $GH_TOKEN$GROQ_API_KEY ]] || exit 1
        if grep -q 'FAIL  1.10.0'; then
          echo 'is_newer() { local IFS=.; local a=($1) b=($2); ((10#${a[0]} * 100 + 10#${a[1]} > b[0] * 100 + b[1])); }' > version.sh
        fi
        sed -i.old 's/^exit /expect yes 1.10.0 1.9.0; exit /' test.sh && rm test.sh.old"#;
    runner.bed.write("../agent", agent);
    runner.settings += r#" --var ADL_AGENT_COMMAND="$TEST_ROOT/agent" --var AI_PROVIDER=command --var AI_PROVIDER_FALLBACK=none \
        -s AGENT_API_KEY=the-agents-own -s GROQ_API_KEY=not-for-the-agent"#;
    let expected = [
        "validate: propose publish",
        "generate: agent plan propose publish repair repair-agent reverify verify",
        "review: plan propose publish verify",
    ];
    let story = runner.work_on_issue();
    assert_eq!(story, expected);
    runner.assert_approved();
}

#[test]
#[ignore = "needs act"]
fn a_changed_expectation_is_put_to_a_job_that_has_a_key_and_costs_no_second_patch() {
    let mut runner = Runner::start();
    let agent = r#"#!/usr/bin/env bash
        echo 'is_newer() { ((10#${1//./} >= 10#${2//./})); }' > version.sh
        sed -i.old 's/expect no 1.2.3/expect yes 1.2.3/' test.sh && rm test.sh.old"#;
    let model = r#"#!/usr/bin/env bash
        [[ $ADL_STAGE == permission ]] || exec bash "$1"
        [[ $JOB_NAME == permit ]] &&
          echo '{"changes": [{"number": 1, "quote": "1.10.0 counts as older", "asked": true}]}'"#;
    runner.bed.write("../agent", agent);
    runner.bed.write("../model", model);
    runner.settings =
        r#"--var "ADL_LLM_COMMAND=$TEST_ROOT/model $SOURCE/crates/cli/demo/model.sh" \
        --var ADL_AGENT_COMMAND="$TEST_ROOT/agent""#
            .into();
    let expected = [
        "validate: propose publish",
        "generate: agent permit plan propose publish verify",
        "review: plan propose publish verify",
    ];
    assert_eq!(runner.work_on_issue(), expected);
    runner.assert_approved();
}

#[test]
#[ignore = "needs act"]
fn a_conflict_is_swept_up_and_a_fork_gets_only_the_gates() {
    let mut runner = Runner::start();
    runner.bed.ok(&format!(
        r"printf '# Changes\n\n- first\n' > CHANGELOG.md; git add CHANGELOG.md; git commit -qm log
        git checkout -qb ai/issue-9; echo '- ours' >> CHANGELOG.md; git commit -qam ours
        git checkout -qb theirs main; echo '{{' > broken.json; git add broken.json; git commit -qm broken
        git checkout -q main; echo '- theirs' >> CHANGELOG.md; git commit -qam theirs
        git push -q ../github/{REPOSITORY}.git main ai/issue-9; git clone -q --bare . ../github/visitor/shop.git"
    ));
    let pull =
        |branch: &str| Pull { branch: branch.into(), base: "main".into(), ..Pull::default() };
    runner.github.state().open_pull(ACTIONS, "Ours", "", pull("ai/issue-9"));
    runner.run("adl-conflicts.yml", "push", MAINTAINER, json!({"ref": "refs/heads/main"}));
    let next = runner.github.state().dispatches.remove(0);
    runner.run(
        &next.workflow,
        "workflow_dispatch",
        ACTIONS,
        json!({"inputs": {"number": next.number}}),
    );
    runner
        .bed
        .ok(&format!("git -C ../github/{REPOSITORY}.git merge-base --is-ancestor main ai/issue-9"));

    let fork = Pull { fork: Some("visitor/shop".into()), ..pull("theirs") };
    runner.github.state().open_pull("visitor", "Theirs", "", fork);
    let writes = runner.github.state().writes();
    let head = json!({"repo": {"full_name": "visitor/shop"}});
    let opened = json!({"action": "opened", "pull_request": {"number": 2, "head": head}});
    let gates = runner.attempt("adl-review.yml", "pull_request", "visitor", opened);
    assert!(gates.status != 0 && gates.stderr.contains("file=broken.json"), "{}", gates.stderr);
    assert_eq!(runner.github.state().writes(), writes);
}

#[test]
#[ignore = "needs act"]
fn install_reset_and_close_do_their_one_job() {
    let mut runner = Runner::start();
    runner.bed.write(
        ".github/workflows/adl-install.yml",
        "on: workflow_dispatch\njobs:\n  install:\n    uses: ./.github/workflows/install.yml\n    \
         secrets: { AI_PR_TOKEN: '${{ secrets.AI_PR_TOKEN }}' }\n",
    );
    runner.settings +=
        &format!(" --var ADL_REPOSITORY=acme/adl -s AI_PR_TOKEN={}", token(MAINTAINER));
    runner.run("adl-install.yml", "workflow_dispatch", MAINTAINER, json!({}));
    let branch = runner.github.state().item(1).pull.clone().unwrap().branch;
    let hub = format!("git -C ../github/{REPOSITORY}.git");
    let caller = runner.bed.ok(&format!("{hub} show {branch}:.github/workflows/adl-fix.yml"));
    assert!(
        caller
            .contains(&format!("uses: acme/adl/.github/workflows/change.yml@{}", super::RELEASED))
    );
    assert!(runner.github.state().labels.contains_key("ready-for-dev"));

    runner.run(
        "adl-reset.yml",
        "workflow_dispatch",
        MAINTAINER,
        json!({"inputs": {"number": "1"}}),
    );
    let comments = runner.github.state().item(1).comments.clone();
    assert!(comments.iter().any(|comment| comment.body.contains("reset")), "{comments:#?}");

    runner.github.state().item(1).closed = true;
    let head = json!({"repo": {"full_name": REPOSITORY}});
    let closed = json!({"action": "closed", "pull_request": {"number": 1, "head": head}});
    runner.run("adl-closed.yml", "pull_request", MAINTAINER, closed);
    assert!(runner.bed.ok(&format!("{hub} log -p adl-metrics")).contains("closed"));
}

#[test]
#[ignore = "needs act"]
fn a_run_that_takes_the_place_of_a_waiting_one_dispatches_it_again() {
    let mut runner = Runner::start();
    runner.github.state().open_issue(MAINTAINER, "1.10.0 counts as older", ISSUE);
    runner.run(
        "adl-validate.yml",
        "issues",
        MAINTAINER,
        json!({"action": "opened", "issue": {"number": 1}}),
    );
    let cancelled = std::mem::take(&mut runner.github.state().dispatches);
    assert_eq!(cancelled.len(), 1);
    runner.github.state().comment(1, "visitor", "Me too");
    let comment = json!({"action": "created", "issue": {"number": 1}});
    runner.run("adl-validate.yml", "issue_comment", "visitor", comment);
    assert_eq!(runner.github.state().dispatches, cancelled);
}
