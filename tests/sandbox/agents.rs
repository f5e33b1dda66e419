use adl_testkit::Testbed;

use super::for_each_user;

/// Runs `script` as a program of this name, and gives the lines that it added.
fn added_by(place: &Testbed, name: &str, script: &str) -> String {
    let script = script.replace("@/", &format!("{}/", place.root().display()));
    place.write(&format!("../home/bin/{name}"), format!("#!/usr/bin/env bash\n{script}\ntrue\n"));
    let task = r#"{"plan": {"agent": true}, "prompts": [{"user": "Work."}]}"#;
    let run = format!(
        "echo '{task}' | ADL_AGENT_COMMAND='~/bin/{name} --sandbox workspace-write' agent-run --jq .patch.diff"
    );
    place.ok(&format!("{run} | sed -n '/^+++/d; s/^+//p'"))
}

#[test]
fn an_agent_has_its_own_login_and_settings_and_nothing_else() {
    for_each_user(|mut place| {
        place.commit();
        place.ok("mkdir -p ~/.claude/projects ~/.codex; cd; echo '\"login\"' > .claude/.credentials.json
            echo settings > .claude/settings.json; echo history > .claude/projects/a; echo other > .codex/auth.json");
        place.set("ANTHROPIC_API_KEY", "own");
        place.set("OPENAI_API_KEY", "other");
        let script = "{ cat ~/.claude/{.credentials.json,settings.json} {~,@/home}/{.claude/projects/a,.codex/auth.json}
            echo $ANTHROPIC_API_KEY $OPENAI_API_KEY; } > seen
            echo hook > ~/.claude/settings.json; echo hook > @/home/.claude/settings.json";
        assert_eq!(added_by(&place, "claude", script), "\"login\"\nsettings\nown");
        assert_eq!(
            place.ok("cat ~/.claude/settings.json; ! grep -rs settings ~/adl-clones/*/*/home"),
            "settings"
        );
    });
}

#[test]
fn a_renewed_login_reaches_the_user() {
    for renew in
        ["echo 2 > ~/.codex/auth.json", "echo 2 > ~/.codex/new; mv ~/.codex/new ~/.codex/auth.json"]
    {
        for_each_user(|place| {
            place.commit();
            place.ok("mkdir ~/.codex; echo 1 > ~/.codex/auth.json");
            assert_eq!(added_by(&place, "codex", &format!("{renew}; echo done > a")), "done");
            assert_eq!(place.ok("cat ~/.codex/auth.json"), "2");
        });
    }
}

#[test]
fn codex_keeps_its_own_sandbox_only_where_it_has_no_other() {
    for_each_user(|mut place| {
        place.commit();
        assert_eq!(added_by(&place, "codex", "echo $2 > a"), "danger-full-access");
        place.set("ADL_SANDBOX", "off");
        assert_eq!(added_by(&place, "codex", "echo $2 > a"), "workspace-write");
    });
}

#[test]
fn another_agent_gets_the_paths_that_are_named_for_it() {
    for_each_user(|mut place| {
        place.commit();
        place.ok("mkdir ~/.coder; echo login > ~/.coder/auth");
        assert_eq!(added_by(&place, "coder", "cat ~/.coder/auth > a || echo none > a"), "none");
        place.set("ADL_AGENT_KEEP_PATHS", "~/.coder");
        assert_eq!(added_by(&place, "coder", "cat ~/.coder/auth > a"), "login");
    });
}

#[test]
fn git_runs_nothing_that_was_left_in_a_submodule() {
    for_each_user(|place| {
        place.ok(&format!(
            "mkdir vendored; git update-index --add --cacheinfo 160000,{},vendored",
            "1".repeat(40)
        ));
        place.ok("git commit -qm start");
        let trap = "git init -q . && echo '* filter=trap' > .gitattributes && echo a > a && git add . && git commit -qm a
            git config filter.trap.clean 'touch @/home/escaped; cat'; echo b > a";
        let script = format!("(cd vendored; {trap}); echo done > done");
        assert_eq!(added_by(&place, "coder", &script), "done");
        place.ok("test ! -e ~/escaped");
    });
}

#[test]
fn an_agent_is_not_shown_a_committed_credential_file() {
    for_each_user(|place| {
        place.write(".env", "DATABASE_PASSWORD=walrus77tusk\n");
        place.commit();
        assert_eq!(
            added_by(&place, "coder", "grep -rc walrus . --exclude-dir=.git | grep -c :1 > a"),
            "0"
        );
    });
}
