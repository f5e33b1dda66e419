//! Python, with pytest's and unittest's test cases.

mod imports;
mod signs;

use std::collections::HashSet;

use adl_ecosystems::known::python;
use tree_sitter::Node;

use crate::language::{Gap, Language, gap};
use crate::outline::{Callable, ImportStyle, Kind, Parameter, TestCase};
use crate::reader::{
    Reader, child_of_kind, children, field_children, last_segment, lines, sounds_like_assertion,
};

pub static PYTHON: Language = Language {
    gaps: &[&GAPS],
    is_too_deep: has_too_many_indents,
    comments: &["#"],
    import_openings: &["import ", "from "],
    suppressions: &signs::SUPPRESSIONS,
    test_probes: &signs::TEST_PROBES,
    test_modules: &["unittest", "pytest", "sitecustomize", "usercustomize"],
    resolver: Some(&imports::RESOLVER),
    ..Language::new(
        "Python",
        python::PYTHON.extensions,
        || tree_sitter_python::LANGUAGE.into(),
        read,
    )
};

static GAPS: [Gap; 1] = [
    // Defaults of type parameters.
    gap(
        r"(?m)^([ \t]*(?:class|def|async def|type) [A-Za-z0-9_]+\[[^=\]\n]*) = [^\[\]\n]*\]",
        "$1]",
    ),
];

const SKIPS: [&str; 8] =
    ["skip", "skipif", "skipIf", "skipUnless", "xfail", "expectedFailure", "skipTest", "SkipTest"];
/// The scanner saves its stack of indents in a fixed buffer. Python itself stops at 100 levels.
const MAX_INDENTS: usize = 250;

fn has_too_many_indents(text: &str) -> bool {
    let width = |line: &str| {
        let indent = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
        indent.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum::<usize>()
    };
    let deep = text.split(['\n', '\r', '\x0c']).map(width).filter(|&width| width > 100);
    100 + deep.collect::<HashSet<_>>().len() > MAX_INDENTS
}

fn read(reader: &mut Reader, root: Node) {
    reader.walk(root, visit)
}

fn visit(reader: &mut Reader, node: Node, ancestors: &[Node]) {
    let parent = ancestors.last().copied().unwrap_or(node);
    match node.kind() {
        "import_statement" => {
            for module in imported_names(reader, node) {
                reader.import(node, &module, ImportStyle::Statement);
            }
        }
        "import_from_statement" => import_from(reader, node),
        "function_definition" => function(reader, node, parent),
        "class_definition" => {
            let name = reader.field(node, "name");
            let skipped = decorator_line(reader, parent, &SKIPS);
            define(reader, node, parent, Kind::Type, None);
            let class = reader.enter_type(node, name, is_public(name));
            class.skipped = class.skipped.or(skipped);
        }
        "assignment" if !reader.scope().in_function => assignment(reader, node),
        "try_statement" => {
            let copes = |clause: Node| {
                let caught = reader.field(clause, "value");
                let catches_import = ["ImportError", "ModuleNotFoundError", "Exception"]
                    .iter()
                    .any(|name| caught.contains(name));
                clause.kind() == "except_clause" && (caught.is_empty() || catches_import)
            };
            if children(node).any(copes) {
                reader.enter(node).guarded = true;
            }
        }
        "if_statement" => {
            let condition = reader.field(node, "condition");
            if ["sys.version_info", "sys.platform", "PY2", "PY3"]
                .iter()
                .any(|probe| condition.contains(probe))
            {
                reader.enter(node).guarded = true;
            }
        }
        "call" => call(reader, node),
        "assert_statement" => reader.call(node, "assert", true),
        "raise_statement" if reader.in_test() => reader.call(node, "raise", true),
        "module" | "block" => check_indentation(reader, node, parent),
        "string" => reader.string_literal(node),
        _ => {}
    }
}

fn is_public(name: &str) -> bool {
    !name.starts_with('_') || matches!(name, "__init__" | "__call__")
}

fn imported_names(reader: &Reader, node: Node) -> Vec<String> {
    let name =
        |name: Node| reader.text(name.child_by_field_name("name").unwrap_or(name)).to_owned();
    node.children_by_field_name("name", &mut node.walk()).map(name).collect()
}

fn import_from(reader: &mut Reader, node: Node) {
    let mut names = imported_names(reader, node);
    names.extend(child_of_kind(node, "wildcard_import").map(|_| "*".to_owned()));
    if !reader.scope().in_function {
        let aliases: Vec<String> = children(node)
            .filter_map(|name| name.child_by_field_name("alias"))
            .map(|alias| reader.text(alias).to_owned())
            .collect();
        reader.outline.reexports.extend(names.iter().cloned().chain(aliases));
    }
    reader.import(node, reader.field(node, "module_name"), ImportStyle::Statement).names = names;
}

