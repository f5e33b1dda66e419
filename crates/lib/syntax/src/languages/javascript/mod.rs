//! JavaScript and TypeScript, with or without JSX.

mod cases;
mod functions;
mod imports;
mod modules;
mod signs;
mod tsconfig;

use bstr::ByteSlice;
use tree_sitter::Node;

use self::functions::{define, is_function};
use self::modules::Module;
use crate::language::{Gap, Language, ModuleSystem, gap};
use crate::outline::Kind;
use crate::reader::{Reader, child_of_kind, children, lines};

pub static JAVASCRIPT: Language = Language {
    gaps: &[&GAPS],
    is_free_form: true,
    excuse: |source| {
        source.contains_str("@flow").then_some("it has Flow types, which the grammar lacks")
    },
    default_export: Some("default"),
    may_import: |line| {
        ["require(", "import(", "} from "].iter().any(|sign| line.contains_str(sign))
    },
    suppressions: &signs::SUPPRESSIONS,
    test_probes: &signs::TEST_PROBES,
    resolver: Some(&imports::RESOLVER),
    module_system,
    ..Language::new(
        "JavaScript",
        &["js", "mjs", "cjs", "jsx"],
        || tree_sitter_javascript::LANGUAGE.into(),
        read,
    )
};

/// A compiler turns either syntax in `.ts` and `.cts` files into the one that is needed.
fn module_system(extension: &str) -> Option<ModuleSystem> {
    match extension {
        "mjs" | "mts" => Some(ModuleSystem::Es),
        "cjs" => Some(ModuleSystem::CommonJs),
        "js" | "jsx" => Some(ModuleSystem::Either),
        _ => None,
    }
}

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

fn read(reader: &mut Reader, root: Node) {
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
            let is_assigned = parent.kind() == "variable_declarator";
            reader
                .enter_function(node, if is_assigned { reader.field(parent, "name") } else { "" });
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
        _ => other(reader, module, node),
    }
}

/// What is neither a declaration nor a call.
fn other(reader: &mut Reader, module: &mut Module, node: Node) {
    match node.kind() {
        "try_statement" if node.child_by_field_name("handler").is_some() => {
            if let Some(body) = node.child_by_field_name("body") {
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
        let kind = if is_accessor { Kind::Value } else { Kind::Function };
        define(reader, node, name, Some(node), kind, !private);
    }
}
