//! Just enough HTTP/1.1, written here so that a connection can be dropped at will.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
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
}

pub fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[derive(Clone)]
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

    pub fn write(&self, stream: impl Write) -> io::Result<()> {
        self.clone().with("content-length", self.body.len()).write_unended(stream)
    }

    /// With no length, so the client reads on until the connection closes.
    pub fn write_unended(&self, mut stream: impl Write) -> io::Result<()> {
        let head =
            format!("HTTP/1.1 {} -\r\n{}connection: close\r\n\r\n", self.status, self.headers);
        stream.write_all(&[head.as_bytes(), &self.body].concat())?;
        stream.flush()
    }
}
