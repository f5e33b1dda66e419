//! Reads stdin as what the tool says it takes.

use std::fmt;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsFd;
use std::path::Path;

use adl_dossier::Dossier;
use adl_git::Repo;
use anyhow::{Result, bail, ensure};

use crate::Run;
use crate::files::read_bounded;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Dossier,
    /// Anything that does not open with `{` is a diff, and goes under `diff`.
    DossierOrDiff,
    /// The same, but a diff that will not be printed is left unread, in [`Run::stream`].
    /// Only so does `diff-budget` count a large diff faster than git.
    DossierOrStream,
    /// Anything that opens with `[` goes to [`Run::text`].
    DossierOrList,
    /// The text comes from a file, so a dossier may or may not be piped in.
    OptionalDossier,
    /// Plain text for [`Run::text`], never looked at to see whether it is a dossier.
    Text,
    Nothing,
}

/// What each tool says after an earlier one has died.
#[derive(Debug)]
pub(crate) struct EmptyInput {
    may_be_a_diff: bool,
}

impl fmt::Display for EmptyInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let help = "\n  help: pass --allow-empty if an empty diff is expected";
        let help = if self.may_be_a_diff { help } else { "" };
        write!(f, "the input is empty, so the command before this one may have failed{help}")
    }
}

impl Input {
    /// For `--prompt FILE` and `--reply FILE`, where `-` is stdin. See [`Run::text_of`].
    pub fn with_text_from(file: Option<&Path>) -> Self {
        match file {
            None => Self::Dossier,
            Some(file) if file == Path::new("-") => Self::Text,
            Some(_) => Self::OptionalDossier,
        }
    }
}

pub(crate) fn read(input: Input, allow_empty: bool, only: bool) -> Result<Run> {
    let stdin = io::stdin();
    match input {
        Input::Nothing => return Ok(Run::default()),
        Input::OptionalDossier if stdin.is_terminal() => return Ok(Run::default()),
        Input::Text => {}
        _ => ensure!(!stdin.is_terminal(), "nothing is piped in; see --help for an example"),
    }
    let (file, mut start) = (File::from(stdin.as_fd().try_clone_to_owned()?), Vec::new());
    if input == Input::DossierOrStream && only {
        (&file).take(1).read_to_end(&mut start)?;
        if start.first().is_some_and(u8::is_ascii_alphanumeric) {
            let mut run = Run::default();
            run.stream = Some(Box::new(io::Cursor::new(start).chain(file)));
            return Ok(run);
        }
    }
    let input = if input == Input::DossierOrStream { Input::DossierOrDiff } else { input };
    let bytes = read_bounded(file, start)?;
    if input != Input::Text && (bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")) {
        bail!("the input is UTF-16, as PowerShell's `>` writes it; save it as UTF-8");
    }
    let json = adl_text::bytes_without_bom(&bytes);
    let dossier = match (input, json.trim_ascii_start().first()) {
        (Input::OptionalDossier, None) => Dossier::default(),
        (_, None) if allow_empty => Dossier::of_diff(Vec::new()),
        (_, None) => bail!(EmptyInput { may_be_a_diff: input == Input::DossierOrDiff }),
        (Input::Text, _) | (Input::DossierOrList, Some(b'[')) => {
            return Ok(Run::of(Dossier::default(), Some(bytes)));
        }
        (Input::DossierOrDiff, Some(first)) if *first != b'{' => return of_diff(bytes),
        _ => Dossier::parse(json)?,
    };
    Ok(Run::of(dossier, None))
}

fn of_diff(mut diff: Vec<u8>) -> Result<Run> {
    let repo = Repo::here();
    repo.check_diff_end(&mut diff)?;
    Ok(Run::of(Dossier::of_diff(repo.hide_files(diff, None)?), None))
}
