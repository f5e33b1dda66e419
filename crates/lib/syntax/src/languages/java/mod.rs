//! Java, with JUnit's and TestNG's test cases.

mod imports;
mod signs;

use adl_ecosystems::known::jvm::JVM;
use tree_sitter::Node;

use crate::language::{Gap, Language, gap};
use crate::outline::{Callable, ImportStyle, Kind, Parameter, TestCase};
use crate::reader::{
    Reader, child_of_kind, children, field_children, last_segment, lines, sounds_like_assertion,
    squeeze,
};

pub static JAVA: Language = Language {
    gaps: &[&GAPS],
    is_free_form: true,
    holds_cases: |_, _| true,
    // A folder is a package, whatever its name.
    program_folders: &[],
    parameter_names_matter: false,
    suppressions: &signs::SUPPRESSIONS,
    test_probes: &signs::TEST_PROBES,
    resolver: Some(&imports::RESOLVER),
    ..Language::new("Java", JVM.extensions, || tree_sitter_java::LANGUAGE.into(), read)
};

static GAPS: [Gap; 3] = [
    // An annotation on the dots of a variable-length parameter.
    gap(r"@[A-Za-z]+ ?\.\.\.", "..."),
    gap(r"(?m)^import module ", "import java."),
    // A record pattern with a qualified name.
    gap(r"(?-u)\b(case|instanceof) (?:[A-Za-z]\w*\.)+([A-Z]\w*\()", "$1 $2"),
];

const TABLE_TESTS: [&str; 4] = ["ParameterizedTest", "TestFactory", "TestTemplate", "Theory"];

fn read(reader: &mut Reader, root: Node) {
    // JUnit 3 knows a case by its name, in a class that extends `TestCase`.
    let mut by_name = false;
    reader.walk(root, |reader, node, _| match node.kind() {
        "package_declaration" => {
            let name = children(node).next_back().map_or("", |name| reader.text(name));
            reader.outline.namespaces.push(name.to_owned());
        }
        "import_declaration" => {
            let module = children(node).next().map_or("", |name| reader.text(name));
            let name =
                if child_of_kind(node, "asterisk").is_some() { "*" } else { last_segment(module) };
            reader.import(node, module, ImportStyle::Statement).names.push(name.to_owned());
        }
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => {
            by_name |= reader.field(node, "superclass").ends_with("TestCase");
            let (name, public) = (reader.field(node, "name"), is_public(reader, node));
            let skipped = skip_line(reader, node);
            reader.define(node, node.child_by_field_name("body"), name, Kind::Type, public);
            let scope = reader.enter_type(node, name, public);
            (scope.public_members, scope.skipped) =
                (node.kind() == "interface_declaration", scope.skipped.or(skipped));
        }
        "method_declaration" | "constructor_declaration" => method(reader, node, by_name),
        "field_declaration" | "constant_declaration" => {
            let name = node
                .child_by_field_name("declarator")
                .map_or("", |declarator| reader.field(declarator, "name"));
            reader.define(node, None, name, Kind::Value, is_public(reader, node));
            reader.enter_function(node, "");
        }
        "enum_constant" | "static_initializer" => reader.enter_function(node, ""),
        "method_invocation" => {
            let name = reader.field(node, "name");
            if name.starts_with("assume") || reader.text(node).starts_with("Assumptions.abort") {
                reader.skip(node);
            } else {
                reader.call(node, name, sounds_like_assertion(name));
            }
        }
        "assert_statement" => reader.call(node, "assert", true),
        "throw_statement" if reader.in_test() => reader.call(node, "throw", true),
        "string_literal" => reader.string_literal(node),
        _ => {}
    })
}

fn has_modifier(node: Node, keyword: &str) -> bool {
    child_of_kind(node, "modifiers")
        .is_some_and(|modifiers| child_of_kind(modifiers, keyword).is_some())
}

fn is_public(reader: &Reader, node: Node) -> bool {
    has_modifier(node, "public")
        || has_modifier(node, "protected")
        || reader.scope().public_members && !has_modifier(node, "private")
}

/// Each annotation's simple name, its arguments without spaces, and its node.
fn annotations<'s, 't>(reader: &Reader<'s>, node: Node<'t>) -> Vec<(&'s str, String, Node<'t>)> {
    let all = child_of_kind(node, "modifiers").map(children).unwrap_or_default();
    all.map(|annotation| {
        (
            last_segment(reader.field(annotation, "name")),
            squeeze(reader.field(annotation, "arguments")),
            annotation,
        )
    })
    .collect()
}

fn skip_line(reader: &Reader, node: Node) -> Option<usize> {
    let skips = |name: &str, arguments: &str| {
        name == "Ignore"
            || name.starts_with("Disabled")
            || name == "Test" && arguments.contains("enabled=false")
    };
    annotations(reader, node)
        .iter()
        .find(|(name, arguments, _)| skips(name, arguments))
        .map(|&(_, _, annotation)| lines(annotation).start)
}

fn method(reader: &mut Reader, node: Node, by_name: bool) {
    let name = reader.field(node, "name");
    let annotations = annotations(reader, node);
    let annotated = |names: &[&str]| annotations.iter().any(|(name, ..)| names.contains(name));
    let callable = Callable {
        parameters: field_children(node, "parameters")
            .map(|node| parameter(reader, node))
            .collect(),
        returns: squeeze(reader.field(node, "type")),
        is_async: false,
    };
    // An override belongs to the type that it overrides: callers keep it when it goes.
    let public = is_public(reader, node) && !annotated(&["Override"]);
    let named_as_test =
        by_name && name.starts_with("test") && public && callable.parameters.is_empty();
    if let Some(definition) =
        reader.define(node, node.child_by_field_name("body"), name, Kind::Function, public)
    {
        (definition.exported, definition.callable) =
            (definition.exported && public, Some(callable));
    }
    let parameterized = annotated(&TABLE_TESTS);
    if !(parameterized || named_as_test || annotated(&["Test", "RepeatedTest"])) {
        return reader.enter_function(node, name);
    }
    let expectations = annotations
        .iter()
        .filter(|(name, arguments, _)| *name == "Test" && arguments.contains("expected"));
    let case = TestCase {
        name: name.to_owned(),
        lines: lines(node),
        skipped: skip_line(reader, node),
        parameterized,
        assertions: expectations.map(|&(_, _, annotation)| lines(annotation)).collect(),
        ..TestCase::default()
    };
    reader.enter_test(node, case);
}

fn parameter(reader: &Reader, node: Node) -> Parameter {
    let rest = node.kind() == "spread_parameter";
    let type_node = node
        .child_by_field_name("type")
        .or_else(|| children(node).find(|child| child.kind() != "modifiers"));
    Parameter {
        name: reader
            .field(child_of_kind(node, "variable_declarator").unwrap_or(node), "name")
            .to_owned(),
        type_name: squeeze(type_node.map_or("", |type_node| reader.text(type_node)))
            + reader.field(node, "dimensions"),
        rest,
        ..Parameter::default()
    }
}
