//! A stateful GitHub on a loopback port: the REST and GraphQL calls that `forge-call` makes, and
//! git over HTTP on real bare repositories.

mod git;
mod graphql;
mod rest;
mod state;

use std::fs::File;
use std::io::{self, Write};
use std::net::TcpStream;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::json;

use crate::http::{Request, Response};
use crate::listener::Listener;
pub use state::*;

/// The repository's `OWNER/NAME`.
pub const REPOSITORY: &str = "acme/shop";
/// The login of the workflows' default token.
pub const ACTIONS: &str = "github-actions[bot]";
/// Has write access from the start. Every other person has read access.
pub const MAINTAINER: &str = "maintainer";
const TOKEN_PREFIX: &str = "fake-token-of-";

/// The token that the server knows as this login's.
pub fn token(login: &str) -> String {
    format!("{TOKEN_PREFIX}{login}")
}

/// A running server. It stops listening when dropped.
pub struct FakeGitHub {
    state: Arc<Mutex<State>>,
    _listener: Listener,
}

impl FakeGitHub {
    /// Serves the bare repositories `FOLDER/OWNER/NAME.git`. An empty [`REPOSITORY`] with the
    /// default branch `main` is made unless it is there.
    pub fn start(folder: &Path) -> Self {
        git::create(folder, REPOSITORY);
        let state = Arc::new(Mutex::new(State::new(folder)));
        let served = Arc::clone(&state);
        // An error here is a client that hung up, which is the client's business.
        let listener = Listener::start(move |stream| drop(serve(&served, stream)));
        state.lock().expect("no handler panicked").url = format!("http://{}", listener.address);
        Self { state, _listener: listener }
    }

    /// Everything the server knows, to look at or to change.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no handler panicked")
    }

    /// The address to clone, or to add as `origin`.
    pub fn remote(&self) -> String {
        format!("{}/{REPOSITORY}.git", self.state().url)
    }

    /// The variables that point `forge-call` here, with the workflows' default token.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        let url = self.state().url.clone();
        vec![
            ("ADL_FORGE", "github".into()),
            ("GITHUB_REPOSITORY", REPOSITORY.into()),
            ("GITHUB_API_URL", format!("{url}/api/v3")),
            ("GITHUB_GRAPHQL_URL", format!("{url}/api/graphql")),
            ("GITHUB_SERVER_URL", url),
            ("GITHUB_TOKEN", token(ACTIONS)),
        ]
    }
}

/// One request to a connection, and one connection at a time.
fn serve(state: &Mutex<State>, stream: TcpStream) -> io::Result<()> {
    let request = Request::read(&stream)?;
    let mut state = state.lock().expect("no handler panicked");
    let name = name_of(&request);
    let fault = state.faults.iter().position(|(wanted, _)| name.contains(wanted.as_str()));
    let fault = fault.map(|index| state.faults.remove(index).1);
    let response = match fault {
        None | Some(Fault::DropAfter | Fault::ErrorAfter) => answer(&mut state, &request),
        Some(fault) => refuse(fault, &request),
    };
    if request.path.starts_with("/api/") {
        state.requests.push(name);
        if fault.is_none() {
            log(&request, &response)?;
        }
    }
    match fault {
        Some(Fault::DropAfter) => Ok(()),
        Some(Fault::ErrorAfter) => Response::error(502, "Server Error").write(&stream),
        _ => response.write(&stream),
    }
}

/// `query Item`, `mutation Resolve`, or the method and the path under the repository.
fn name_of(request: &Request) -> String {
    let body = request.json();
    let Some(operation) = body["operationName"].as_str() else {
        let prefix = format!("/api/v3/repos/{REPOSITORY}");
        return format!("{} {}", request.method, request.path.trim_start_matches(&prefix));
    };
    let mutation = format!("mutation {operation}");
    let is_mutation = body["query"].as_str().is_some_and(|query| query.contains(&mutation));
    if is_mutation { mutation } else { format!("query {operation}") }
}

fn answer(state: &mut State, request: &Request) -> Response {
    let login =
        request.token().and_then(|token| Some(token.strip_prefix(TOKEN_PREFIX)?.to_owned()));
    match (request.path.as_str(), login) {
        (path, login) if !path.starts_with("/api/") => git::serve(state, request, login),
        (_, None) => Response::error(401, "Bad credentials"),
        ("/api/graphql", Some(login)) => graphql::answer(state, &request.json(), &login),
        (_, Some(login)) => rest::answer(state, request, &login),
    }
}

fn refuse(fault: Fault, request: &Request) -> Response {
    let message = "API rate limit exceeded";
    match fault {
        Fault::RateLimit { seconds } => {
            let response = match request.path.ends_with("/graphql") {
                true => Response::json(
                    200,
                    json!({"errors": [{"type": "RATE_LIMITED", "message": message}]}),
                ),
                false => Response::error(403, message),
            };
            let reset = jiff::Timestamp::now().as_second() + i64::from(seconds);
            response.with("x-ratelimit-remaining", 0).with("x-ratelimit-reset", reset)
        }
        Fault::SecondaryLimit => {
            Response::error(403, "You have exceeded a secondary rate limit").with("retry-after", 1)
        }
        Fault::Status(status, message) => Response::error(status, message),
        _ => Response::error(503, "Service Unavailable"),
    }
}

/// With `FAKE_GITHUB_LOG`, every exchange is appended to that file for `tests/schemas`.
fn log(request: &Request, response: &Response) -> io::Result<()> {
    let Some(file) = std::env::var_os("FAKE_GITHUB_LOG") else { return Ok(()) };
    let exchange = json!({
        "method": request.method,
        "path": request.path.trim_start_matches("/api").trim_start_matches("/v3"),
        "query": request.parameters(),
        "request": request.json(),
        "status": response.status,
        "reply": serde_json::from_slice::<serde_json::Value>(&response.body).ok(),
    });
    File::options()
        .create(true)
        .append(true)
        .open(file)?
        .write_all(format!("{exchange}\n").as_bytes())
}
