//! Functions in all their forms, and their parameters.

use tree_sitter::Node;

use crate::outline::{Callable, Kind, Parameter};
use crate::reader::{Reader, child_of_kind, children, field_children};

pub(super) fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "arrow_function" | "function_expression" | "generator_function" | "method_definition"
    )
}

pub(super) fn unquote(text: &str) -> &str {
    text.strip_prefix(['"', '\'', '`'])
        .and_then(|rest| rest.strip_suffix(['"', '\'', '`']))
        .unwrap_or(text)
}

/// Records a definition whose value, if it is a function or has a body, is `value`.
pub(super) fn define(
    reader: &mut Reader,
    node: Node,
    name: &str,
    value: Option<Node>,
    kind: Kind,
    public: bool,
) {
    let callable =
        value.filter(|_| kind == Kind::Function).map(|function| callable(reader, function));
    let body = value.and_then(|value| value.child_by_field_name("body"));
    if let Some(definition) = reader.define(node, body, name, kind, public) {
        definition.callable = callable;
    }
}

fn callable(reader: &Reader, function: Node) -> Callable {
    let parameters = function
        .child_by_field_name("parameter")
        .into_iter()
        .chain(field_children(function, "parameters"));
    let promises = reader
        .field(function, "return_type")
        .trim_start_matches([':', ' '])
        .starts_with("Promise<");
    Callable {
        parameters: parameters
            .map(|node| parameter(reader, node))
            .filter(|parameter| parameter.name != "this")
            .collect(),
        returns: String::new(),
        is_async: promises || child_of_kind(function, "async").is_some(),
    }
}

fn parameter(reader: &Reader, node: Node) -> Parameter {
    let pattern =
        node.child_by_field_name("pattern").or(node.child_by_field_name("left")).unwrap_or(node);
    let has_default = |node: Node| node.kind().ends_with("assignment_pattern");
    let optional = has_default(node)
        || node.kind() == "optional_parameter"
        || node.child_by_field_name("value").is_some();
    let key = |property: Node| {
        let name = property
            .child_by_field_name("key")
            .or(property.child_by_field_name("left"))
            .unwrap_or(property);
        if property.kind() == "rest_pattern" { "..." } else { unquote(reader.text(name)) }
            .to_owned()
    };
    let (name, keys) = match pattern.kind() {
        "object_pattern" => ("{}", children(pattern).map(key).collect()),
        "array_pattern" => ("[]", Vec::new()),
        _ => (reader.text(pattern).trim_start_matches('.'), Vec::new()),
    };
    Parameter {
        name: name.to_owned(),
        keys,
        optional,
        rest: pattern.kind() == "rest_pattern",
        ..Parameter::default()
    }
}
