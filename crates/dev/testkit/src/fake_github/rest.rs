//! The REST routes. Replies hold the fields that `forge-call` reads, and few others.

use serde_json::{Value, json};

use crate::fake_github::{ACTIONS, Dispatch, Event, Item, Pull, REPOSITORY, State, Thread, now};
use crate::http::{Request, Response, decode};

const MOST_CHARS: usize = 65_536;

pub fn answer(state: &mut State, request: &Request, login: &str) -> Response {
    route(state, request, login).unwrap_or_else(|| Response::error(404, "Not Found"))
}

fn text<'a>(fields: &'a Value, name: &str) -> &'a str {
    fields[name].as_str().unwrap_or_default()
}

fn invalid(error: Value) -> Response {
    let manual = "https://docs.github.com/rest";
    Response::json(
        422,
        json!({"message": "Validation Failed", "errors": [error], "documentation_url": manual}),
    )
}

fn invalid_because(message: &str) -> Response {
    invalid(json!({"code": "custom", "message": message}))
}

fn route(state: &mut State, request: &Request, login: &str) -> Option<Response> {
    let path = request.path.strip_prefix(&format!("/api/v3/repos/{REPOSITORY}/"))?;
    let path: Vec<String> = path.split('/').map(decode).collect();
    let path: Vec<&str> = path.iter().map(String::as_str).collect();
    let fields = request.json();
    let body = text(&fields, "body");
    if body.chars().count() > MOST_CHARS {
        return Some(invalid_because("body is too long (maximum is 65536 characters)"));
    }
    let count = state.items.len() as u64;
    let known = |number: &str| number.parse().ok().filter(|number| (1..=count).contains(number));
    let needs_writer = path.contains(&"labels") && request.method != "GET" || path[0] == "actions";
    if needs_writer && !state.writers.contains(login) {
        return Some(Response::error(403, "Must have admin rights to Repository."));
    }
    Some(match (request.method.as_str(), &path[..]) {
        ("GET", ["issues"]) => {
            let creator = request.parameters().remove("creator")?;
            let items = state.items.iter().rev().filter(|item| item.author == creator);
            paged(state, request, items.map(issue).collect())
        }
        ("POST", ["issues"]) => {
            let number = state.open_issue(login, text(&fields, "title"), body);
            Response::json(201, issue(state.item(number)))
        }
        ("PATCH", ["issues", number]) => edit(state.item(known(number)?), &fields),
        ("POST", ["issues", number, "comments"]) => {
            Response::json(201, json!({"id": state.comment(known(number)?, login, body)}))
        }
        ("PATCH", ["issues", "comments", id]) => {
            let mut comments = state.items.iter_mut().flat_map(|item| &mut item.comments);
            let comment = comments.find(|comment| comment.id.to_string() == *id)?;
            (comment.body, comment.editor) = (body.into(), Some(login.into()));
            Response::json(200, json!({"id": comment.id}))
        }
        ("POST", ["issues", number, "labels"]) => {
            for label in fields["labels"].as_array()? {
                state.add_label(known(number)?, login, label.as_str()?);
            }
            labels_of(state.item(known(number)?))
        }
        ("DELETE", ["issues", number, "labels", name]) => {
            let item = state.item(known(number)?);
            item.labels
                .remove(item.labels.iter().position(|label| label.eq_ignore_ascii_case(name))?);
            labels_of(item)
        }
        ("POST", ["pulls"]) => open_pull(state, &fields, login),
        ("POST", ["pulls", number, "reviews"]) => review(state, known(number)?, &fields, login)?,
        ("POST", ["pulls", number, "comments", first, "replies"]) => {
            let (wrapper, reply) =
                (state.text(login, "", "COMMENTED"), state.text(login, body, "COMMENTED"));
            let (item, id) = (state.item(known(number)?), reply.id);
            let mut threads = item.threads.iter_mut();
            threads
                .find(|thread| thread.comments[0].id.to_string() == *first)?
                .comments
                .push(reply);
            item.reviews.push(wrapper);
            Response::json(201, json!({"id": id}))
        }
        ("GET", ["collaborators", name, "permission"]) => {
            let level = if state.writers.contains(*name) { "write" } else { "read" };
            Response::json(200, json!({"permission": level, "role_name": level}))
        }
        ("GET", ["labels"]) => {
            let labels = state.labels.iter().map(|(name, (color, description))| {
                json!({"name": name, "color": color, "description": description})
            });
            paged(state, request, labels.collect())
        }
        ("POST", ["labels"]) if state.labels.contains_key(text(&fields, "name")) => {
            invalid(json!({"resource": "Label", "code": "already_exists", "field": "name"}))
        }
        ("POST", ["labels"]) => define_label(state, text(&fields, "name"), &fields, 201),
        ("PATCH", ["labels", name]) => define_label(state, name, &fields, 200),
        ("POST", ["actions", "workflows", workflow, "dispatches"]) => {
            state.tip(text(&fields, "ref"))?;
            let number = fields["inputs"]["number"].as_str()?.into();
            state.dispatches.push(Dispatch {
                workflow: (*workflow).into(),
                number,
                by: login.into(),
            });
            Response::new(204, Vec::new())
        }
        ("GET", ["actions", ..]) if login == ACTIONS => {
            Response::error(403, "Resource not accessible by integration")
        }
        ("GET", ["actions", "permissions", "workflow"]) => {
            let may = !state.quirks.actions_may_not_open_or_approve;
            Response::json(200, json!({"can_approve_pull_request_reviews": may}))
        }
        ("GET", ["actions", "secrets"]) => {
            let secrets: Vec<_> = state.secrets.iter().map(|name| json!({"name": name})).collect();
            Response::json(200, json!({"total_count": secrets.len(), "secrets": secrets}))
        }
        _ => return None,
    })
}

