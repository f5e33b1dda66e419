//! REST and GraphQL calls on one repository, with every page of a list.

use adl_http::{Method, Url, header_text};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::site::Site;
use super::transport::{Effect, Reply, Request, Transport};

const OPERATIONS: &str = include_str!("operations.graphql");
const MOST_PAGES: usize = 200;

pub struct Api {
    pub site: Site,
    pub transport: Transport,
}

/// Part of a GraphQL list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    /// Null where the token may not see a member.
    nodes: Vec<Option<T>>,
    #[serde(default)]
    page_info: PageInfo,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), page_info: PageInfo::default() }
    }
}

impl<T> Page<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.nodes.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.nodes.iter_mut().flatten()
    }
}

/// GraphQL answers 200 whatever happened, and may hold both data and errors.
#[derive(Deserialize)]
pub struct Response {
    #[serde(default)]
    pub data: Value,
    #[serde(default)]
    pub errors: Vec<Fault>,
}

#[derive(Deserialize)]
pub struct Fault {
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub path: Vec<Value>,
}

impl Response {
    pub fn parse<T: DeserializeOwned>(self) -> Result<T> {
        if let Some(fault) = self.errors.first() {
            bail!(
                "GitHub says: {}\n  help: check the number and, with `adl doctor`, the token's rights",
                adl_text::escape::clip(&fault.message, 500)
            );
        }
        serde_json::from_value(self.data).context("cannot understand GitHub's GraphQL answer")
    }
}

impl Api {
    pub fn new(site: Site) -> Result<Self> {
        Ok(Self { transport: Transport::new(&site.rest, site.token()?)?, site })
    }

    /// A request to a path under the repository. Each part is encoded as one segment.
    pub fn request(
        &self,
        effect: Effect,
        method: Method,
        path: &[&str],
        body: Option<Value>,
    ) -> Request {
        let mut url = self.site.rest.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments
                .pop_if_empty()
                .extend(["repos", &self.site.owner, &self.site.name])
                .extend(path);
        }
        Request { effect, method, url, body, token: None }
    }

    pub fn get(&mut self, path: &[&str]) -> Result<Reply> {
        self.transport.send(&self.request(Effect::Read, Method::GET, path, None))
    }

    /// A write that is safe to send twice.
    pub fn set(&mut self, method: Method, path: &[&str], body: Option<Value>) -> Result<Reply> {
        self.transport.send(&self.request(Effect::Set, method, path, body))
    }

    /// Every page of a REST list.
    pub fn pages<T: DeserializeOwned>(
        &mut self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Vec<T>> {
        let mut request = self.request(Effect::Read, Method::GET, path, None);
        request.url.query_pairs_mut().extend_pairs(query).append_pair("per_page", "100");
        let mut pages = Vec::new();
        while pages.len() < MOST_PAGES {
            let reply = self.transport.send(&request)?;
            pages.push(reply.json()?);
            let Some(next) = header_text(&reply.headers, "link").and_then(next_link) else {
                return Ok(pages);
            };
            request.url = Url::parse(next).context("GitHub's link to the next page is broken")?;
            let is_same_server = request.url.origin() == self.site.rest.origin();
            ensure!(is_same_server, "the next page is on another server; check GITHUB_API_URL");
        }
        bail!("the list of {} has over {MOST_PAGES} pages", path.join("/"))
    }

    /// `variables`, with the repository's `owner` and `name`.
    pub fn in_repository(&self, mut variables: Value) -> Value {
        variables["owner"] = json!(self.site.owner);
        variables["name"] = json!(self.site.name);
        variables
    }

    pub fn query(&mut self, operation: &str, variables: Value) -> Result<Response> {
        self.query_in(OPERATIONS, operation, variables)
    }

    pub fn query_in(
        &mut self,
        document: &str,
        operation: &str,
        variables: Value,
    ) -> Result<Response> {
        self.transport.send(&self.graphql(Effect::Read, document, operation, variables))?.json()
    }

    pub fn mutate(&mut self, operation: &str, id: &str, token: Option<String>) -> Result<Response> {
        let request = self.graphql(Effect::Set, OPERATIONS, operation, json!({"id": id}));
        self.transport.send(&Request { token, ..request })?.json()
    }

    fn graphql(
        &self,
        effect: Effect,
        document: &str,
        operation: &str,
        variables: Value,
    ) -> Request {
        let body = json!({"query": document, "operationName": operation, "variables": variables});
        let url = self.site.graphql.clone();
        Request { effect, method: Method::POST, url, body: Some(body), token: None }
    }

    /// A whole list of the repository's.
    pub fn all<T: DeserializeOwned>(&mut self, operation: &str) -> Result<Page<T>> {
        let page_info = PageInfo { has_next_page: true, end_cursor: None };
        let mut page = Page { nodes: Vec::new(), page_info };
        self.extend(&mut page, operation, self.in_repository(json!({}))).map(|()| page)
    }

    /// Adds the remaining pages of a list that belongs to the node `id`.
    pub fn complete<T: DeserializeOwned>(
        &mut self,
        page: &mut Page<T>,
        operation: &str,
        id: &str,
    ) -> Result<()> {
        self.extend(page, operation, json!({"id": id}))
    }

    fn extend<T: DeserializeOwned>(
        &mut self,
        page: &mut Page<T>,
        operation: &str,
        mut variables: Value,
    ) -> Result<()> {
        #[derive(Deserialize)]
        struct Data<T> {
            node: Node<T>,
        }
        #[derive(Deserialize)]
        struct Node<T> {
            page: Page<T>,
        }
        for _ in 0..MOST_PAGES {
            if !page.page_info.has_next_page {
                return Ok(());
            }
            variables["after"] = json!(page.page_info.end_cursor);
            let more = self.query(operation, variables.clone())?.parse::<Data<T>>()?.node.page;
            page.nodes.extend(more.nodes);
            page.page_info = more.page_info;
        }
        bail!("a list on GitHub has over {MOST_PAGES} pages ({operation})")
    }
}

fn next_link(header: &str) -> Option<&str> {
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, relation)| relation.contains("rel=\"next\"")).map(|(url, _)| url)
}
