//! C#, with xUnit's, NUnit's and MSTest's test cases.

mod imports;
mod signs;

use adl_ecosystems::known::dotnet::DOTNET;
use tree_sitter::Node;

use crate::language::{Gap, Language, gap};
use crate::outline::{Callable, ImportStyle, Kind, Lines, Parameter, TestCase};
use crate::reader::{
    Reader, child_of_kind, children, last_segment, lines, sounds_like_assertion, squeeze,
};

pub static CSHARP: Language = Language {
    gaps: &[&GAPS],
    is_free_form: true,
    holds_cases: |_, _| true,
    // The parts of a partial class.
    shares_folder: true,
    import_openings: &["using "],
    suppressions: &signs::SUPPRESSIONS,
    test_probes: &signs::TEST_PROBES,
    resolver: Some(&imports::RESOLVER),
    ..Language::new("C#", DOTNET.extensions, || tree_sitter_c_sharp::LANGUAGE.into(), read)
};

static GAPS: [Gap; 2] = [
    gap("allows ref struct", "notnull"),
    // `async` as the name of a variable.
    gap(r"(?-u)\basync( ?[,;)=?]| [&|]{2})", "async_$1"),
];

const PLAIN_TESTS: [&str; 3] = ["Fact", "Test", "TestMethod"];
const TABLE_TESTS: [&str; 4] = ["Theory", "TestCase", "TestCaseSource", "DataTestMethod"];

fn read(reader: &mut Reader, root: Node) {
    // The namespaces that are open, each with where it ends.
    let mut open: Vec<(usize, &str)> = Vec::new();
    reader.walk(root, |reader, node, _| match node.kind() {
        "namespace_declaration" | "file_scoped_namespace_declaration" => {
            open.retain(|&(end, _)| end > node.start_byte());
            open.truncate(8);
            open.push((node.end_byte(), reader.field(node, "name")));
            reader
                .outline
                .namespaces
                .push(open.iter().map(|&(_, name)| name).collect::<Vec<_>>().join("."));
        }
        "using_directive" => using(reader, node),
        "class_declaration"
        | "struct_declaration"
        | "interface_declaration"
        | "record_declaration"
        | "enum_declaration"
        | "delegate_declaration" => type_declaration(reader, node),
        "method_declaration" | "constructor_declaration" | "local_function_statement" => {
            method(reader, node)
        }
        "property_declaration" => {
            let body = node.child_by_field_name("accessors").or(node.child_by_field_name("value"));
            let (name, public) = (reader.field(node, "name"), is_public(reader, node));
            reader.define(node, body, name, Kind::Value, public);
        }
        "preproc_else" => unparsed_branches(reader, node),
        "invocation_expression" => call(reader, node),
        "throw_statement" if reader.in_test() => reader.call(node, "throw", true),
        "verbatim_string_literal" | "raw_string_literal" | "interpolated_string_expression" => {
            reader.string_literal(node)
        }
        _ => {}
    })
}

fn using(reader: &mut Reader, node: Node) {
    let is_name = |target: &Node| target.kind().ends_with("name") || target.kind() == "identifier";
    let Some(target) = children(node).next_back().filter(is_name) else { return };
    let written = reader.text(target).trim_start_matches("global::");
    let module = written.split('<').next().unwrap_or_default();
    let names_a_type = node.child_by_field_name("name").or(child_of_kind(node, "static"));
    let import = reader.import(node, module, ImportStyle::Statement);
    import.names.extend(names_a_type.map(|_| last_segment(module).to_owned()));
}

fn type_declaration(reader: &mut Reader, node: Node) {
    let (name, public) = (reader.field(node, "name"), is_public(reader, node));
    let skipped = skip_line(reader, node);
    reader.define(node, node.child_by_field_name("body"), name, Kind::Type, public);
    if let Some(primary) =
        child_of_kind(node, "parameter_list").filter(|_| node.kind() != "delegate_declaration")
    {
        reader.enter_type(node, name, public);
        define_callable(reader, node, primary, name, true);
    }
    let scope = reader.enter_type(node, name, public);
    (scope.public_members, scope.skipped) =
        (node.kind() == "interface_declaration", scope.skipped.or(skipped));
}

/// The grammar follows the first branch of an `#if` and leaves the others as text, where only imports are plain.
fn unparsed_branches(reader: &mut Reader, node: Node) {
    let text = reader.source().get(node.byte_range()).unwrap_or_default();
    let mut has_code = false;
    for (line, number) in text.lines().map(str::trim).zip(lines(node).start..) {
        let module = line.strip_prefix("using ").and_then(|rest| rest.strip_suffix(';'));
        match module.filter(|module| !module.contains([' ', '(', '='])) {
            Some(module) => {
                reader.import(node, module, ImportStyle::Statement).lines =
                    Lines { start: number, end: number }
            }
            None => has_code |= !line.is_empty() && !line.starts_with(['#', '/']),
        }
    }
    reader.outline.unparsed.extend(has_code.then(|| lines(node)));
}

