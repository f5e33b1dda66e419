//! Server-sent events. Both wire formats repeat an event's name in its data, so only data is read.

use std::io::{self, BufRead};

/// The data of the next event, or `None` at the end of the stream.
pub(super) fn next_data(stream: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut data = Vec::new();
    for line in stream.split(b'\n') {
        let line = line?;
        if let Some(part) = line.strip_prefix(b"data:") {
            data.extend_from_slice(part.trim_ascii());
        } else if line.trim_ascii().is_empty() && !data.is_empty() {
            break;
        }
    }
    Ok(Some(data).filter(|data| !data.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_names_and_line_endings_are_passed_over() {
        let mut stream = &b": hello\r\n\r\nevent: a\r\ndata: {\r\ndata:}\r\n\r\ndata: [DONE]"[..];
        let events = std::iter::from_fn(|| next_data(&mut stream).unwrap());
        assert_eq!(events.collect::<Vec<_>>(), [&b"{}"[..], b"[DONE]"]);
    }
}
