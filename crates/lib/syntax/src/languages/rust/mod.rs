//! Rust, with its inline tests.

mod imports;
mod signs;

use adl_ecosystems::known::cargo::CARGO;
use tree_sitter::{Node, Tree};

use crate::language::{Gap, Language, gap};
use crate::outline::{Callable, ImportStyle, Kind, Lines, Parameter, TestCase};
use crate::reader::{
    Reader, child_of_kind, children, field_children, last_segment, lines, sounds_like_assertion,
    squeeze,
};

pub static RUST: Language = Language {
    gaps: &[&GAPS],
    is_free_form: true,
    holds_cases: |_, _| true,
    marks_inline_test: |line| line.starts_with(b"#[") && line.ends_with(b"test]"),
    inline_tests_opening: Some("mod tests {"),
    sample_folders: &["ui", "fail"],
    parameter_names_matter: false,
    // Functions of one name stand under different `cfg`s.
    has_overloads: false,
    import_openings: &["use ", "pub use ", "extern crate "],
    suppressions: &signs::SUPPRESSIONS,
    test_probes: &signs::TEST_PROBES,
    resolver: Some(&imports::RESOLVER),
    ..Language::new("Rust", CARGO.extensions, || tree_sitter_rust::LANGUAGE.into(), read)
};

static GAPS: [Gap; 5] = [
    gap(r"(?-u)\bsafe (fn|static) ", "$1 "),
    gap(r"(?-u:\b)unsafe (extern [^{;(]*\{|static )", "$1"),
    // Macros named after a primitive type or a reserved word.
    gap(r"(?-u)\b(str|try|bool|char)!([(\[{])", "${1}_!$2"),
    // A variable named `raw`, borrowed.
    gap(r"&raw([^ a-zA-Z0-9_])", "&raw_$1"),
    // Tokens that are valid only inside macros.
    gap(r"([ (])~([ a-zA-Z])", "$1!$2"),
];

/// The attributes read since the last item, without their brackets or spaces.
type Attributes = Vec<(String, usize)>;

fn read(reader: &mut Reader, root: Node) {
    let mut items = Items::default();
    reader.walk(root, |reader, node, ancestors| {
        if items.visit(reader, node, ancestors)
            && node.kind() == "token_tree"
            && let Some(tree) = items_in_macro(reader, node, ancestors)
        {
            items.skip_until = node.end_byte();
            let mut inner = Items::default();
            let scope = reader.enter(node);
            scope.guarded |= scope.in_function;
            reader.walk(tree.root_node(), |reader, node, ancestors| {
                _ = inner.visit(reader, node, ancestors)
            });
        }
    })
}

/// Feature gates and test generators wrap ordinary items in a macro, where the grammar sees only tokens.
fn items_in_macro(reader: &Reader, tokens: Node, ancestors: &[Node]) -> Option<Tree> {
    let is_at_item_level = match ancestors {
        [.., parent] if parent.kind() == "macro_rule" => true,
        [.., parent] => parent.kind() == "macro_invocation" && !reader.scope().in_function,
        [] => false,
    };
    let text = reader.source().get(tokens.byte_range()).filter(|_| is_at_item_level)?;
    let is_wanted = if reader.scope().in_function {
        text.contains("test]")
    } else {
        text.contains("fn ") || text.contains("use ")
    };
    crate::parse::inside(
        RUST.grammar,
        reader.source(),
        tokens.child(0).filter(|_| is_wanted)?,
        tokens.child(tokens.child_count() - 1)?,
    )
}

/// Hands each item the attributes before it, which the grammar leaves as its siblings.
#[derive(Default)]
struct Items {
    pending: Attributes,
    skip_until: usize,
}

impl Items {
    /// False for a node inside an attribute, a comment or a macro that was read as items.
    fn visit(&mut self, reader: &mut Reader, node: Node, ancestors: &[Node]) -> bool {
        match node.kind() {
            _ if node.start_byte() < self.skip_until => return false,
            "line_comment" | "block_comment" => self.skip_until = node.end_byte(),
            kind @ ("attribute_item" | "inner_attribute_item") => {
                self.skip_until = node.end_byte();
                let attribute =
                    squeeze(node.named_child(0).map_or("", |attribute| reader.text(attribute)));
                if kind == "attribute_item" {
                    self.pending.push((attribute, lines(node).start));
                } else if let Some(&parent) = ancestors.last().filter(|_| is_cfg_test(&attribute)) {
                    mark_inline_test(reader, lines(parent));
                }
            }
            _ => visit(reader, node, &std::mem::take(&mut self.pending)),
        }
        true
    }
}

