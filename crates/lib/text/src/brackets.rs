//! Guards the YAML scanner, whose time grows with the square of the number of open brackets.

/// The first line, counted from 1, on which more than `most` of `[` and `{` are open.
pub fn line_nested_deeper_than(text: &str, most: usize) -> Option<usize> {
    let mut depth = 0usize;
    let mut is_too_deep = |byte| {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > most
    };
    text.lines().position(|line| line.bytes().any(&mut is_too_deep)).map(|index| index + 1)
}
