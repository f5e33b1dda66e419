//! Answers each operation that `forge-call` sends, by its name.

use serde_json::{Map, Value, json};

use crate::fake_github::{Event, Item, Pull, REPOSITORY, State, Suite, Text, Thread, now};
use crate::http::Response;

pub fn answer(state: &mut State, request: &Value, login: &str) -> Response {
    let (operation, variables) =
        (request["operationName"].as_str().unwrap_or_default(), &request["variables"]);
    let data = match operation {
        "MarkReady" | "Resolve" => mutate(state, operation, variables),
        _ => query(state, operation, variables, login),
    };
    let fault =
        |kind, message, path: &[&str]| json!([{"type": kind, "message": message, "path": path}]);
    let forbidden = |path| fault("FORBIDDEN", "Resource not accessible by integration", path);
    let reply = match data {
        None => {
            json!({"errors": fault("NOT_FOUND", "Could not resolve to a node with that number or id.", &[])})
        }
        Some(_) if operation == "Writers" && state.quirks.collaborators_hidden => {
            json!({"errors": forbidden(&["repository", "login0"])})
        }
        Some(data)
            if state.quirks.checks_hidden && data["repository"]["item"]["baseRef"].is_object() =>
        {
            json!({"data": data, "errors": forbidden(&["repository", "item", "baseRef", "target", "checkSuites"])})
        }
        Some(data) => json!({"data": data}),
    };
    Response::json(200, reply)
}

fn mutate(state: &mut State, operation: &str, variables: &Value) -> Option<Value> {
    let id = variables["id"].as_str()?;
    let field = if operation == "MarkReady" {
        state.items.iter_mut().find(|item| item_id(item) == id)?.pull.as_mut()?.draft = false;
        "markPullRequestReadyForReview"
    } else {
        let mut threads = state.items.iter_mut().flat_map(|item| &mut item.threads);
        threads.find(|thread| thread_id(thread) == id)?.resolved = true;
        "resolveReviewThread"
    };
    Some(json!({field: {"clientMutationId": null}}))
}

fn query(state: &State, operation: &str, variables: &Value, login: &str) -> Option<Value> {
    let (id, viewer) = (variables["id"].as_str().unwrap_or_default(), json!({"login": login}));
    let from = variables["after"].as_str().and_then(|cursor| cursor.parse().ok()).unwrap_or(0);
    let item = state.items.iter().find(|item| item_id(item) == id);
    let more = |kind: &str, page: Value| json!({"node": {"__typename": kind, "page": page}});
    let open =
        |pulls| state.items.iter().filter(move |item| !item.closed && item.pull.is_some() == pulls);
    let default_branch = || {
        state
            .tip("main")
            .map(|oid| json!({"name": "main", "target": {"__typename": "Commit", "oid": oid}}))
    };
    let of_branch = |closed_too: bool| {
        let items = state.items.iter().filter(|item| closed_too || !item.closed);
        let pulls = items.filter_map(|item| Some((item.number, item.pull.as_ref()?)));
        let pulls = pulls.filter(|(_, pull)| variables["branch"] == pull.branch);
        nodes(pulls.map(
            |(number, pull)| json!({"number": number, "isCrossRepository": pull.fork.is_some()}),
        ))
    };
    let access = |login: &str| if state.writers.contains(login) { "WRITE" } else { "READ" };
    Some(match operation {
        "Item" => {
            let item = state.items.iter().find(|item| variables["number"] == item.number)?;
            let repository = json!({
                "defaultBranchRef": default_branch(), "item": whole(state, item),
                "pullRequests": of_branch(false), "everyPull": of_branch(true),
                "issueBranch": authored_tip(state, variables["ref"].as_str()?),
            });
            json!({"viewer": viewer, "repository": repository})
        }
        "PullsOfBranch" => json!({"repository": {"pullRequests": of_branch(false)}}),
        "Repository" => {
            let permission = (!login.ends_with("[bot]")).then(|| access(login));
            let repository = json!({"defaultBranchRef": default_branch(), "hasIssuesEnabled": true, "viewerPermission": permission});
            json!({"viewer": viewer, "repository": repository})
        }
        "Writers" => {
            let asked = variables.as_object()?.iter().filter(|(name, _)| name.starts_with("login"));
            let found = asked.map(|(name, login)| {
                let permission = access(login.as_str().unwrap_or_default());
                (
                    name.clone(),
                    json!({"edges": [{"permission": permission, "node": {"login": login}}]}),
                )
            });
            json!({"repository": found.collect::<Map<_, _>>()})
        }
        "OpenIssues" | "OpenPulls" => {
            let items = open(operation == "OpenPulls").map(|item| summary(state, item));
            json!({"node": {"page": page(items, from, 100)}})
        }
        "MoreComments" => more(kind(item?), comments(item?, from)),
        "MoreEvents" => more(kind(item?), events(item?, from)),
        "MoreReviews" => more(kind(item?), reviews(item?, from)),
        "MoreThreads" => more(kind(item?), threads(item?, from)),
        "MoreReplies" => {
            let mut threads = state.items.iter().flat_map(|item| &item.threads);
            more(
                "PullRequestReviewThread",
                replies(threads.find(|thread| thread_id(thread) == id)?, from, 100),
            )
        }
        "MoreSuites" => more("Commit", suites(state, id, from)),
        "MoreRuns" => more("CheckSuite", jobs(state.suites.get(id.parse::<usize>().ok()?)?, from)),
        _ => return None,
    })
}

