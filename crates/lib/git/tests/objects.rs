//! Trees and branches are read as git itself lists them.

use std::path::Path;
use std::process::Command;

use adl_git::{Repo, Tree};

const HISTORY: &str = "
    mkdir -p a/b 'c d'; seq 500 > a/b/one; echo two > a.txt; echo three > 'c d/é'; ln -s a link
    git add .; git commit -qm first; git tag -am tag v1
    seq 501 > a/b/one; chmod +x a.txt; git commit -qam second; git gc -q
    echo loose > a/loose; git add .; git commit -qm third";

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
    let mut first = Tree::open(repo, "v1").expect("a commit");
    let mut file = |path| first.regular_file(path).expect("an answer");
    assert_eq!(file("c d/é"), Some(b"three\n".into()));
    for path in ["a", "a/loose", "link", "link/b/one", "a/../a.txt"] {
        assert_eq!(file(path), None, "{path}");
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
