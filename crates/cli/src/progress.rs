//! Passes a script's events on to the user and, on a terminal, keeps one line of progress.

use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use adl_dossier::Usage;
use adl_host::{Event, Level};
use anstyle::Style;
use serde::Deserialize;

use crate::cost::tokens_and_time;

const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const TICK: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    label: String,
    /// What the model has used in this stage so far.
    tokens: u64,
    doing: &'static str,
    started: Instant,
    on_terminal: bool,
    /// The last error that a tool reported.
    failure: Option<String>,
}

impl Progress {
    pub fn new(label: &str) -> Self {
        let on_terminal = io::stderr().is_terminal()
            && adl_host::variable("TERM").is_some_and(|name| name != "dumb");
        let (label, started) = (label.to_owned(), Instant::now());
        Self { label, tokens: 0, doing: "", started, on_terminal, failure: None }
    }

    /// Reads events until the script's stderr closes, and returns the last failure among them.
    pub fn follow(mut self, stderr: impl Read + Send + 'static) -> Option<String> {
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(stderr)
                .split(b'\n')
                .map_while(Result::ok)
                .try_for_each(|l| sender.send(l))
        });
        loop {
            match lines.recv_timeout(TICK) {
                Ok(line) => self.take(&line),
                Err(RecvTimeoutError::Timeout) => self.draw(),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        self.clear();
        self.failure
    }

    fn take(&mut self, line: &[u8]) {
        let Ok(event) = serde_json::from_slice::<Event>(line) else {
            self.clear();
            return crate::tell(adl_secrets::redact(&String::from_utf8_lossy(line)));
        };
        // Every tool after one that died says so, and only the first failure is news.
        if event.meta.contains_key(adl_runner::EMPTY_INPUT) {
            return;
        }
        match (event.text("tool"), event.event.as_str()) {
            (_, "llm_request") => self.doing = "asking the model",
            (_, "llm_response") => {
                let usage =
                    event.meta.get("usage").and_then(|usage| Usage::deserialize(usage).ok());
                self.tokens += usage.unwrap_or_default().tokens();
                self.doing = "";
            }
            ("patch-build", "complete") | ("check-run", "check") => self.doing = "checking",
            _ => {}
        }
        if event.level == Level::Error {
            self.failure = Some(format!("{}: {}", event.text("tool"), event.text("message")));
        }
        if event.level != Level::Info {
            self.clear();
        }
        event.emit();
    }

    fn draw(&self) {
        if !self.on_terminal {
            return;
        }
        let elapsed = self.started.elapsed();
        let spinner = SPINNER[(elapsed.as_millis() / TICK.as_millis()) as usize % SPINNER.len()];
        let (label, doing, dim) = (&self.label, self.doing, Style::new().dimmed());
        let cost = tokens_and_time(self.tokens, elapsed);
        self.clear();
        crate::show(&format!("{spinner} {label}  {dim}{cost}  {doing}{dim:#}"));
    }

    fn clear(&self) {
        if self.on_terminal {
            // Not through `show`, which drops every escape sequence under NO_COLOR.
            let _ = io::stderr().write_all(CLEAR_LINE.as_bytes());
        }
    }
}
