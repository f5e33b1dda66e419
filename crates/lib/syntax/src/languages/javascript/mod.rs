//! JavaScript and TypeScript, with or without JSX.

mod cases;
mod modules;

use tree_sitter::Node;

use super::{Gap, gap};
use crate::reader::{Reader, Signs, child_of_kind, children, field_children, lines};
use crate::{Callable, Kind, Parameter};

pub(super) const SIGNS: Signs = Signs {
    in_bodies: &["require", "import", "typeof module", "`"],
    of_tests: &["test", "it(", "it.", "specify"],
    of_imports: &["require", "import", "typeof module"],
};

pub(super) static GAPS: [Gap; 4] = [
    // Import attributes on a re-export, or in their first spelling.
    gap(r#"(from ['"][^'"\n]*['"]) (?:assert|with) \{[^}\n]*\}"#, "$1"),
    gap(r"(?m)^import (?:defer|source) ([*a-zA-Z_$]+ (?:as|from) )", "import $1"),
    // A bare ampersand in JSX text or in a URL.
    gap(r"([A-Za-z0-9] ?)&( ?[A-Za-z0-9_]+[ =<\r\n])", "$1|$2"),
    // Reserved words as exported names.
    gap(
        r"(?-u)\bas (null|void|function|enum|instanceof|catch|delete|true|false)([ ,]|\r?\n)",
        "as _$1$2",
    ),
];

#[derive(Default)]
struct Module<'s> {
    /// Each local name that is exported apart from its definition, with the name it goes by.
    exports: Vec<(&'s str, &'s str)>,
    /// The file makes a `require` of its own, or asks first whether there is one.
    provides_require: bool,
}

pub(super) fn read(reader: &mut Reader, root: Node) {
    let mut module = Module::default();
    reader.walk(root, |reader, node, ancestors| visit(reader, &mut module, node, ancestors));
    if module.provides_require {
        reader.outline.commonjs_lines.clear();
    }
    modules::apply_exports(&mut reader.outline, &module.exports);
}

fn visit<'s>(reader: &mut Reader<'s>, module: &mut Module<'s>, node: Node, ancestors: &[Node]) {
    let parent = ancestors.last().copied().unwrap_or(node);
    let name = |reader: &Reader<'s>| reader.field(node, "name");
    match node.kind() {
        "import_statement" => modules::import_statement(reader, node),
        "export_statement" => modules::export_statement(reader, module, node, parent),
        "call_expression" => match reader.field(node, "function") {
            callee @ ("require" | "import") => modules::import_call(reader, node, callee),
            _ => cases::call(reader, node),
        },
        "assignment_expression" => modules::commonjs_export(reader, module, node),
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            module.provides_require |= name(reader) == "require";
            declare(reader, node, parent, name(reader), Some(node), Kind::Function);
            reader.enter_function(node, name(reader));
        }
        "arrow_function" | "function_expression" | "generator_function" => {
            let name = if parent.kind() == "variable_declarator" {
                reader.field(parent, "name")
            } else {
                ""
            };
            reader.enter_function(node, name);
        }
        "variable_declarator" => {
            module.provides_require |= name(reader) == "require";
            if let [.., outer, declaration] = ancestors {
                variable(reader, module, node, *declaration, *outer);
            }
        }
        "class_declaration" | "abstract_class_declaration" | "class" => {
            let name = Some(name(reader)).filter(|name| !name.is_empty()).unwrap_or("default");
            declare(reader, node, parent, name, Some(node), Kind::Type);
            reader.enter_type(node, name, true);
        }
        "interface_declaration" | "enum_declaration" | "type_alias_declaration" => {
            declare(reader, node, parent, name(reader), Some(node), Kind::Type);
        }
        "internal_module" | "module" => {
            declare(reader, node, parent, name(reader), Some(node), Kind::Module);
            reader.enter_type(node, name(reader), true);
        }
        "method_definition"
        | "method_signature"
        | "abstract_method_signature"
        | "public_field_definition"
        | "field_definition" => {
            if parent.kind() == "class_body" {
                member(reader, node);
            }
            reader.enter_function(node, name(reader));
        }
        "try_statement" => {
            if let (Some(body), Some(_)) =
                (node.child_by_field_name("body"), node.child_by_field_name("handler"))
            {
                reader.enter(body).guarded = true;
            }
        }
        "unary_expression" => {
            module.provides_require |=
                matches!(reader.text(node), "typeof require" | "typeof module")
        }
        "member_expression" if reader.field(node, "property") == "should" => {
            reader.call(node, "should", true)
        }
        "throw_statement" => reader.call(node, "throw", true),
        "template_string" => reader.string_literal(node),
        _ => {}
    }
}

fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "arrow_function" | "function_expression" | "generator_function" | "method_definition"
    )
}

fn unquote(text: &str) -> &str {
    text.strip_prefix(['"', '\'', '`'])
        .and_then(|rest| rest.strip_suffix(['"', '\'', '`']))
        .unwrap_or(text)
}

/// Records a definition whose value, if it is a function or has a body, is `value`.
fn define(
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

fn declare(
    reader: &mut Reader,
    node: Node,
    parent: Node,
    name: &str,
    value: Option<Node>,
    kind: Kind,
) {
    if reader.scope().in_function {
        return;
    }
    let exported = parent.kind() == "export_statement";
    let index = reader.outline.definitions.len();
    define(reader, node, name, value, kind, exported);
    if let Some(definition) = reader.outline.definitions.get_mut(index).filter(|_| exported) {
        definition.lines.start = lines(parent).start;
        definition.alias = child_of_kind(parent, "default")
            .filter(|_| name != "default")
            .map(|_| "default".into());
    }
}

fn kind_of(value: Option<Node>) -> Kind {
    if value.is_some_and(is_function) { Kind::Function } else { Kind::Value }
}

fn variable<'s>(
    reader: &mut Reader<'s>,
    module: &mut Module<'s>,
    node: Node,
    declaration: Node,
    outer: Node,
) {
    let Some(name) = node.child_by_field_name("name") else { return };
    if !matches!(outer.kind(), "program" | "export_statement" | "ambient_declaration") {
        return;
    }
    let value = node.child_by_field_name("value");
    if name.kind() == "identifier" {
        let whole = if declaration.named_child_count() == 1 { declaration } else { node };
        declare(reader, whole, outer, reader.text(name), value, kind_of(value));
        if value.is_some_and(|value| reader.field(value, "left") == "module.exports") {
            module.exports.push((reader.text(name), "default"));
        }
    } else if outer.kind() == "export_statement" {
        let bound = children(name)
            .map(|part| reader.text(part.child_by_field_name("value").unwrap_or(part)).to_owned());
        let bound: Vec<String> = bound.collect();
        reader.outline.reexports.extend(bound);
    }
}

fn member(reader: &mut Reader, node: Node) {
    let name = node
        .child_by_field_name("name")
        .or(node.child_by_field_name("property"))
        .map_or("", |name| reader.text(name));
    let private = name.starts_with(['#', '_'])
        || child_of_kind(node, "accessibility_modifier")
            .is_some_and(|access| reader.text(access) == "private");
    let is_accessor = child_of_kind(node, "get").or(child_of_kind(node, "set")).is_some();
    if node.kind().ends_with("field_definition") {
        let value = node.child_by_field_name("value");
        define(reader, node, name, value, kind_of(value), !private);
    } else {
        define(
            reader,
            node,
            name,
            Some(node),
            if is_accessor { Kind::Value } else { Kind::Function },
            !private,
        );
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
