//! Fits a reply's JSON Schema to what providers can enforce. The gate checks the rest.

use serde_json::{Map, Value};

const UNENFORCED: [&str; 11] = [
    "$schema",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
];

/// The schema with every object closed, every property required and no bounds.
pub(super) fn strict(schema: &Value) -> Value {
    let Value::Object(keywords) = schema else { return schema.clone() };
    let mut kept = Map::new();
    for (keyword, value) in keywords {
        let value = match (keyword.as_str(), value) {
            (keyword, _) if UNENFORCED.contains(&keyword) => continue,
            ("properties" | "$defs", Value::Object(named)) => {
                named.iter().map(|(name, schema)| (name.clone(), strict(schema))).collect()
            }
            ("anyOf" | "allOf", Value::Array(schemas)) => schemas.iter().map(strict).collect(),
            ("items", schema) => strict(schema),
            _ => value.clone(),
        };
        kept.insert(keyword.clone(), value);
    }
    if let Some(Value::Object(properties)) = keywords.get("properties") {
        kept.insert("required".into(), properties.keys().cloned().collect());
        kept.insert("additionalProperties".into(), false.into());
    }
    Value::Object(kept)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn bounds_go_and_objects_close_but_a_property_keeps_any_name() {
        let item = json!({"properties": {"pattern": {"type": "string", "pattern": "a+"}}});
        let closed = json!({
            "properties": {"pattern": {"type": "string"}},
            "required": ["pattern"],
            "additionalProperties": false,
        });
        assert_eq!(super::strict(&json!({"items": item, "maxItems": 3})), json!({"items": closed}));
    }
}
