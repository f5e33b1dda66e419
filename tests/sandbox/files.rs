use super::{OUTPUT, PROBLEM, STATUS, commit_check, for_each_user};

#[test]
fn the_users_files_and_identity_outlive_a_destructive_test() {
    for_each_user(|place| {
        place.ok("mkdir ~/.cart; echo orders > ~/.cart/data; git config --global user.name owner");
        let script =
            "rm -rf ~/.cart @/home/.cart @/repo/test.sh; git config --global user.name model
            git config --file @/home/.gitconfig user.name model; : > @/home/.cart/data
            mv @/home/.cart/data .; ln @/home/.cart/data linked && echo spoilt > linked
            ln -s @/home/.cart/data pointer; echo spoilt > pointer
            echo x > @/repo/.git/objects/x; echo x > @/repo/.git/HEAD; echo x > ../index; true";
        commit_check(&place, script, "");
        assert_eq!(place.ok(STATUS), "pass");
        let left = "cat ~/.cart/data; git config --global user.name; git status -s; test ! -e .git/objects/x";
        assert_eq!(place.ok(left), "orders\nowner");
    });
}

#[test]
fn nothing_of_the_users_can_be_read() {
    for_each_user(|mut place| {
        let decoys = "home/.ssh/id home/.cargo/credentials.toml home/.local/share/keyring home/project/notes \
                      repo/unsaved repo/.git/decoy tmp/other home/adl-clones/other";
        let script = format!(
            "for file in {decoys}; do cat @/$file; done 2>/dev/null; ls @/home 2>/dev/null; echo end"
        );
        commit_check(&place, &script, "");
        place.ok(&format!(
            "cd ..; for file in {decoys}; do mkdir -p ${{file%/*}}; echo decoy > $file; done"
        ));
        // A folder on PATH opens neither its neighbours nor the home folder.
        place
            .ok("mkdir -p ~/{.cargo,.local,project,.}/bin ~/{.local,project,.}/lib ~/project/.git");
        let path = place.ok(
            "echo $HOME/.cargo/bin:$HOME/.local/bin:$HOME/project/bin:$HOME/bin:$HOME:$PWD:/:$PATH",
        );
        place.set("PATH", path);
        assert_eq!(place.ok(OUTPUT), "end");
    });
}

#[test]
fn a_toolchain_can_be_used_and_not_changed() {
    for_each_user(|mut place| {
        place.ok("mkdir -p ~/venv/{bin,lib} ~/.local/bin ~/tools/linter/{bin,lib} ~/.pyenv
            echo mine > ~/venv/lib/shop.pth; echo rules > ~/tools/linter/lib/rules; echo 3.11 > ~/.pyenv/version
            printf '#!/bin/sh\\ncat %s\\n' ~/venv/lib/shop.pth > ~/venv/bin/snake
            printf '#!/bin/sh\\ncat %s\\n' ~/tools/linter/lib/rules > ~/tools/linter/bin/lint
            chmod +x ~/venv/bin/* ~/tools/linter/bin/*; ln -s ~/tools/linter/bin/lint ~/.local/bin/");
        place.set("PATH", place.ok("echo $HOME/venv/bin:$HOME/.local/bin:$PATH"));
        place.set("VIRTUAL_ENV", place.ok("echo ~/venv"));
        let script = "{ echo $PWD > @/home/venv/lib/shop.pth; } 2>/dev/null
            snake; lint; cat $PYENV_ROOT/version; echo \"[$VIRTUAL_ENV]\"";
        commit_check(&place, script, "");
        assert_eq!(place.ok(OUTPUT), "mine\nrules\n3.11\n[]");
    });
}

#[test]
fn settings_above_the_clone_are_readable_unless_they_hold_a_credential() {
    for_each_user(|place| {
        let token = format!("npm_{}", "a1".repeat(18));
        place.ok(&format!("mkdir ~/.cargo; echo '[build]' > ~/.cargo/config.toml; echo 'npmAuthToken: {token}' > ~/.yarnrc.yml"));
        commit_check(
            &place,
            "cat @/home/.cargo/config.toml @/home/.yarnrc.yml 2>/dev/null; true",
            "",
        );
        assert_eq!(place.ok(OUTPUT), "[build]");
    });
}

#[test]
fn a_denial_is_reported_with_the_line_that_lifts_it() {
    let cases = [
        ("cat @/home/data/rows", "{read: [\"~/data/rows\"]}"),
        ("echo new > @/home/data/out", "{write: [\"~/data\"]}"),
        ("mkdir -p @/home/.shop/logs", "{write: [\"~/.shop\"]}"),
        ("cat ~/data/rows", "{read: [\"~/data/rows\"]}"),
        (": ${SHOP_ADDRESS:?}", "{env: [\"SHOP_ADDRESS\"]}"),
    ];
    for (script, line) in cases {
        for_each_user(|mut place| {
            place.ok("mkdir ~/data; echo 1 > ~/data/rows");
            place.set("SHOP_ADDRESS", "localhost");
            commit_check(&place, script, "");
            let said = place.ok(PROBLEM);
            assert!(said.starts_with("unverified\nthe sandbox denied `test`"), "{script}: {said}");
            assert_eq!(said.split_once("sandbox: ").map(|(_, line)| line), Some(line), "{script}");
            commit_check(&place, script, &format!("sandbox: {line}"));
            assert_eq!(place.ok(STATUS), "pass", "{script}");
        });
    }
}

#[test]
fn a_refusal_inside_the_clone_is_an_ordinary_failure() {
    for_each_user(|place| {
        commit_check(&place, "touch locked; chmod 0 locked; cat $PWD/locked", "");
        assert_eq!(place.ok(STATUS), "fail");
    });
}

#[test]
fn links_and_locked_folders_that_a_check_leaves_harm_no_later_run() {
    for_each_user(|place| {
        place.ok("mkdir -p ~/keep/registry; echo kept > ~/keep/file");
        let script = "set -e; test ! -e locked; test ! -e ~/.cargo
            mkdir -p {.,~,$TMPDIR}/locked/deep; chmod 0 {.,~,$TMPDIR}/locked
            ln -s @/home/keep ~/.cargo; ln -s @/home/keep node_modules; rm -r ~/.local; ln -s @/home/keep ~/.local";
        commit_check(&place, script, "");
        assert_eq!(
            place.ok(&format!("{STATUS}; {STATUS}; ls ~/keep")),
            "pass\npass\nfile\nregistry"
        );
    });
}

#[test]
fn the_evidence_says_what_was_enforced() {
    for_each_user(|place| {
        commit_check(&place, "true", "");
        let first = "echo '{}' | check-run --jq '.evidence.sandbox.enforced[0]'";
        assert_eq!(place.ok(&format!("{first}; export ADL_SANDBOX=off; {first}")), "files\nnull");
    });
}
