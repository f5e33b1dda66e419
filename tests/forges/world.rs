//! A repository with one commit on `main`, and the forge that it belongs to.

use std::sync::MutexGuard;

use adl_testkit::fake_github::{FakeGitHub, MAINTAINER, State, token};
use adl_testkit::{Ran, Testbed};
use serde_json::{Value, json};

pub struct World {
    pub bed: Testbed,
    pub server: Option<FakeGitHub>,
}

impl World {
    pub fn local() -> Self {
        let bed = adl_testkit::testbed!();
        bed.ok("seq 1 60 > numbers.txt");
        bed.commit();
        Self { bed, server: None }
    }

    /// `$BARE` is the server's repository, which tests write to without a token.
    pub fn github() -> Self {
        let mut bed = Self::local().bed;
        let folder = bed.root().join("github");
        let server = FakeGitHub::start(&folder);
        server.env().into_iter().for_each(|(name, value)| bed.set(name, value));
        bed.set("BARE", folder.join("acme/shop.git").display());
        bed.ok(&format!("git remote add origin {}; git push -q $BARE main", server.remote()));
        Self { bed, server: Some(server) }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.server.as_ref().expect("a test on GitHub").state()
    }

    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        self.bed.ok(script)
    }

    /// Runs a script as a person with write access.
    #[track_caller]
    pub fn person(&self, script: &str) -> String {
        self.ok(&format!("export GH_TOKEN={}; {script}", token(MAINTAINER)))
    }

    pub fn issue(&self) -> u64 {
        self.open("--title 'Count further' --body 'Up to 61.'")
    }

    /// A person's pull request from `feature`, which changes line 2 of `numbers.txt`.
    pub fn pull(&self) -> u64 {
        self.commit_on("feature", "sed -i.old '2s/.*/two/' numbers.txt; rm numbers.txt.old");
        self.open("--title 'Spell two' --branch feature")
    }

    pub fn open(&self, arguments: &str) -> u64 {
        let number = self.person(&format!("forge-call open {arguments} --jq .item.number"));
        number.parse().expect("a number")
    }

    /// Commits what `script` changes on a branch, as the forge has it or new, and publishes it.
    pub fn commit_on(&self, branch: &str, script: &str) -> String {
        let start = self.tip(branch).unwrap_or_else(|| "main".into());
        let commit = self.commit_after(&start, script);
        match branch {
            "main" => self.ok(&format!("git merge -q --ff-only {commit}")),
            _ => self.ok(&format!("git branch -f {branch} {commit}")),
        };
        self.publish(branch);
        commit
    }

    /// A commit on no branch.
    pub fn commit_after(&self, start: &str, script: &str) -> String {
        self.ok(&format!(
            "git checkout -q --detach {start}; {script}\n\
             git add -A; git commit -qm change; git rev-parse HEAD; git checkout -q main"
        ))
    }

    pub fn publish(&self, branch: &str) {
        if self.server.is_some() {
            self.ok(&format!("git push -q $BARE {branch}"));
        }
    }

    /// Where the forge has a branch.
    pub fn tip(&self, branch: &str) -> Option<String> {
        let git = "git --git-dir=${BARE:-.git}";
        let tip = self.bed.run(&format!("{git} rev-parse -q --verify refs/heads/{branch}"));
        (tip.status == 0).then(|| tip.stdout.trim().to_owned())
    }

    #[track_caller]
    pub fn read(&self, number: u64) -> Value {
        serde_json::from_str(&self.ok(&format!("forge-call read {number}"))).expect("a dossier")
    }

    pub fn bodies(&self, number: u64) -> Vec<String> {
        self.of_comments(number, "body").iter().map(|body| text(body).to_owned()).collect()
    }

    pub fn of_comments(&self, number: u64, key: &str) -> Vec<Value> {
        let dossier = self.read(number);
        let comments = dossier["thread"]["comments"].as_array().expect("comments");
        comments.iter().map(|comment| comment[key].clone()).collect()
    }

    /// Reads an item and adds actions to its dossier.
    pub fn dossier(&self, number: u64, actions: Value) -> Value {
        let mut dossier = self.read(number);
        dossier["actions"] = actions;
        dossier
    }

    pub fn try_apply(&self, dossier: &Value) -> Ran {
        self.bed.pipe("forge-call apply --dispatch", dossier.to_string())
    }

    #[track_caller]
    pub fn apply(&self, number: u64, actions: Value) -> Value {
        let ran = self.try_apply(&self.dossier(number, actions));
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        ran.json()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in:\n{text}");
}

pub fn post(key: &str, body: &str) -> Value {
    json!({"key": key, "about": "report", "body": body})
}

pub fn comment(key: &str, body: &str) -> Value {
    let mut action = post(key, body);
    action["action"] = json!("comment");
    action
}

pub fn push(branch: &str, commit: &str, expected: Option<&str>) -> Value {
    json!({"action": "push", "branch": branch, "commit": commit, "expected": expected})
}

pub fn open_pull(branch: &str) -> Value {
    json!({"action": "open_pull", "branch": branch, "base": "main", "title": "Count", "body": "Adds 61."})
}

/// A review of `feature` with a finding on each of these lines of `numbers.txt`.
pub fn review(world: &World, event: &str, lines: &[u32]) -> Value {
    let inline = lines.iter().map(|line| {
        let post = post(&format!("finding:{line}"), &format!("Wrong at {line}."));
        json!({"path": "numbers.txt", "line": line, "post": post})
    });
    json!({
        "action": "review", "head": world.tip("feature"), "event": event,
        "post": post("verdict", "The verdict."), "inline": inline.collect::<Vec<_>>(),
    })
}