fn authored_tip(state: &State, name: &str) -> Option<Value> {
    let tip = state
        .repo()
        .text(["for-each-ref", "--format=%(objectname) %(authoremail:trim)", name])
        .ok()?;
    let (oid, email) = tip.split_once(' ')?;
    Some(json!({"target": {"__typename": "Commit", "oid": oid, "author": {"email": email}}}))
}

fn item_id(item: &Item) -> String {
    format!("I_{}", item.number)
}

fn thread_id(thread: &Thread) -> String {
    format!("T_{}", thread.comments[0].id)
}

fn kind(item: &Item) -> &'static str {
    if item.pull.is_some() { "PullRequest" } else { "Issue" }
}

fn nodes(all: impl Iterator<Item = Value>) -> Value {
    json!({"nodes": all.collect::<Vec<_>>()})
}

fn page(all: impl Iterator<Item = Value>, from: usize, size: usize) -> Value {
    let mut rest = all.skip(from);
    let mut page = nodes(rest.by_ref().take(size));
    page["pageInfo"] =
        json!({"hasNextPage": rest.next().is_some(), "endCursor": (from + size).to_string()});
    page
}

fn with(mut object: Value, more: Value) -> Value {
    if let (Some(object), Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
    object
}

/// GraphQL spells a bot's login without its suffix, and a deleted account as null.
fn who(login: &str) -> Value {
    match login.strip_suffix("[bot]") {
        Some(name) => json!({"__typename": "Bot", "login": name}),
        None if login == "ghost" => Value::Null,
        None => json!({"__typename": "User", "login": login}),
    }
}

fn text(text: &Text) -> Value {
    json!({
        "fullDatabaseId": text.id.to_string(), "body": text.body, "author": who(&text.author),
        "createdAt": text.at, "publishedAt": text.at, "isMinimized": text.hidden,
        "lastEditedAt": text.editor.as_ref().map(|_| now()), "editor": text.editor.as_deref().map(who),
    })
}

fn comments(item: &Item, from: usize) -> Value {
    page(item.comments.iter().map(text), from, 100)
}

fn reviews(item: &Item, from: usize) -> Value {
    page(
        item.reviews.iter().map(|review| with(text(review), json!({"state": review.state}))),
        from,
        100,
    )
}

fn replies(thread: &Thread, from: usize, size: usize) -> Value {
    let reply =
        |reply: &Text| with(text(reply), json!({"pullRequestReview": {"state": reply.state}}));
    page(thread.comments.iter().map(reply), from, size)
}

fn threads(item: &Item, from: usize) -> Value {
    let thread = |thread: &Thread| {
        json!({
            "id": thread_id(thread), "path": thread.path, "line": thread.line,
            "isResolved": thread.resolved, "comments": replies(thread, 0, 20),
        })
    };
    page(item.threads.iter().map(thread), from, 100)
}

fn event(event: &Event) -> Value {
    match event {
        Event::Renamed { at } => json!({"__typename": "RenamedTitleEvent", "createdAt": at}),
        Event::Labeled { label, by, at } => {
            json!({"__typename": "LabeledEvent", "createdAt": at, "actor": who(by), "label": {"name": label}})
        }
    }
}

fn events(item: &Item, from: usize) -> Value {
    page(item.events.iter().map(event), from, 100)
}

fn jobs(suite: &Suite, from: usize) -> Value {
    let job = |(name, conclusion): &(String, Option<&str>)| {
        json!({
            "name": name, "conclusion": conclusion, "completedAt": conclusion.map(|_| now()),
            "title": null, "summary": conclusion.map(str::to_lowercase),
        })
    };
    page(suite.jobs.iter().map(job), from, 100)
}

fn suites(state: &State, commit: &str, from: usize) -> Value {
    let suites = state.suites.iter().enumerate().filter(|(_, suite)| suite.commit == commit);
    let suites = suites.map(|(index, suite)| {
        let path = format!("/{REPOSITORY}/actions/workflows/{}", suite.workflow);
        json!({
            "id": index.to_string(), "conclusion": suite.conclusion, "checkRuns": jobs(suite, 0),
            "workflowRun": {"event": "pull_request", "workflow": {"name": suite.workflow, "resourcePath": path}},
        })
    });
    page(suites, from, 50)
}

fn checked_commit(state: &State, oid: &str) -> Value {
    let statuses = state.statuses.iter().filter(|status| status.commit == oid).map(|status| {
        json!({"context": status.context, "state": status.state, "description": null, "createdAt": now()})
    });
    let statuses = Some(statuses.collect::<Vec<_>>()).filter(|statuses| !statuses.is_empty());
    json!({
        "id": oid, "oid": oid, "status": statuses.map(|contexts| json!({"contexts": contexts})),
        "checkSuites": (!state.quirks.checks_hidden).then(|| suites(state, oid, 0)),
    })
}

fn summary(state: &State, item: &Item) -> Value {
    let issue = json!({
        "id": item_id(item), "number": item.number, "title": item.title, "body": item.body,
        "url": format!("{}/{REPOSITORY}/issues/{}", state.url, item.number), "closed": item.closed,
        "createdAt": item.created_at, "lastEditedAt": item.edited_at, "author": who(&item.author),
        "labels": nodes(item.labels.iter().map(|name| json!({"name": name}))),
    });
    let Some(pull) = &item.pull else { return issue };
    let (repo, head) = (state.repo(), state.head(item.number, pull));
    let merged = repo.is_ancestor(&head, &pull.base).unwrap_or(false);
    let mergeable = match repo.ask(["merge-tree", "--write-tree", &pull.base, &head]) {
        Ok(Some(_)) if !state.quirks.mergeable_unknown => "MERGEABLE",
        Ok(None) if !state.quirks.mergeable_unknown => "CONFLICTING",
        _ => "UNKNOWN",
    };
    let of_pull = json!({
        "closed": item.closed || merged, "merged": merged, "mergeable": mergeable,
        "isDraft": pull.draft, "headRefName": pull.branch, "baseRefName": pull.base,
        "isCrossRepository": pull.fork.is_some(), "maintainerCanModify": pull.editable,
    });
    with(issue, of_pull)
}

fn whole(state: &State, item: &Item) -> Value {
    let thread =
        json!({"__typename": kind(item), "comments": comments(item, 0), "events": events(item, 0)});
    let of_pull = item.pull.as_ref().map(|pull| pull_details(state, item, pull));
    with(with(summary(state, item), thread), of_pull.unwrap_or_default())
}

fn pull_details(state: &State, item: &Item, pull: &Pull) -> Value {
    let head = state.head(item.number, pull);
    let as_ref = |commit: Value| json!({"target": with(commit, json!({"__typename": "Commit"}))});
    let is_closed = |issue: &&Item| {
        let closes = format!("Closes #{}", issue.number);
        item.body.lines().any(|line| line.trim_end_matches('.') == closes)
    };
    let closed = state.items.iter().filter(is_closed).map(|issue| {
        let rename = issue.events.iter().rfind(|event| matches!(event, Event::Renamed { .. }));
        json!({
            "number": issue.number, "title": issue.title, "body": issue.body,
            "lastEditedAt": issue.edited_at, "author": who(&issue.author),
            "repository": {"nameWithOwner": REPOSITORY}, "renames": nodes(rename.into_iter().map(event)),
        })
    });
    json!({
        "headRefOid": head, "headRef": as_ref(json!({"oid": head})),
        "headRepository": {"nameWithOwner": pull.fork.as_deref().unwrap_or(REPOSITORY)},
        "baseRefOid": pull.base_commit,
        "baseRef": state.tip(&pull.base).map(|tip| as_ref(checked_commit(state, &tip))),
        "commits": {"nodes": [{"commit": checked_commit(state, &head)}]},
        "closingIssuesReferences": nodes(closed),
        "reviews": reviews(item, 0), "reviewThreads": threads(item, 0),
    })
}
