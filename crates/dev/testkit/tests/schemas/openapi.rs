//! Checks a REST exchange. Stricter than OpenAPI in that an unknown field is a fault; looser in
//! that a reply may leave out required fields, which `forge-call` does not read.

use serde_json::Value;

use crate::{Checked, members, require};

pub struct Api(pub Value);

impl Api {
    pub fn check(&self, exchange: &Value) -> Checked {
        let text = |key: &str| exchange[key].as_str().unwrap_or_default();
        let (route, operation) = self
            .operation(&text("method").to_lowercase(), text("path"))
            .ok_or_else(|| format!("there is no {} {}", text("method"), text("path")))?;
        let place = format!("{} {route}", text("method"));
        for name in exchange["query"].as_object().into_iter().flat_map(|query| query.keys()) {
            let is_known =
                members(&operation["parameters"]).any(|it| self.resolve(it)["name"] == **name);
            require(is_known, || format!("{place} has no parameter `{name}`"))?;
        }
        let schema_of = |body| &self.resolve(body)["content"]["application/json"]["schema"];
        if !exchange["request"].is_null() {
            self.fits(&exchange["request"], schema_of(&operation["requestBody"]), true, &place)?;
        }
        match operation["responses"].get(exchange["status"].to_string()) {
            Some(_) if exchange["reply"].is_null() => Ok(()),
            Some(response) => {
                self.fits(&exchange["reply"], schema_of(response), false, &format!("{place} reply"))
            }
            // Any route may refuse a token, and few say so.
            None => {
                require([401, 403, 404].iter().any(|&status| exchange["status"] == status), || {
                    format!("{place} never answers {}", exchange["status"])
                })
            }
        }
    }

    fn operation(&self, method: &str, path: &str) -> Option<(&str, &Value)> {
        let matches = |route: &str| {
            route.split('/').count() == path.split('/').count()
                && route
                    .split('/')
                    .zip(path.split('/'))
                    .all(|(want, got)| want == got || want.starts_with('{'))
        };
        let routes = self.0["paths"].as_object()?.iter().filter(|(route, _)| matches(route));
        let operations =
            routes.filter_map(|(route, methods)| Some((route.as_str(), methods.get(method)?)));
        operations.min_by_key(|(route, _)| route.matches('{').count())
    }

    fn resolve<'a>(&'a self, node: &'a Value) -> &'a Value {
        let target = node["$ref"].as_str().and_then(|pointer| self.0.pointer(&pointer[1..]));
        target.unwrap_or(node)
    }

    fn fits(&self, value: &Value, schema: &Value, is_request: bool, place: &str) -> Checked {
        let schema = self.resolve(schema);
        let complaint = || format!("{place}: {:.80} does not fit", value.to_string());
        if value.is_null() {
            return require(schema["nullable"] == true, complaint);
        }
        // Where `allOf` occurs, the fake sends the fields of one part only.
        if let Some(choices) = ["oneOf", "anyOf", "allOf"].iter().find_map(|key| schema.get(key)) {
            let fits = |choice| self.fits(value, choice, is_request, place).is_ok();
            return require(members(choices).any(fits), complaint);
        }
        require(
            schema.get("enum").is_none_or(|all| members(all).any(|it| it == value)),
            complaint,
        )?;
        match (schema["type"].as_str(), value) {
            (Some("string"), Value::String(_))
            | (Some("boolean"), Value::Bool(_))
            | (Some("integer"), Value::Number(_)) => Ok(()),
            (Some("array"), Value::Array(list)) => list
                .iter()
                .try_for_each(|member| self.fits(member, &schema["items"], is_request, place)),
            (Some("object"), Value::Object(fields)) => {
                for name in
                    members(&schema["required"]).filter_map(Value::as_str).filter(|_| is_request)
                {
                    require(fields.contains_key(name), || format!("{place} lacks `{name}`"))?;
                }
                fields.iter().try_for_each(|(name, field)| {
                    match schema["properties"].get(name).or(schema.get("additionalProperties")) {
                        Some(Value::Bool(true)) => Ok(()),
                        Some(schema) => {
                            self.fits(field, schema, is_request, &format!("{place}.{name}"))
                        }
                        None => Err(format!("{place} has no field `{name}`")),
                    }
                })
            }
            _ => Err(complaint()),
        }
    }
}
