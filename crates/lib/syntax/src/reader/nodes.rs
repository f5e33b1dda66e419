//! Small questions about nodes and their text.

use tree_sitter::Node;

use crate::outline::Lines;

pub(crate) fn lines(node: Node) -> Lines {
    let (start, end) = (node.start_position(), node.end_position());
    let ends_after_newline = end.column == 0 && end.row > start.row;
    Lines { start: start.row + 1, end: end.row + usize::from(!ends_after_newline) }
}

/// The named children, comments aside.
pub(crate) fn children<'t>(node: Node<'t>) -> std::vec::IntoIter<Node<'t>> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra() || child.is_error())
        .collect::<Vec<_>>()
        .into_iter()
}

pub(crate) fn field_children<'t>(node: Node<'t>, field: &str) -> std::vec::IntoIter<Node<'t>> {
    node.child_by_field_name(field).map(children).unwrap_or_default()
}

/// The first child of a kind, which may be a keyword.
pub(crate) fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// Without spaces and trailing commas, so that reformatting changes nothing.
pub(crate) fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<String>().replace(",)", ")").replace(",>", ">")
}

/// What follows the last `.` or `::`.
pub(crate) fn last_segment(path: &str) -> &str {
    path.rsplit(['.', ':']).next().unwrap_or(path).trim()
}
