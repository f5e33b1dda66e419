//! Line ends as a reply may have them.

use std::borrow::Cow;

/// Carriage returns end lines only in a reply that has no other line ends. Elsewhere they are text.
pub fn with_line_feeds(reply: &str) -> Cow<'_, str> {
    if reply.trim_end().contains('\n') { reply.into() } else { reply.replace('\r', "\n").into() }
}

#[test]
fn a_carriage_return_among_line_feeds_starts_no_line() {
    assert_eq!(with_line_feeds("a\rb\r"), "a\nb\n");
    assert_eq!(with_line_feeds("a\rb\r\nc"), "a\rb\r\nc");
}