fn visit(reader: &mut Reader, node: Node, attributes: &Attributes) {
    let mut span = lines(node);
    span.start = attributes.first().map_or(span.start, |&(_, line)| line);
    let for_tests =
        attributes.iter().any(|(attribute, _)| is_cfg_test(attribute) || is_test(attribute));
    if for_tests {
        mark_inline_test(reader, span);
    }
    let kind = match node.kind() {
        "function_item" | "function_signature_item" => Kind::Function,
        "struct_item" | "enum_item" | "union_item" | "type_item" | "trait_item" => Kind::Type,
        "const_item" | "static_item" | "macro_definition" => Kind::Value,
        "impl_item" => Kind::Impl,
        "mod_item" => Kind::Module,
        _ => return imports_and_calls(reader, node, span),
    };
    let name = match kind {
        Kind::Impl => {
            last_segment(reader.field(node, "type").split('<').next().unwrap_or_default())
        }
        _ => reader.field(node, "name"),
    };
    let visibility = child_of_kind(node, "visibility_modifier").map(|node| reader.text(node));
    let public = match node.kind() {
        "macro_definition" => {
            line_of(attributes, |attribute| attribute == "macro_export").is_some()
        }
        _ => !for_tests && visibility == Some("pub"),
    };
    let callable = (kind == Kind::Function).then(|| callable(reader, node));
    let body = node.child_by_field_name("body");
    if let Some(definition) = reader.define(node, body, name, kind, public) {
        (definition.lines, definition.callable) = (span, callable);
    }
    match node.kind() {
        _ if kind == Kind::Function => function(reader, node, name, attributes, span),
        "macro_definition" => reader.enter_function(node, name),
        "trait_item" => reader.enter_type(node, name, public).public_members = true,
        "impl_item" => _ = reader.enter_type(node, name, !for_tests),
        "mod_item" if body.is_some() => {
            let module = reader.enter_type(node, name, !for_tests);
            module.skipped = module.skipped.or(line_of(attributes, is_never_built));
        }
        "mod_item" => {
            let placed_elsewhere = reader.scope().owner.is_some()
                || line_of(attributes, |attribute| attribute.contains("path=")).is_some();
            reader.import(node, name, ImportStyle::ModuleFile).guarded = placed_elsewhere;
        }
        _ => {}
    }
}

fn imports_and_calls(reader: &mut Reader, node: Node, span: Lines) {
    match node.kind() {
        "use_declaration" => use_declaration(reader, node),
        "extern_crate_declaration" => {
            let name = reader.field(node, "name");
            let alias = node.child_by_field_name("alias").map(|it| reader.text(it).to_owned());
            reader.import(node, name, ImportStyle::Statement).names.extend(alias);
        }
        "macro_invocation" => macro_invocation(reader, node, span),
        "call_expression" => {
            let Some(callee) = node.child_by_field_name("function") else { return };
            let callee = callee.child_by_field_name("function").unwrap_or(callee);
            let last = callee.child_by_field_name("field").or(callee.child_by_field_name("name"));
            let name = reader.text(last.unwrap_or(callee));
            // `expect` unwraps a value on the way to the assertions.
            let asserts = name == "unwrap_err" || (name != "expect" && sounds_like_assertion(name));
            reader.call(node, name, asserts);
        }
        // Inside a macro's arguments there are only tokens.
        "token_tree" if reader.scope().in_function => {
            for token in children(node).filter(|token| token.kind() == "identifier") {
                if reader.text(token).starts_with("assert") {
                    reader.call(token, reader.text(token), true);
                }
            }
        }
        "string_literal" | "raw_string_literal" => reader.string_literal(node),
        _ => {}
    }
}

fn line_of(attributes: &Attributes, wanted: impl Fn(&str) -> bool) -> Option<usize> {
    attributes.iter().find(|(attribute, _)| wanted(attribute)).map(|&(_, line)| line)
}

fn attribute_name(attribute: &str) -> &str {
    last_segment(attribute.split(['(', '=']).next().unwrap_or_default())
}

fn is_test(attribute: &str) -> bool {
    let name = attribute_name(attribute);
    matches!(name, "test" | "rstest" | "test_case" | "quickcheck" | "proptest")
        || name.ends_with("_test")
}

fn is_cfg_test(attribute: &str) -> bool {
    let all = attribute.strip_prefix("cfg(all(").filter(|terms| !terms.contains("any("));
    attribute == "cfg(test)"
        || all
            .is_some_and(|terms| terms.trim_end_matches(')').split(',').any(|term| term == "test"))
}

