//! Runs jq filters, on jaq.

use std::panic::resume_unwind;
use std::thread;

use anyhow::{Result, anyhow, ensure};
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars, data};
use jaq_json::Val;
use serde_json::Value;

/// A filter reads its input and nothing else, and cannot end the process.
const LEFT_OUT: [&str; 4] = ["env", "halt", "halt_error", "stderr_empty"];
const MOST_RESULTS: usize = 1_000_000;
/// jaq recurses as deep as a filter nests, and this stack holds the deepest of this length.
const LONGEST: usize = 4000;
const STACK_BYTES: usize = 256 << 20;

pub struct Filter(jaq_core::Filter<data::JustLut<Val>>);

impl Filter {
    pub fn compile(code: &str) -> Result<Self> {
        ensure!(code.len() <= LONGEST, "a jq filter may have {LONGEST} bytes at most");
        on_deep_stack(|| Self::parse(code))
    }

    pub fn run(&self, input: Value) -> Result<Vec<Value>> {
        on_deep_stack(|| self.results(input))
    }

    fn parse(code: &str) -> Result<Self> {
        let definitions = jaq_core::defs()
            .chain(jaq_std::defs())
            .chain(jaq_json::defs())
            .filter(|definition| !["halt", "halt_error", "stderr"].contains(&definition.name));
        let functions = jaq_core::funs()
            .chain(jaq_std::funs())
            .chain(jaq_json::funs())
            .filter(|(name, ..)| !LEFT_OUT.contains(name));
        let arena = Arena::default();
        let modules =
            Loader::new(definitions).load(&arena, File { code, path: () }).map_err(|_| {
                anyhow!("`{code}` is not a valid jq filter; check its brackets and quotes")
            })?;
        Compiler::default().with_funs(functions).compile(modules).map(Self).map_err(|errors| {
            let names: Vec<&str> =
                errors.iter().flat_map(|(_, names)| names).map(|(name, _)| *name).collect();
            anyhow!("the jq filter `{code}` uses `{}`, which is not defined", names.join("`, `"))
        })
    }

    fn results(&self, input: Value) -> Result<Vec<Value>> {
        let context = Ctx::<data::JustLut<Val>>::new(&self.0.lut, Vars::new([]));
        let results = self.0.id.run((context, serde_json::from_value(input)?));
        let convert = |result| {
            let value: Val =
                jaq_core::unwrap_valr(result).map_err(|error| anyhow!("jq: {error}"))?;
            Ok(serde_json::from_str(&value.to_string())?)
        };
        let results = results.take(MOST_RESULTS + 1).map(convert).collect::<Result<Vec<_>>>()?;
        ensure!(results.len() <= MOST_RESULTS, "jq: the filter has over {MOST_RESULTS} results");
        Ok(results)
    }
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn filters_and_reports_errors() {
        let run = |code| Filter::compile(code)?.run(json!({"a": [1, 2]}));
        assert_eq!(run(".a[] + 1").unwrap(), [json!(2), json!(3)]);
        for bad in [".a[", "env.HOME", "halt", r#"["a"] | implode"#, &"[".repeat(50_000)] {
            assert!(run(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn the_deepest_filters_overflow_no_stack() {
        let depth = LONGEST / 2 - 1;
        for code in ["(".repeat(depth) + "1" + &")".repeat(depth), "--".repeat(depth) + "1"] {
            assert_eq!(Filter::compile(&code).unwrap().run(json!(null)).unwrap(), [json!(1)]);
        }
    }
}
