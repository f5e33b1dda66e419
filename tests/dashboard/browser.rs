//! Drives headless Chromium over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use adl_testkit::Testbed;
use serde_json::{Value, json};

/// Chromium's own sandbox cannot start as root, and the page is ours.
const START: &str = "exec chromium --headless --no-sandbox --disable-background-networking \
    --hide-scrollbars --user-data-dir=../chromium --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
}

impl Browser {
    pub fn open(bed: &Testbed, file: &str) -> Self {
        let mut command = bed.command(START);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("bash");
        let replies = BufReader::new(process.stdout.take().expect("a pipe"));
        let mut browser = Self { process, replies, session: None, calls: 0 };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "DOM", "CSS"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let url = format!("file://{}", bed.repo().join(file).display());
        browser.send("Page.navigate", json!({"url": url}));
        while browser.receive()["method"] != "Page.loadEventFired" {}
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    /// The left and right edge of each element that is drawn.
    pub fn edges(&mut self, selector: &str) -> Vec<(f64, f64)> {
        let nodes = self.select(selector);
        let edges = |node| {
            let quads = self.call("DOM.getContentQuads", json!({"nodeId": node}));
            Some((quads["quads"][0][0].as_f64()?, quads["quads"][0][2].as_f64()?))
        };
        nodes.into_iter().filter_map(edges).collect()
    }

    pub fn style(&mut self, selector: &str, property: &str) -> Value {
        let node = self.select(selector).remove(0);
        let computed = self.call("CSS.getComputedStyleForNode", json!({"nodeId": node}));
        let mut styles = computed["computedStyle"].as_array().into_iter().flatten();
        styles.find(|style| style["name"] == property).expect("the property")["value"].clone()
    }

    pub fn select(&mut self, selector: &str) -> Vec<Value> {
        let root = self.call("DOM.getDocument", json!({}))["root"]["nodeId"].take();
        let found =
            self.call("DOM.querySelectorAll", json!({"nodeId": root, "selector": selector}));
        found["nodeIds"].as_array().cloned().unwrap_or_default()
    }

    fn send(&mut self, method: &str, params: Value) {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        let pipe = self.process.stdin.as_mut().expect("a pipe");
        write!(pipe, "{message}\0").expect("chromium to be installed");
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).expect("a readable pipe");
        message.pop().expect("chromium to be installed");
        serde_json::from_slice(&message).expect("JSON")
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe closes.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