fn is_never_built(attribute: &str) -> bool {
    matches!(attribute, "cfg(any())" | "cfg(false)" | "cfg(FALSE)" | "cfg(not(test))")
}

fn mark_inline_test(reader: &mut Reader, span: Lines) {
    let spans = &mut reader.outline.inline_tests;
    match spans.last_mut() {
        Some(last) if last.overlaps(span) => {
            *last = Lines { start: last.start.min(span.start), end: last.end.max(span.end) }
        }
        _ => spans.push(span),
    }
}

fn function<'s>(
    reader: &mut Reader<'s>,
    node: Node,
    name: &'s str,
    attributes: &Attributes,
    span: Lines,
) {
    if line_of(attributes, is_test).is_none() {
        return reader.enter_function(node, name);
    }
    let ignores = |attribute: &str| {
        attribute_name(attribute) == "ignore"
            || attribute.starts_with("cfg_attr(") && attribute.contains(",ignore")
    };
    let should_panic = line_of(attributes, |attribute| attribute_name(attribute) == "should_panic");
    let case = TestCase {
        name: name.to_owned(),
        lines: span,
        skipped: line_of(attributes, |attribute| ignores(attribute) || is_never_built(attribute)),
        parameterized: field_children(node, "parameters").next().is_some(),
        assertions: should_panic.map(|line| Lines { start: line, end: line }).into_iter().collect(),
        ..TestCase::default()
    };
    reader.enter_test(node, case);
}

/// A macro such as `golden_test!(name, …)` outside any function is taken to define one case.
fn macro_invocation(reader: &mut Reader, node: Node, span: Lines) {
    let name = last_segment(reader.field(node, "macro"));
    let first_token = || {
        child_of_kind(node, "token_tree")?
            .named_child(0)
            .filter(|token| token.kind() == "identifier")
    };
    if !reader.scope().in_function
        && name.contains("test")
        && let Some(case) = first_token()
    {
        let case = TestCase {
            name: reader.text(case).to_owned(),
            lines: span,
            assertions: vec![span],
            ..TestCase::default()
        };
        return reader.enter_test(node, case);
    }
    reader.call(node, name, sounds_like_assertion(name) || name == "unreachable");
}

fn callable(reader: &Reader, function: Node) -> Callable {
    let parameter = |node: Node| {
        let (name, type_name) = match node.kind() {
            "self_parameter" => ("self", reader.text(node).trim_start_matches("mut ")),
            _ => (reader.field(node, "pattern"), reader.field(node, "type")),
        };
        Parameter { name: name.to_owned(), type_name: squeeze(type_name), ..Parameter::default() }
    };
    Callable {
        parameters: field_children(function, "parameters")
            .filter(|node| node.kind() != "attribute_item")
            .map(parameter)
            .collect(),
        returns: squeeze(reader.field(function, "return_type")),
        is_async: child_of_kind(function, "function_modifiers")
            .is_some_and(|modifiers| child_of_kind(modifiers, "async").is_some()),
    }
}

/// `use a::b::{c, d as e}` is the module `a::b` with the names `c` and `e`; `use a::b` is `a::b` with `b`.
fn use_declaration(reader: &mut Reader, node: Node) {
    let Some(argument) = node.child_by_field_name("argument") else { return };
    let trees =
        if argument.kind() == "use_list" { children(argument).collect() } else { vec![argument] };
    let is_public = child_of_kind(node, "visibility_modifier").is_some();
    for tree in trees {
        let path = match tree.kind() {
            "use_wildcard" => tree.named_child(0),
            "scoped_use_list" | "use_as_clause" => tree.child_by_field_name("path"),
            _ => Some(tree),
        };
        let names = bound_names(reader, tree);
        if is_public {
            reader.outline.reexports.extend(names.iter().cloned());
        }
        reader
            .import(
                node,
                &squeeze(path.map_or("", |path| reader.text(path))),
                ImportStyle::Statement,
            )
            .names = names;
    }
}

fn bound_names(reader: &Reader, tree: Node) -> Vec<String> {
    let mut names = Vec::new();
    let mut pending = vec![(tree, "")];
    while let Some((node, parent_name)) = pending.pop() {
        match node.kind() {
            "scoped_use_list" => {
                let name = last_segment(reader.field(node, "path"));
                pending.extend(field_children(node, "list").rev().map(|child| (child, name)));
            }
            "use_list" => pending.extend(children(node).rev().map(|child| (child, parent_name))),
            "use_as_clause" => names.push(reader.field(node, "alias").to_owned()),
            "self" => names.push(parent_name.to_owned()),
            _ => names.push(last_segment(reader.text(node)).to_owned()),
        }
    }
    names
}
