//! What a file imports and exports, as an ES module or as CommonJS.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::functions::{define, is_function, unquote};
use crate::outline::{ImportStyle, Kind, Outline};
use crate::reader::{Reader, child_of_kind, children, field_children, lines};

#[derive(Default)]
pub(super) struct Module<'s> {
    /// Each local name that is exported apart from its definition, with the name it goes by.
    pub exports: Vec<(&'s str, &'s str)>,
    /// The file makes a `require` of its own, or asks first whether there is one.
    pub provides_require: bool,
}

pub(super) fn import_statement(reader: &mut Reader, node: Node) {
    let required = child_of_kind(node, "import_require_clause");
    let source = unquote(reader.field(required.unwrap_or(node), "source"));
    let clause = child_of_kind(node, "import_clause").map(children).unwrap_or_default();
    let names = clause.flat_map(|part| match part.kind() {
        "named_imports" => {
            children(part).map(|specifier| reader.field(specifier, "name").to_owned()).collect()
        }
        "namespace_import" => vec!["*".to_owned()],
        _ => vec![reader.text(part).to_owned()],
    });
    let names = names.collect();
    reader.import(node, source, ImportStyle::Statement).names = names;
    if required.is_none() {
        reader.outline.esm_lines.push(lines(node).start);
    }
}

pub(super) fn export_statement<'s>(
    reader: &mut Reader<'s>,
    module: &mut Module<'s>,
    node: Node,
    parent: Node,
) {
    if parent.kind() == "program" {
        reader.outline.esm_lines.push(lines(node).start);
    }
    let specifiers =
        child_of_kind(node, "export_clause").map(children).unwrap_or_default().map(|specifier| {
            let local = reader.field(specifier, "name");
            (
                local,
                specifier.child_by_field_name("alias").map_or(local, |alias| reader.text(alias)),
            )
        });
    let specifiers: Vec<_> = specifiers.collect();
    if let Some(source) = node.child_by_field_name("source") {
        let (taken, given) = if child_of_kind(node, "*").is_some() {
            (vec!["*".to_owned()], vec!["*".to_owned()])
        } else {
            specifiers.iter().map(|&(local, public)| (local.to_owned(), public.to_owned())).unzip()
        };
        reader.import(node, unquote(reader.text(source)), ImportStyle::Statement).names = taken;
        reader.outline.reexports.extend::<Vec<String>>(given);
    } else if let Some(value) = node.child_by_field_name("value") {
        export_value(reader, module, node, "default", value);
    } else {
        module.exports.extend(specifiers);
    }
}

pub(super) fn commonjs_export<'s>(reader: &mut Reader<'s>, module: &mut Module<'s>, node: Node) {
    let (target, Some(value)) = (reader.field(node, "left"), node.child_by_field_name("right"))
    else {
        return;
    };
    let name = match target.strip_prefix("module.exports.").or(target.strip_prefix("exports.")) {
        _ if target == "module.exports" => "default",
        Some(name) if !name.contains('.') => name,
        _ => return,
    };
    if !reader.scope().in_function {
        reader.outline.commonjs_lines.push(lines(node).start);
        export_value(reader, module, node, name, value);
    }
}

/// `value` is exported as `name`. An object exported whole exports each of its properties.
fn export_value<'s>(
    reader: &mut Reader<'s>,
    module: &mut Module<'s>,
    node: Node,
    name: &'s str,
    value: Node,
) {
    let mut exports = vec![(node, name, value)];
    if name == "default" && value.kind() == "object" {
        let property = |property| {
            let key = Node::child_by_field_name(&property, "key")
                .or(property.child_by_field_name("name"));
            let name = if property.kind() == "spread_element" {
                "*"
            } else {
                unquote(reader.text(key.unwrap_or(property)))
            };
            (property, name, property.child_by_field_name("value").unwrap_or(property))
        };
        exports = children(value).map(property).collect();
    }
    for (node, name, value) in exports {
        match value.kind() {
            _ if is_function(value) => {
                define(reader, node, name, Some(value), Kind::Function, true)
            }
            "identifier" | "shorthand_property_identifier" => {
                module.exports.push((reader.text(value), name))
            }
            "class" => module.exports.push((
                value.child_by_field_name("name").map_or("default", |own| reader.text(own)),
                name,
            )),
            "call_expression"
                if name == "default" && reader.field(value, "function") == "require" =>
            {
                reader.outline.reexports.push("*".into());
            }
            _ => reader.outline.reexports.push(name.to_owned()),
        }
    }
}

pub(super) fn import_call(reader: &mut Reader, node: Node, callee: &str) {
    if callee == "require" {
        reader.outline.commonjs_lines.push(lines(node).start);
    }
    if let Some(source) =
        field_children(node, "arguments").next().filter(|argument| argument.kind() == "string")
    {
        reader.import(node, unquote(reader.text(source)), ImportStyle::Call);
    }
}

/// Marks what export lists name, then hides the members of whatever is still not exported.
pub(super) fn apply_exports(outline: &mut Outline, exports: &[(&str, &str)]) {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, definition) in
        outline.definitions.iter().enumerate().filter(|(_, definition)| definition.top_level)
    {
        by_name.entry(definition.name.clone()).or_default().push(index);
    }
    for &(local, public) in exports {
        let unclaimed = by_name.remove(local).unwrap_or_default();
        let unclaimed: Vec<usize> =
            unclaimed.into_iter().filter(|&index| !outline.definitions[index].exported).collect();
        if unclaimed.is_empty() {
            outline.reexports.push(public.to_owned());
        }
        for index in unclaimed {
            let definition = &mut outline.definitions[index];
            definition.exported = true;
            definition.alias = (public != local).then(|| public.to_owned());
        }
    }
    let mut visible = HashSet::new();
    for definition in &mut outline.definitions {
        definition.exported &=
            definition.owner.as_ref().is_none_or(|owner| visible.contains(owner));
        if definition.exported {
            visible.insert(definition.name.clone());
        }
    }
}
