//! Go, with the `testing` package's and testify's test cases.

mod imports;
mod signs;

use adl_ecosystems::known::go;
use tree_sitter::Node;

use crate::language::{Gap, Language, gap};
use crate::outline::{Callable, ImportStyle, Kind, Parameter, TestCase};
use crate::reader::{Reader, children, field_children, lines, sounds_like_assertion, squeeze};

pub static GO: Language = Language {
    gaps: &[&GAPS],
    is_free_form: true,
    holds_cases: |path, _| path.ends_with("_test.go"),
    parameter_names_matter: false,
    shares_folder: true,
    imported_by_folder: true,
    own_receivers: &["."],
    // Imports are listed as bare strings.
    may_import: |line| line.ends_with(b"\"") && !line.contains(&b'='),
    suppressions: &signs::SUPPRESSIONS,
    test_probes: &signs::TEST_PROBES,
    resolver: Some(&imports::RESOLVER),
    ..Language::new("Go", go::GO.extensions, || tree_sitter_go::LANGUAGE.into(), read)
};

static GAPS: [Gap; 2] = [
    // `new` applied to a value, and functions that shadow `new` or `make`.
    gap(r"(?-u)\bnew\(", "new_("),
    // A last declaration with no newline after it.
    gap(r"([^\n])\z", "$1\n"),
];

/// Methods of `testing.T` and of a suite that assert nothing.
const CHORES: [&str; 12] = [
    "Run", "Log", "Logf", "Helper", "Parallel", "Cleanup", "TempDir", "Setenv", "Name", "Context",
    "Chdir", "T",
];

fn read(reader: &mut Reader, root: Node) {
    // What the function being read calls its `testing.T`, or its suite.
    let mut handle = "";
    reader.walk(root, |reader, node, _| match node.kind() {
        "package_clause" => {
            let name = node.named_child(0).map_or("", |name| reader.text(name));
            reader.outline.namespaces.push(name.to_owned());
        }
        "import_spec" => {
            reader.import(
                node,
                reader.field(node, "path").trim_matches(['"', '`']),
                ImportStyle::Statement,
            );
        }
        "function_declaration" | "method_declaration" => handle = function(reader, node),
        kind @ ("type_spec" | "type_alias" | "const_spec" | "var_spec") => {
            let name = reader.field(node, "name");
            reader.define(
                node,
                None,
                name,
                if kind.starts_with("type") { Kind::Type } else { Kind::Value },
                is_public(name),
            );
        }
        "func_literal" => reader.enter_function(node, ""),
        "call_expression" => call(reader, node, handle),
        "comment"
            if matches!(reader.text(node).trim_end(), "//go:build ignore" | "// +build ignore") =>
        {
            reader.skip(node)
        }
        "raw_string_literal" => reader.string_literal(node),
        _ => {}
    })
}

fn is_public(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Returns the name through which the function can fail a test.
fn function<'s>(reader: &mut Reader<'s>, node: Node) -> &'s str {
    let name = reader.field(node, "name");
    let receiver = field_children(node, "receiver").next();
    let owner = receiver.and_then(|receiver| {
        reader.field(receiver, "type").trim_start_matches('*').split('[').next()
    });
    let results = node.child_by_field_name("result").map(|result| match result.kind() {
        "parameter_list" => parameters(reader, children(result))
            .into_iter()
            .map(|result| result.type_name)
            .collect::<Vec<_>>()
            .join(","),
        _ => type_name(reader.text(result)),
    });
    let callable = Callable {
        parameters: parameters(reader, field_children(node, "parameters")),
        returns: results.unwrap_or_default(),
        is_async: false,
    };
    let public = is_public(name) && owner.is_none_or(is_public);
    if let Some(definition) =
        reader.define(node, node.child_by_field_name("body"), name, Kind::Function, public)
    {
        (definition.owner, definition.callable) = (owner.map(str::to_owned), Some(callable));
    }
    let named_as_test = ["Test", "Fuzz"].iter().any(|prefix| {
        name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    });
    let is_test = named_as_test && name != "TestMain";
    if is_test {
        reader.enter_test(
            node,
            TestCase { name: name.to_owned(), lines: lines(node), ..TestCase::default() },
        );
    } else {
        reader.enter_function(node, name);
    }
    let testing = field_children(node, "parameters")
        .find(|&parameter| reader.field(parameter, "type").contains("testing."));
    testing.or(receiver.filter(|_| is_test)).map_or("", |handle| reader.field(handle, "name"))
}

fn type_name(text: &str) -> String {
    squeeze(text).replace("interface{}", "any")
}

fn parameters<'t>(reader: &Reader, declarations: impl Iterator<Item = Node<'t>>) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    for node in declarations {
        let unnamed = Parameter {
            type_name: type_name(reader.field(node, "type")),
            rest: node.kind() == "variadic_parameter_declaration",
            ..Parameter::default()
        };
        let before = parameters.len();
        let named =
            |name: Node| Parameter { name: reader.text(name).to_owned(), ..unnamed.clone() };
        parameters.extend(node.children_by_field_name("name", &mut node.walk()).map(named));
        if parameters.len() == before {
            parameters.push(unnamed);
        }
    }
    parameters
}

fn call(reader: &mut Reader, node: Node, handle: &str) {
    let Some(callee) = node.child_by_field_name("function") else { return };
    let (object, name) = (
        reader.field(callee, "operand"),
        reader.text(callee.child_by_field_name("field").unwrap_or(callee)),
    );
    let on_handle =
        !handle.is_empty() && (object == handle || object == "t" || object.ends_with(".T()"));
    if on_handle && matches!(name, "Skip" | "Skipf" | "SkipNow") {
        return reader.skip(node);
    }
    let is_given_handle = || {
        !handle.is_empty()
            && field_children(node, "arguments").any(|argument| reader.text(argument) == handle)
    };
    let asserts = match object {
        _ if on_handle => !CHORES.contains(&name),
        "assert" | "require" | "is" | "qt" => true,
        // `MustCompile` and its kind build a value on the way to the assertions.
        _ => !name.starts_with("Must") && sounds_like_assertion(name) || is_given_handle(),
    };
    reader.call(node, name, asserts);
}