fn has_modifier(reader: &Reader, node: Node, keywords: &[&str]) -> bool {
    children(node).any(|child| child.kind() == "modifier" && keywords.contains(&reader.text(child)))
}

fn is_public(reader: &Reader, node: Node) -> bool {
    (has_modifier(reader, node, &["public", "protected"]) || reader.scope().public_members)
        && !has_modifier(reader, node, &["private"])
}

/// Each attribute's simple name, with its node.
fn attributes<'s, 't>(reader: &Reader<'s>, node: Node<'t>) -> Vec<(&'s str, Node<'t>)> {
    let all = children(node).filter(|child| child.kind() == "attribute_list").flat_map(children);
    all.map(|attribute| {
        (last_segment(reader.field(attribute, "name")).trim_end_matches("Attribute"), attribute)
    })
    .collect()
}

fn skip_line(reader: &Reader, node: Node) -> Option<usize> {
    let skips = |&(name, attribute): &(&str, Node)| {
        let written = squeeze(reader.text(attribute));
        matches!(name, "Ignore" | "Explicit" | "Skip")
            || ["(Skip=", ",Skip=", "(Ignore=", ",Ignore="]
                .iter()
                .any(|argument| written.contains(argument))
    };
    attributes(reader, node).into_iter().find(skips).map(|(_, attribute)| lines(attribute).start)
}

fn define_callable(reader: &mut Reader, node: Node, list: Node, name: &str, public: bool) {
    let callable = Callable {
        parameters: parameters(reader, list),
        returns: type_name(reader.field(node, "returns")),
        is_async: false,
    };
    if let Some(definition) =
        reader.define(node, node.child_by_field_name("body"), name, Kind::Function, public)
    {
        (definition.exported, definition.callable) =
            (definition.exported && public, Some(callable));
    }
}

fn method(reader: &mut Reader, node: Node) {
    let name = reader.field(node, "name");
    if let Some(list) =
        node.child_by_field_name("parameters").filter(|_| node.kind() != "local_function_statement")
    {
        // An override belongs to the type that it overrides: callers keep it when it goes.
        let public = is_public(reader, node) && !has_modifier(reader, node, &["override"]);
        define_callable(reader, node, list, name, public);
    }
    let attributes = attributes(reader, node);
    let marked = |endings: &[&str]| {
        attributes.iter().any(|(name, _)| endings.iter().any(|ending| name.ends_with(ending)))
    };
    let parameterized = marked(&TABLE_TESTS);
    if !(parameterized || marked(&PLAIN_TESTS)) {
        return reader.enter_function(node, name);
    }
    let expectations = attributes.iter().filter(|&&(name, attribute)| {
        name == "ExpectedException" || reader.text(attribute).contains("ExpectedResult")
    });
    let case = TestCase {
        name: name.to_owned(),
        lines: lines(node),
        skipped: skip_line(reader, node),
        parameterized,
        assertions: expectations.map(|&(_, attribute)| lines(attribute)).collect(),
        ..TestCase::default()
    };
    reader.enter_test(node, case);
}

/// Nullability is a hint to the compiler's warnings, so it is left out.
fn type_name(text: &str) -> String {
    squeeze(text).replace('?', "")
}

fn parameters(reader: &Reader, list: Node) -> Vec<Parameter> {
    let read = |node: Node, rest: bool| {
        let passing = if has_modifier(reader, node, &["ref", "out"]) { "ref " } else { "" };
        Parameter {
            name: reader.field(node, "name").to_owned(),
            type_name: passing.to_owned() + &type_name(reader.field(node, "type")),
            optional: child_of_kind(node, "=").is_some(),
            rest,
            ..Parameter::default()
        }
    };
    let fixed =
        children(list).filter(|node| node.kind() == "parameter").map(|node| read(node, false));
    // The grammar hangs a `params` parameter's fields on the list itself.
    fixed.chain(list.child_by_field_name("name").map(|_| read(list, true))).collect()
}

fn call(reader: &mut Reader, node: Node) {
    let Some(callee) = node.child_by_field_name("function") else { return };
    let name = reader
        .text(callee.child_by_field_name("name").unwrap_or(callee))
        .split('<')
        .next()
        .unwrap_or_default();
    let object = reader.field(callee, "expression");
    if matches!((object, name), ("Assert", "Ignore" | "Inconclusive" | "Skip") | ("Skip", _)) {
        return reader.skip(node);
    }
    let asserts = sounds_like_assertion(name)
        || object.ends_with("Assert")
        || name.ends_with("Received")
        || name == "DidNotReceive";
    reader.call(node, name, asserts);
}
