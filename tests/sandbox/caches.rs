use super::{OUTPUT, STATUS, commit_check, for_each_user};

const INSTALL: &str = "setup: test -d node_modules || { mkdir node_modules; echo old > node_modules/lib; echo >> @/tmp/installs; }
sandbox: {write: [@/tmp]}";

#[test]
fn one_branch_cannot_change_the_packages_that_another_is_checked_with() {
    let tricks = [
        "echo healed >> node_modules/lib",
        "cp -p node_modules/lib was; echo new > node_modules/lib; touch -r was node_modules/lib",
        "rm node_modules/lib",
        "mkdir node_modules/added",
        "ln -s lib node_modules/added",
        "mkdir -p ~/.cache/shop ~/.cargo; touch ~/.cache/shop/added ~/.cargo/config.toml $TMPDIR/added",
    ];
    let broken = "! { [ \"$(cat node_modules/lib; ls node_modules $TMPDIR | grep added)\" = old ] \
                  && [ ! -e ~/.cache/shop ] && [ ! -e ~/.cargo/config.toml ]; }";
    for trick in tricks {
        for_each_user(|place| {
            commit_check(&place, trick, INSTALL);
            assert_eq!(place.ok(STATUS), "pass", "{trick}");
            commit_check(&place, broken, INSTALL);
            let verdict =
                "echo '{}' | check-run --fresh --jq '.evidence.checks[] | [.result, .flaky]'";
            assert_eq!(place.ok(verdict), "[\"fail\",null]", "{trick}");
        });
    }
}

#[test]
fn packages_builds_and_downloads_are_there_for_the_second_run() {
    for_each_user(|place| {
        let script = "ls {target/debug,~/.cargo/registry,~/.cache/pip}/x 2>/dev/null | grep -c x
            for folder in target/debug ~/.cargo/registry ~/.cache/pip node_modules/.cache; do mkdir -p $folder; touch $folder/x; done";
        commit_check(&place, script, INSTALL);
        assert_eq!(
            place.ok(&format!("{OUTPUT}; {OUTPUT}; grep -c '' ../tmp/installs")),
            "0\n\n3\n\n1"
        );
    });
}

#[test]
fn a_package_changed_through_a_hard_link_is_downloaded_again() {
    for_each_user(|place| {
        let setup = "setup: mkdir -p ~/.cache/uv .venv; test -e ~/.cache/uv/lib || echo good > ~/.cache/uv/lib; ln -f ~/.cache/uv/lib .venv/";
        commit_check(&place, "cat .venv/lib; echo spoilt > .venv/lib", setup);
        assert_eq!(place.ok(&format!("{OUTPUT}; {OUTPUT}")), "good\n\ngood");
    });
}
