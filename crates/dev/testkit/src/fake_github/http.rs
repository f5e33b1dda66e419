//! Just enough HTTP/1.1, written here so that a connection can be dropped at will.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(stream: impl Read) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let head =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let head: Vec<String> = head.collect();
        let mut words = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ');
        let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers = head[1..].iter().filter_map(|line| line.split_once(':'));
        let mut request = Self {
            method: method.into(),
            path: path.into(),
            query: query.into(),
            headers: headers
                .map(|(name, value)| (name.to_lowercase(), value.trim().into()))
                .collect(),
            body: Vec::new(),
        };
        let length = request.header("content-length").parse().unwrap_or(0);
        reader.take(length).read_to_end(&mut request.body)?;
        Ok(request)
    }

    /// The first of its name, as a server takes it.
    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn token(&self) -> Option<String> {
        match self.header("authorization").split_once(' ')? {
            ("Bearer", token) => Some(token.into()),
            (_, basic) => {
                let pair = String::from_utf8(BASE64_STANDARD.decode(basic).ok()?).ok()?;
                Some(pair.split_once(':')?.1.into())
            }
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn parameters(&self) -> BTreeMap<String, String> {
        let pairs = self.query.split('&').filter_map(|pair| pair.split_once('='));
        pairs.map(|(name, value)| (name.into(), decode(value))).collect()
    }

    /// `query Item`, `mutation Resolve`, or the method and the path under the repository.
    pub fn name(&self) -> String {
        let body = self.json();
        let Some(operation) = body["operationName"].as_str() else {
            let prefix = format!("/api/v3/repos/{}", crate::fake_github::REPOSITORY);
            return format!("{} {}", self.method, self.path.trim_start_matches(&prefix));
        };
        let mutation = format!("mutation {operation}");
        let is_mutation = body["query"].as_str().is_some_and(|query| query.contains(&mutation));
        if is_mutation { mutation } else { format!("query {operation}") }
    }
}

pub fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

pub struct Response {
    pub status: u16,
    headers: String,
    pub body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, body: Vec<u8>) -> Self {
        Self { status, headers: String::new(), body }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, body.to_string().into()).with("content-type", "application/json")
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({"message": message}))
    }

    pub fn with(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn write(&self, mut stream: impl Write) -> io::Result<()> {
        let (status, headers, length) = (self.status, &self.headers, self.body.len());
        let head = format!(
            "HTTP/1.1 {status} -\r\n{headers}content-length: {length}\r\nconnection: close\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), &self.body].concat())
    }
}
