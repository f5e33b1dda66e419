//! The answers to `operations.graphql`, as types.

use adl_dossier::Timestamp;
use serde::Deserialize;

use super::api::Page;

/// Declares structs whose fields GraphQL spells in camel case.
macro_rules! nodes {
    ($($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $($(#[$attribute])* pub $field: $type),* }
    )*};
}

#[derive(Deserialize)]
#[serde(tag = "__typename")]
pub enum ItemNode {
    Issue(Box<IssueNode>),
    PullRequest(Box<PullNode>),
}

#[derive(Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
pub enum EventNode {
    LabeledEvent { created_at: Timestamp, actor: Option<Who>, label: Named },
    RenamedTitleEvent { created_at: Timestamp },
}

nodes! {
    ItemAnswer { viewer: Viewer, repository: ItemRepository }
    ItemRepository {
        default_branch_ref: Option<Branch>,
        pull_requests: Page<PullNumber>,
        every_pull: Page<PullNumber>,
        issue_branch: Option<Branch>,
        item: ItemNode,
    }
    BranchAnswer { repository: BranchRepository }
    BranchRepository { pull_requests: Page<PullNumber> }
    RepositoryAnswer { viewer: Viewer, repository: Repository }
    Repository {
        default_branch_ref: Option<Branch>,
        has_issues_enabled: bool,
        /// Null for an app's token.
        viewer_permission: Option<String>,
    }

    Viewer { login: String }
    Who { login: String, #[serde(rename = "__typename")] kind: String }
    Named { name: String }
    Slug { name_with_owner: String }
    PullNumber { number: u64, is_cross_repository: bool }
    Branch { #[serde(default)] name: String, target: Commit }

    /// What issues and pull requests share. A listing leaves the comments and events out.
    IssueNode {
        id: String,
        number: u64,
        title: String,
        body: String,
        url: String,
        closed: bool,
        created_at: Timestamp,
        last_edited_at: Option<Timestamp>,
        author: Option<Who>,
        labels: Page<Named>,
        #[serde(default)] comments: Page<Text>,
        #[serde(default)] events: Page<EventNode>,
    }
    PullNode {
        #[serde(flatten)] issue: IssueNode,
        merged: bool,
        is_draft: bool,
        is_cross_repository: bool,
        maintainer_can_modify: bool,
        mergeable: String,
        head_ref_name: String,
        base_ref_name: String,
        #[serde(default)] head_ref_oid: String,
        #[serde(default)] base_ref_oid: String,
        head_ref: Option<Branch>,
        base_ref: Option<Branch>,
        head_repository: Option<Slug>,
        #[serde(default)] commits: Page<PullCommit>,
        closing_issues_references: Option<Page<ClosedIssue>>,
        #[serde(default)] reviews: Page<Text>,
        #[serde(default)] review_threads: Page<ReviewThread>,
    }
    ClosedIssue {
        number: u64,
        title: String,
        body: String,
        last_edited_at: Option<Timestamp>,
        author: Option<Who>,
        repository: Slug,
        renames: Page<EventNode>,
    }

    /// A comment, a review, or a comment on a line.
    Text {
        full_database_id: String,
        is_minimized: bool,
        body: String,
        created_at: Timestamp,
        published_at: Option<Timestamp>,
        last_edited_at: Option<Timestamp>,
        author: Option<Who>,
        editor: Option<Who>,
        state: Option<String>,
        pull_request_review: Option<ReviewState>,
    }
    ReviewState { state: String }
    ReviewThread { id: String, path: String, line: Option<u32>, is_resolved: bool, comments: Page<Text> }

    PullCommit { commit: Commit }
    Commit {
        oid: String,
        #[serde(default)] id: String,
        check_suites: Option<Page<Suite>>,
        status: Option<Status>,
        author: Option<CommitAuthor>,
    }
    CommitAuthor { email: Option<String> }
    Status { contexts: Vec<StatusContext> }
    StatusContext { context: String, state: String, description: Option<String>, created_at: Timestamp }
    Suite {
        id: String,
        conclusion: Option<String>,
        workflow_run: Option<WorkflowRun>,
        check_runs: Option<Page<CheckRun>>,
    }
    WorkflowRun { event: String, workflow: Workflow }
    Workflow { name: String, resource_path: String }
    CheckRun {
        name: String,
        conclusion: Option<String>,
        completed_at: Option<Timestamp>,
        title: Option<String>,
        summary: Option<String>,
    }
}

impl ItemNode {
    pub fn issue(&self) -> &IssueNode {
        match self {
            Self::Issue(issue) => issue,
            Self::PullRequest(pull) => &pull.issue,
        }
    }

    pub fn pull(&self) -> Option<&PullNode> {
        match self {
            Self::Issue(_) => None,
            Self::PullRequest(pull) => Some(pull),
        }
    }
}

impl Page<PullNumber> {
    /// Anyone can give a branch in their fork the same name.
    pub fn outside_forks(&self) -> Option<u64> {
        self.iter().find(|pull| !pull.is_cross_repository).map(|pull| pull.number)
    }
}
