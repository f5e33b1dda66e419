//! Checks a GraphQL exchange: every operation of the document against the schema, and the reply
//! against what the chosen operation selects, field for field.

use std::collections::{BTreeMap, HashMap};

use graphql_parser::query::{
    self as ast, Definition, OperationDefinition, Selection, TypeCondition,
};
use serde_json::Value;

use crate::{Checked, members, require};

type Set<'a> = ast::SelectionSet<'a, &'a str>;
type Field<'a> = ast::Field<'a, &'a str>;

/// The types of an introspection result, by name.
pub struct Schema(HashMap<String, Value>);

struct Operation<'a> {
    schema: &'a Schema,
    fragments: &'a HashMap<&'a str, &'a ast::FragmentDefinition<'a, &'a str>>,
    variables: &'a [ast::VariableDefinition<'a, &'a str>],
}

impl Schema {
    pub fn of(introspection: Value) -> Self {
        let types = &introspection.get("data").unwrap_or(&introspection)["__schema"]["types"];
        Self(members(types).map(|kind| (name_of(kind).to_owned(), kind.clone())).collect())
    }

    pub fn check(&self, exchange: &Value) -> Checked {
        let (request, data) = (&exchange["request"], &exchange["reply"]["data"]);
        let text = request["query"].as_str().unwrap_or_default();
        let document = ast::parse_query::<&str>(text).map_err(|error| error.to_string())?;
        let (mut fragments, mut operations) = (HashMap::new(), Vec::new());
        for definition in &document.definitions {
            match definition {
                Definition::Fragment(fragment) => drop(fragments.insert(fragment.name, fragment)),
                Definition::Operation(OperationDefinition::Query(it)) => {
                    operations.push((
                        it.name,
                        "Query",
                        &it.variable_definitions,
                        &it.selection_set,
                    ));
                }
                Definition::Operation(OperationDefinition::Mutation(it)) => {
                    operations.push((
                        it.name,
                        "Mutation",
                        &it.variable_definitions,
                        &it.selection_set,
                    ));
                }
                Definition::Operation(_) => return Err("an operation has no name".into()),
            }
        }
        for name in fragments.keys() {
            require(text.contains(&format!("...{name}")), || format!("fragment {name} is unused"))?;
        }
        for (name, root, variables, set) in operations {
            let operation = Operation { schema: self, fragments: &fragments, variables };
            operation.selects(set, root)?;
            if name == request["operationName"].as_str() {
                for variable in variables {
                    self.scalar_fits(
                        &request["variables"][variable.name],
                        &variable.var_type.to_string(),
                    )?;
                }
                if !data.is_null() {
                    operation.object_fits(data, &[set], root)?;
                }
            }
        }
        Ok(())
    }

    fn member(&self, owner: &str, list: &str, name: &str) -> Result<&Value, String> {
        let found =
            self.0.get(owner).and_then(|kind| members(&kind[list]).find(|it| it["name"] == name));
        found.ok_or_else(|| format!("{owner} has no `{name}`"))
    }

    /// The object types that a value of this type may have.
    fn objects<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        match self.0.get(name).map(|kind| &kind["possibleTypes"]) {
            Some(Value::Array(types)) => types.iter().map(name_of).collect(),
            _ => vec![name],
        }
    }

    fn scalar_fits(&self, value: &Value, kind: &str) -> Checked {
        let fits = match (kind.trim_end_matches('!'), value) {
            (_, Value::Null) => !kind.ends_with('!'),
            ("Int", _) => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
            ("Boolean", _) => value.is_boolean(),
            ("DateTime", Value::String(text)) => text.parse::<jiff::Timestamp>().is_ok(),
            (name, Value::String(text)) => {
                self.0[name]["kind"] == "SCALAR" || self.member(name, "enumValues", text).is_ok()
            }
            _ => false,
        };
        require(fits, || format!("{value} is no {kind}"))
    }
}

fn name_of(node: &Value) -> &str {
    node["name"].as_str().unwrap_or_default()
}

/// A type reference as GraphQL writes it: `[Label!]`.
fn written(kind: &Value) -> String {
    match kind["kind"].as_str() {
        Some("NON_NULL") => format!("{}!", written(&kind["ofType"])),
        Some("LIST") => format!("[{}]", written(&kind["ofType"])),
        _ => name_of(kind).to_owned(),
    }
}

fn bare(kind: &str) -> &str {
    kind.trim_matches(['[', ']', '!'])
}

impl<'a> Operation<'a> {
    /// The type that a fragment applies to, and what it selects.
    fn fragment(
        &self,
        selection: &'a Selection<'a, &'a str>,
    ) -> Result<(&'a str, &'a Set<'a>), String> {
        let (condition, set) = match selection {
            Selection::InlineFragment(it) => (it.type_condition.as_ref(), &it.selection_set),
            Selection::FragmentSpread(spread) => {
                let it = self.fragments.get(spread.fragment_name).ok_or("an unknown fragment")?;
                (Some(&it.type_condition), &it.selection_set)
            }
            Selection::Field(_) => return Err("not a fragment".into()),
        };
        condition
            .map(|TypeCondition::On(name)| (*name, set))
            .ok_or("a fragment with no type".into())
    }