fn paged(state: &State, request: &Request, all: Vec<Value>) -> Response {
    let parameters = request.parameters();
    let number = |name: &str| parameters.get(name).and_then(|value| value.parse::<usize>().ok());
    let (size, page) = (number("per_page").unwrap_or(30).min(100), number("page").unwrap_or(1));
    let response =
        Response::json(200, all.iter().skip((page - 1) * size).take(size).cloned().collect());
    if page * size >= all.len() {
        return response;
    }
    let query = request.query.split("&page=").next().unwrap_or_default();
    let link = |page| format!("<{}{}?{query}&page={page}>", state.url, request.path);
    response.with("link", format!("{}; rel=\"first\", {}; rel=\"next\"", link(1), link(page + 1)))
}

fn issue(item: &Item) -> Value {
    let mut issue = json!({"number": item.number, "title": item.title, "body": item.body});
    if item.pull.is_some() {
        issue["pull_request"] = json!({"merged_at": null});
    }
    issue
}

fn labels_of(item: &Item) -> Response {
    Response::json(200, item.labels.iter().map(|name| json!({"name": name})).collect())
}

fn define_label(state: &mut State, name: &str, fields: &Value, status: u16) -> Response {
    state
        .labels
        .insert(name.into(), (text(fields, "color").into(), text(fields, "description").into()));
    Response::json(status, json!({"name": name}))
}

fn edit(item: &mut Item, fields: &Value) -> Response {
    if let Some(title) = fields["title"].as_str() {
        item.title = title.into();
        item.events.push(Event::Renamed { at: now() });
    }
    if let Some(body) = fields["body"].as_str() {
        (item.body, item.edited_at) = (body.into(), Some(now()));
    }
    item.closed |= fields["state"] == "closed";
    Response::json(200, issue(item))
}

fn open_pull(state: &mut State, fields: &Value, login: &str) -> Response {
    let (branch, base, draft) =
        (text(fields, "head"), text(fields, "base"), fields["draft"] == true);
    let is_open = |item: &Item| {
        !item.closed
            && item.pull.as_ref().is_some_and(|pull| pull.branch == branch && pull.fork.is_none())
    };
    if login == ACTIONS && state.quirks.actions_may_not_open_or_approve {
        Response::error(403, "GitHub Actions is not permitted to create or approve pull requests.")
    } else if state.tip(branch).is_none() || state.tip(base).is_none() {
        invalid(json!({"resource": "PullRequest", "field": "head", "code": "invalid"}))
    } else if state.items.iter().any(is_open) {
        invalid_because(&format!("A pull request already exists for acme:{branch}."))
    } else if draft && state.quirks.no_drafts {
        invalid_because("This plan has no drafts.")
    } else {
        let pull = Pull { branch: branch.into(), base: base.into(), draft, ..Pull::default() };
        let number = state.open_pull(login, text(fields, "title"), text(fields, "body"), pull);
        Response::json(201, json!({"number": number}))
    }
}

fn review(state: &mut State, number: u64, fields: &Value, login: &str) -> Option<Response> {
    let item = state.item(number).clone();
    let (outcome, verb) = match text(fields, "event") {
        "APPROVE" => ("APPROVED", "approve"),
        "REQUEST_CHANGES" => ("CHANGES_REQUESTED", "request changes on"),
        "COMMENT" => ("COMMENTED", ""),
        _ => ("PENDING", ""),
    };
    if !verb.is_empty() && item.author == login {
        return Some(invalid(json!(format!("Can not {verb} your own pull request"))));
    }
    if verb == "approve" && login == ACTIONS && state.quirks.actions_may_not_open_or_approve {
        return Some(invalid(json!("GitHub Actions is not permitted to approve pull requests.")));
    }
    let (repo, head) = (state.repo(), text(fields, "commit_id"));
    let base = repo.merge_base(&state.tip(&item.pull?.base)?, head).ok()??;
    let diff = repo.diff(&base, head).ok()?;
    let (files, mut threads) = (adl_diff::parse(&diff).ok()?, Vec::new());
    for comment in fields["comments"].as_array().into_iter().flatten() {
        let (path, line) = (text(comment, "path"), comment["line"].as_u64()?);
        let ends = [comment["start_line"].as_u64().unwrap_or(line), line];
        let mut hunks =
            files.iter().filter(|file| file.path() == path).flat_map(|file| &file.hunks);
        let holds_it = |hunk: &adl_diff::Hunk| {
            let lines = u64::from(hunk.new_start)..u64::from(hunk.new_start + hunk.new_len);
            ends.iter().all(|end| lines.contains(end))
        };
        if !hunks.any(holds_it) {
            return Some(invalid(json!("Line could not be resolved")));
        }
        let comments = vec![state.text(login, text(comment, "body"), outcome)];
        threads.push(Thread { path: path.into(), line, resolved: false, comments });
    }
    let review = state.text(login, text(fields, "body"), outcome);
    let (item, id) = (state.item(number), review.id);
    item.reviews.push(review);
    item.threads.extend(threads);
    Some(Response::json(200, json!({"id": id, "state": outcome})))
}
