//! The bare repositories: served by `git http-backend`, and asked where a pull request stands.

use std::path::Path;

use adl_git::Repo;

use crate::fake_github::{Pull, REPOSITORY, State};
use crate::http::{Request, Response};

pub fn create(folder: &Path, slug: &str) {
    std::fs::create_dir_all(folder).expect("a folder for the repositories");
    let args = ["init", "--quiet", "--bare", "--template=", "-b", "main", &format!("{slug}.git")];
    Repo::at(folder).bytes(args).expect("a bare repository");
}

/// Anyone may fetch; a push needs the token of someone with write access.
pub fn serve(state: &mut State, request: &Request, login: Option<String>) -> Response {
    let is_push =
        [&request.path, &request.query].iter().any(|part| part.ends_with("git-receive-pack"));
    match &login {
        None if is_push => return Response::error(401, "Authentication required"),
        Some(login) if is_push && !state.writers.contains(login) => {
            return Response::error(403, "Permission denied");
        }
        Some(login) if is_push && request.method == "POST" => state.pushers.push(login.clone()),
        _ => {}
    }
    // Tests play branch rules with hooks.
    let mut backend =
        Repo::at(&state.folder).command(["-c", "core.hooksPath=hooks", "http-backend"]);
    backend.env("GIT_PROJECT_ROOT", &state.folder).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REQUEST_METHOD", request.method.as_str()),
        ("PATH_INFO", &request.path),
        ("QUERY_STRING", &request.query),
        ("REMOTE_USER", login.as_deref().unwrap_or_default()),
        ("CONTENT_TYPE", request.header("content-type")),
        ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
        ("GIT_PROTOCOL", request.header("git-protocol")),
    ]);
    let printed = adl_git::output(&mut backend, &request.body).expect("git runs").stdout;
    let Some(end) = printed.windows(4).position(|bytes| bytes == b"\r\n\r\n") else {
        return Response::error(500, "git http-backend failed");
    };
    let head = String::from_utf8_lossy(&printed[..end]);
    let header = |name| head.lines().find_map(|line| line.strip_prefix(name));
    let status = header("Status: ").and_then(|status| status.get(..3)?.parse().ok());
    Response::new(status.unwrap_or(200), printed[end + 4..].to_vec())
        .with("content-type", header("Content-Type: ").unwrap_or("text/plain"))
}

impl State {
    pub(crate) fn repo(&self) -> Repo {
        Repo::at(self.folder.join(format!("{REPOSITORY}.git")))
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        self.repo().commit(&format!("refs/heads/{branch}")).expect("git runs")
    }

    /// Brings `refs/pull/N/head` up to date with the branch, in a fork or here, and returns it.
    pub(crate) fn head(&self, number: u64, pull: &Pull) -> String {
        let source =
            self.folder.join(format!("{}.git", pull.fork.as_deref().unwrap_or(REPOSITORY)));
        let name = format!("refs/pull/{number}/head");
        let refspec = format!("+refs/heads/{}:{name}", pull.branch);
        // A deleted branch leaves the ref where it was.
        let _ = self.repo().bytes(["fetch", "--quiet", &source.to_string_lossy(), &refspec]);
        self.repo().commit(&name).expect("git runs").expect("the branch once existed")
    }
}