    fn selects(&self, set: &'a Set<'a>, owner: &str) -> Checked {
        set.items.iter().try_for_each(|selection| match selection {
            Selection::Field(field) if field.name == "__typename" => Ok(()),
            Selection::Field(field) => self.asks(field, owner),
            _ => {
                let ((kind, set), possible) =
                    (self.fragment(selection)?, self.schema.objects(owner));
                let overlaps = self.schema.objects(kind).iter().any(|it| possible.contains(it));
                require(overlaps, || format!("a {owner} is never a {kind}"))?;
                self.selects(set, kind)
            }
        })
    }

    fn asks(&self, field: &'a Field<'a>, owner: &str) -> Checked {
        let (defined, name) = (self.schema.member(owner, "fields", field.name)?, field.name);
        let (kind, has) =
            (written(&defined["type"]), |key| field.arguments.iter().any(|it| it.0 == key));
        require(defined["isDeprecated"] != true, || format!("{owner}.{name} is deprecated"))?;
        let is_bounded = !bare(&kind).ends_with("Connection") || has("first") || has("last");
        require(is_bounded, || format!("{owner}.{name} needs `first` or `last`"))?;
        for argument in members(&defined["args"]) {
            let is_optional =
                argument["type"]["kind"] != "NON_NULL" || !argument["defaultValue"].is_null();
            require(is_optional || has(name_of(argument)), || {
                format!("{owner}.{name} lacks {}", argument["name"])
            })?;
        }
        for (key, value) in &field.arguments {
            let argument = members(&defined["args"]).find(|it| it["name"] == *key);
            self.passes(
                value,
                &written(&argument.ok_or(format!("{owner}.{name} takes no `{key}`"))?["type"]),
            )?;
        }
        let is_leaf =
            ["SCALAR", "ENUM"].iter().any(|leaf| self.schema.0[bare(&kind)]["kind"] == *leaf);
        require(is_leaf == field.selection_set.items.is_empty(), || {
            format!("{owner}.{name} is a {kind}")
        })?;
        self.selects(&field.selection_set, bare(&kind))
    }

    fn passes(&self, value: &ast::Value<'a, &'a str>, kind: &str) -> Checked {
        let fits = match value {
            ast::Value::Variable(name) => self.variables.iter().any(|variable| {
                let declared = variable.var_type.to_string();
                variable.name == *name && (declared == kind || declared == format!("{kind}!"))
            }),
            ast::Value::Int(_) => bare(kind) == "Int",
            ast::Value::Enum(name) => self.schema.member(bare(kind), "enumValues", name).is_ok(),
            ast::Value::List(list) => {
                kind.starts_with('[') && list.iter().all(|it| self.passes(it, bare(kind)).is_ok())
            }
            ast::Value::Object(fields) => {
                return fields.iter().try_for_each(|(name, value)| {
                    self.passes(
                        value,
                        &written(&self.schema.member(bare(kind), "inputFields", name)?["type"]),
                    )
                });
            }
            _ => false,
        };
        require(fits, || format!("{value} is no {kind}"))
    }

    fn collect(
        &self,
        set: &'a Set<'a>,
        object: &str,
        fields: &mut BTreeMap<&'a str, Vec<&'a Field<'a>>>,
    ) -> Checked {
        for selection in &set.items {
            if let Selection::Field(field) = selection {
                fields.entry(field.alias.unwrap_or(field.name)).or_default().push(field);
            } else if let (kind, set) = self.fragment(selection)?
                && self.schema.objects(kind).contains(&object)
            {
                self.collect(set, object, fields)?;
            }
        }
        Ok(())
    }

    fn object_fits(&self, value: &Value, sets: &[&'a Set<'a>], kind: &str) -> Checked {
        let object = value["__typename"].as_str().unwrap_or(kind);
        require(self.schema.objects(kind).contains(&object), || {
            format!("a {kind} is never a {object}")
        })?;
        let mut fields = BTreeMap::new();
        sets.iter().try_for_each(|set| self.collect(set, object, &mut fields))?;
        let mut given: Vec<_> =
            value.as_object().into_iter().flat_map(|it| it.keys().map(String::as_str)).collect();
        given.sort_unstable();
        require(fields.keys().eq(&given), || {
            format!("{object}: asked {:?}, got {given:?}", fields.keys())
        })?;
        fields.iter().filter(|(key, _)| **key != "__typename").try_for_each(|(key, same)| {
            let kind = written(&self.schema.member(object, "fields", same[0].name)?["type"]);
            let sets: Vec<_> = same.iter().map(|field| &field.selection_set).collect();
            self.value_fits(&value[key], &sets, &kind)
        })
    }

    fn value_fits(&self, value: &Value, sets: &[&'a Set<'a>], kind: &str) -> Checked {
        let member =
            kind.trim_end_matches('!').strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        match (value, member) {
            (Value::Array(list), Some(member)) => {
                list.iter().try_for_each(|it| self.value_fits(it, sets, member))
            }
            (Value::Object(_), None) => self.object_fits(value, sets, bare(kind)),
            _ => self.schema.scalar_fits(value, kind),
        }
    }
}
