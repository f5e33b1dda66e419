//! What is read from a repository's files is what git itself says.

use std::path::Path;
use std::process::Command;

use adl_git::Repo;

const HISTORY: &str = "
    mkdir -p a/b 'c d'; seq 500 > a/b/one; echo two > a.txt; echo three > 'c d/é'; ln -s a link
    git add .; git commit -qm first; git tag -am tag v1
    seq 501 > a/b/one; chmod +x a.txt; git commit -qam second; git gc -q
    echo loose > a/loose; git add .; git commit -qm third; git tag $(git rev-parse --short=9 HEAD~1)";

fn shell(folder: &Path, script: &str) -> bool {
    let mut shell = Command::new("bash");
    shell.args(["-ec", script]).current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    for role in ["AUTHOR", "COMMITTER"] {
        shell
            .env(format!("GIT_{role}_NAME"), "a")
            .env(format!("GIT_{role}_EMAIL"), "a@example.com");
    }
    shell.output().expect("bash").status.success()
}

fn assert_agrees_with_git(repo: &Repo) {
    let id = |name: &str| repo.text(["rev-parse", name]).expect("an id");
    let (head, blob, tag) = (id("HEAD"), id("HEAD~2:a/b/one"), id("v1"));
    let paths =
        ["", "a", "a/", "a/b/one", "a/loose", "c d/é", "link", "link/b", "a//b", "/a", "no"];
    let names = [
        "HEAD",
        "HEAD~1",
        "stable",
        "v1",
        "origin/stable",
        "origin",
        "refs/heads/no",
        "config",
        "@",
        "",
        "HEAD^{commit}",
        ":0:a.txt",
        &blob,
        &blob[..8],
        "0000000",
    ];
    let names = (names.map(String::from).into_iter())
        .chain([
            format!("{tag}^{{commit}}"),
            format!("{tag}:a.txt"),
            format!("{blob}:a"),
            id("HEAD~1")[..9].into(),
        ])
        .chain(paths.iter().flat_map(|path| [format!("HEAD:{path}"), format!("{head}:{path}")]));
    let mut objects = repo.objects().expect("objects");
    for name in names {
        let said = adl_git::run(
            &mut repo.command(["cat-file", "--batch"]),
            format!("{name}\n").as_bytes(),
        );
        let said = said.expect("git answers");
        match objects.read(&name).expect("an answer") {
            Some(object) => {
                let body = said.splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
                assert!(said.starts_with(object.id.as_bytes()), "{name}");
                assert_eq!([&object.bytes[..], b"\n"].concat(), body, "{name}");
            }
            None => assert!(said.ends_with(b" missing\n"), "{name}"),
        }
    }
    let format = "--format=%(objectmode) %(objectname) %(path)";
    let listed =
        repo.text(["-c", "core.quotePath=false", "ls-tree", "-r", "--full-tree", format, "HEAD"]);
    let tree = repo.tree("HEAD").expect("a tree").into_iter();
    let tree: Vec<_> =
        tree.map(|file| format!("{:o} {} {}", file.mode, file.id, file.path)).collect();
    assert_eq!(tree.join("\n"), listed.expect("a listing"));
    assert_eq!(repo.top_level().expect("a work tree"), Path::new(&id("--show-toplevel")));
    assert_eq!(repo.commit("v1").expect("an answer"), Some(id("HEAD~2")));
    let default = repo.default_branch().expect("refs").expect("a default branch");
    assert_eq!((default.name.as_str(), default.commit), ("stable", id("stable")));
}

#[test]
fn objects_trees_and_refs_are_those_of_git_in_every_layout() {
    for options in ["", "--object-format=sha256", "--ref-format=reftable"] {
        let root = tempfile::tempdir().unwrap();
        let started = shell(root.path(), &format!("git init -q -b stable {options} source"));
        // Git has had reftables since 2.45.
        if !started && options.contains("reftable") {
            continue;
        }
        let copies = "git config uploadpack.allowFilter true; cd ..
            git clone -q --shared source shared; git -C shared worktree add -q --detach ../linked HEAD
            git clone -q --filter=blob:none \"file://$PWD/source\" partial";
        assert!(shell(&root.path().join("source"), &format!("{HISTORY}\n{copies}")));
        for place in ["source", "source/a/b", "shared", "linked", "partial"] {
            assert_agrees_with_git(&Repo::at(root.path().join(place)));
        }
    }
}
