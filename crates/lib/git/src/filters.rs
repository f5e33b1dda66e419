//! Puts text through the conversions that `git add` would apply to it.

use std::process::Output;

use anyhow::Result;
use bstr::ByteSlice;

use crate::attributes::LineEnds;
use crate::{Attributes, Repo, line, output, run};

impl Repo {
    /// Why git here cannot store a file with these attributes as its owners mean it to be stored.
    pub fn missing_filter(&self, attributes: &Attributes) -> Result<Option<String>> {
        let Some(filter) = &attributes.filter else { return Ok(None) };
        for command in ["clean", "process"] {
            let set = self.ask(["config", "--get", &format!("filter.{filter}.{command}")])?;
            if set.is_some_and(|command| !command.is_empty()) {
                return Ok(None);
            }
        }
        Ok(Some(format!(
            "it has to pass git's filter `{filter}`, which is not set up on this machine; \
             set filter.{filter}.clean, or make this change by hand"
        )))
    }

    /// What git would store if `new`, an edit of the stored `old`, were checked out and added
    /// again under the attributes of `commit`. The inner error says why it cannot be stored.
    pub fn as_stored(
        &self,
        commit: &str,
        path: &str,
        attributes: &Attributes,
        old: &[u8],
        new: Vec<u8>,
    ) -> Result<Result<Vec<u8>, String>> {
        let Attributes { filter, line_ends, has_ident, encoding, .. } = attributes;
        let keeps_returns = *line_ends == LineEnds::Kept
            || (*line_ends == LineEnds::Auto && old.contains_str("\r\n"));
        let is_converted = filter.is_some()
            || encoding.is_some()
            || (*has_ident && new.contains_str("$Id:"))
            || (!keeps_returns && new.contains_str("\r\n"));
        if !is_converted {
            return Ok(Ok(new));
        }
        if let Some(why) = self.missing_filter(attributes)? {
            return Ok(Err(why));
        }
        let top = self.at_top();
        if top.text(["--attr-source=HEAD", "version"]).is_err() {
            return Ok(Err(
                "git converts it when it is stored, which takes git 2.41 or later here".into(),
            ));
        }
        let required = filter.as_ref().map(|name| format!("filter.{name}.required=true"));
        let convert = |args: &[&str], required: Option<&str>, input: &[u8]| {
            let settings =
                ["core.autocrlf=false", "core.safecrlf=false"].into_iter().chain(required);
            let mut git = top.command(settings.flat_map(|setting| ["-c", setting]));
            output(git.args(args).env("GIT_ATTR_SOURCE", commit), input).map(converted)
        };
        let at_path = format!("--path={path}");
        let raw = line(&run(&mut top.command(["hash-object", "-w", "--stdin"]), &new)?);
        let checked_out = match convert(&["cat-file", "--filters", &at_path, &raw], None, b"")? {
            Ok(text) => text,
            Err(why) => return Ok(Err(why)),
        };
        match convert(
            &["hash-object", "-w", "--stdin", &at_path],
            required.as_deref(),
            &checked_out,
        )? {
            Ok(id) => top.bytes(["cat-file", "blob", &line(&id)]).map(Ok),
            Err(why) => Ok(Err(why)),
        }
    }
}

/// Git may only complain when a filter or an encoding fails, and go on with the text as it was.
fn converted(said: Output) -> Result<Vec<u8>, String> {
    let stderr = String::from_utf8_lossy(&said.stderr);
    match stderr.lines().find(|line| line.starts_with("error:") || line.starts_with("fatal:")) {
        None if said.status.success() => Ok(said.stdout),
        complaint => Err(format!("git cannot store it: {}", complaint.unwrap_or("it failed"))),
    }
}