/// The line of the first decorator with one of these names.
fn decorator_line(reader: &Reader, parent: Node, names: &[&str]) -> Option<usize> {
    let name = |decorator: Node| {
        last_segment(reader.text(decorator).split(['(', '#']).next().unwrap_or_default())
            .trim_start_matches('@')
    };
    let decorators = (parent.kind() == "decorated_definition").then(|| children(parent))?;
    decorators
        .filter(|child| child.kind() == "decorator")
        .find(|&decorator| names.contains(&name(decorator)))
        .map(|found| lines(found).start)
}

fn with_decorators<'t>(node: Node<'t>, parent: Node<'t>) -> Node<'t> {
    if parent.kind() == "decorated_definition" { parent } else { node }
}

fn define(reader: &mut Reader, node: Node, parent: Node, kind: Kind, callable: Option<Callable>) {
    let name = reader.field(node, "name");
    if let Some(definition) =
        reader.define(node, child_of_kind(node, ":"), name, kind, is_public(name))
    {
        definition.lines = lines(with_decorators(node, parent));
        definition.callable = callable;
    }
}

fn function(reader: &mut Reader, node: Node, parent: Node) {
    let name = reader.field(node, "name");
    if reader.scope().in_function {
        return reader.enter_function(node, name);
    }
    if decorator_line(reader, parent, &["property", "cached_property", "setter", "deleter"])
        .is_some()
    {
        define(reader, node, parent, Kind::Value, None);
    } else {
        define(reader, node, parent, Kind::Function, Some(callable(reader, node)));
    }
    if !name.starts_with("test") || decorator_line(reader, parent, &["fixture"]).is_some() {
        return reader.enter_function(node, name);
    }
    let case = TestCase {
        name: name.to_owned(),
        lines: lines(with_decorators(node, parent)),
        skipped: decorator_line(reader, parent, &SKIPS),
        parameterized: decorator_line(reader, parent, &["parametrize", "expand", "given"])
            .is_some(),
        ..TestCase::default()
    };
    reader.enter_test(node, case);
}

fn callable(reader: &Reader, function: Node) -> Callable {
    let mut parameters = Vec::new();
    let mut keyword_only = false;
    for node in field_children(function, "parameters") {
        let written = reader.text(node).split([':', '=']).next().unwrap_or_default().trim();
        let name = written.trim_start_matches('*');
        let is_receiver = parameters.is_empty() && matches!(name, "self" | "cls");
        if !matches!(name, "" | "/") && !is_receiver {
            parameters.push(Parameter {
                name: name.to_owned(),
                optional: node.kind().ends_with("default_parameter"),
                rest: written.starts_with('*'),
                keyword_only: keyword_only || written.starts_with("**"),
                ..Parameter::default()
            });
        }
        keyword_only |= written.starts_with('*');
    }
    Callable {
        parameters,
        returns: String::new(),
        is_async: child_of_kind(function, "async").is_some(),
    }
}

fn assignment(reader: &mut Reader, node: Node) {
    let Some(target) =
        node.child_by_field_name("left").filter(|target| target.kind() == "identifier")
    else {
        return;
    };
    let (name, value) = (reader.text(target), reader.field(node, "right"));
    if name == "pytestmark" && (value.contains("skip") || value.contains("xfail"))
        || (name, value) == ("__test__", "False")
    {
        reader.skip(node);
    }
    reader.define(node, None, name, Kind::Value, is_public(name));
}

fn call(reader: &mut Reader, node: Node) {
    let Some(callee) = node.child_by_field_name("function") else { return };
    let name = reader.text(callee.child_by_field_name("attribute").unwrap_or(callee));
    if SKIPS.contains(&name)
        && matches!(reader.field(callee, "object"), "pytest" | "self" | "unittest" | "")
    {
        // A decorator factory such as a bare `skip("why")` stands outside the test, and is read with it.
        if reader.in_test() || name == "skip" && reader.field(callee, "object") == "pytest" {
            reader.skip(node);
        }
        return;
    }
    reader.call(
        node,
        name,
        sounds_like_assertion(name) || matches!(name, "warns" | "deprecated_call"),
    );
}

/// The grammar accepts an empty block and uneven indentation, which Python does not.
fn check_indentation(reader: &mut Reader, block: Node, parent: Node) {
    if block.has_error() {
        return;
    }
    let is_module = block.kind() == "module";
    let mut expected = is_module.then_some(0);
    let mut statements = children(block).peekable();
    if statements.peek().is_none() && !is_module {
        return reader.error(parent, "expected an indented block".into());
    }
    for statement in statements {
        let column = statement.start_position().column;
        let before =
            &reader.source().as_bytes()[statement.start_byte() - column..statement.start_byte()];
        let starts_line = before.iter().rev().all(|byte| matches!(byte, b' ' | b'\t'));
        if starts_line && *expected.get_or_insert(column) != column {
            return reader.error(statement, "unexpected indentation".into());
        }
    }
}
