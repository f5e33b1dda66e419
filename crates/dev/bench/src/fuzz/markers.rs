//! Markers: no text adds one to a comment or takes one away, and any that is read can be read again.

use adl_dossier::{Post, Topic};
use adl_loop::markers::{Key, Mark, NewWindow, compose, key_of, split};

use super::Target;

pub(super) const TARGET: Target = Target {
    name: "markers",
    seeds: &[
        "Pushed é.\n\n<!-- adl-comment key=run:1 -->\n<!-- adl-run run=1 stage=autofix seq=2 -->\n",
        "```\n<!-- takeover-ack engaged -->\r\n<!-- autofix-eval ts=2027-01-01T00:00:00Z acted=true round=4 -->",
        "<!-- adl-review sha=a%20b verdict=APPROVE open=W3siaWQiOiJmMSJ9XQ== -->",
    ],
    tokens: &["<!-- ", " -->", "\n", "\r\n", "=", "%", "%0A", "```", "adl-comment", "4294967296"],
    check,
};

fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let post = Post {
        body: text.to_string(),
        ..Post::new("k", Topic::Report, vec![NewWindow {}.marker()])
    };
    let body = compose(&post, None, 160);
    let names: Vec<_> = split(&body).1.into_iter().map(|marker| marker.name).collect();
    assert_eq!(names, [Key::NAME, NewWindow::NAME]);
    assert!(body.chars().count() <= 160);

    let keyed = Post::new(format!("k{text}"), Topic::Report, Vec::new());
    assert_eq!(key_of(&compose(&keyed, Some(&text), usize::MAX)), Some(keyed.key));
    split(&text).1.iter().any(|marker| Mark::read(marker).is_some())
}
