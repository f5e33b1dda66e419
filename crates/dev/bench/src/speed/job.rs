//! One process to time, and the proof that it did its work.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::sample::Sample;

/// A tool that is handed a stop, or sets one, skips its work.
const STOP: &str = r#""stop":{"kind""#;

/// Slow contenders stop taking turns after this long, once they have had the fewest runs.
const PATIENCE: Duration = Duration::from_millis(1500);
const FEWEST_RUNS: usize = 5;
const MOST_RUNS: usize = 21;

/// The contenders take turns, so that a busy machine slows all alike.
pub fn medians<const N: usize>(contenders: [&Job; N]) -> Result<[Duration; N]> {
    let (mut times, started) = ([const { Vec::new() }; N], Instant::now());
    for run in 0..MOST_RUNS {
        if run >= FEWEST_RUNS && started.elapsed() > PATIENCE {
            break;
        }
        for (contender, times) in contenders.iter().zip(&mut times) {
            times.push(contender.time()?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    }))
}

#[derive(Clone)]
pub struct Job<'a> {
    sample: &'a Sample,
    words: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    stdin: Option<PathBuf>,
    folder: PathBuf,
    proof: String,
    witness: Option<&'a str>,
    setup: Option<&'a str>,
}

impl<'a> Job<'a> {
    /// `line` is `NAME=value` words, a program and its arguments, with no quoting. A value may
    /// start with `~`.
    pub fn new(sample: &'a Sample, line: &str) -> Self {
        let shell = sample.bed.command("");
        let set = shell.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
        let home = sample.bed.root().join("home").display().to_string();
        let own = line.split(' ').map_while(|word| word.split_once('='));
        let own: Vec<_> = own.map(|(name, value)| (name, value.replacen('~', &home, 1))).collect();
        let words = line.split(' ').skip(own.len()).map(OsString::from).collect();
        let (variables, folder) = (set.collect(), sample.bed.repo());
        Self {
            sample,
            words,
            variables,
            stdin: None,
            folder,
            proof: String::new(),
            witness: None,
            setup: None,
        }
        .with(own)
    }

    /// A program that the user named, by its path or as found on PATH.
    pub fn of_program(mut self, program: &std::path::Path) -> Result<Self> {
        let is_path = program.components().count() > 1;
        self.words[0] = if is_path { std::path::absolute(program)? } else { program.into() }.into();
        Ok(self)
    }

    pub fn arg(mut self, word: impl Into<OsString>) -> Self {
        self.words.push(word.into());
        self
    }

    pub fn with(
        mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let new = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        self.variables.extend(new);
        self
    }

    pub fn reading(self, file: PathBuf) -> Self {
        Self { stdin: Some(file), ..self }
    }

    pub fn outside_the_repository(self) -> Self {
        Self { folder: self.sample.bed.root().join("home"), ..self }
    }

    /// Every run has to print this text, or else `witness`, a script that is run after it, has to.
    pub fn proven_by(self, proof: impl Into<String>, witness: Option<&'a str>) -> Self {
        Self { proof: proof.into(), witness, ..self }
    }

    pub fn prints(self, proof: impl Into<String>) -> Self {
        self.proven_by(proof, None)
    }

    /// A script that runs, untimed, before every run.
    pub fn after(self, setup: &'a str) -> Self {
        Self { setup: Some(setup), ..self }
    }

    pub fn time(&self) -> Result<Duration> {
        Ok(self.run(&self.words)?.0)
    }

    pub fn output(&self) -> Result<Vec<u8>> {
        Ok(self.run(&self.words)?.1)
    }

    /// The most memory that any one of its processes held. A child of this large process would
    /// start with its parent's figure, so GNU time stands between.
    pub fn peak_bytes(&self) -> Result<u64> {
        let report = self.sample.put("peak", "");
        let time = if self.find("gtime".into()).is_ok() { "gtime" } else { "time" };
        let wrapper = [time, "-q", "-f", "%M", "-o"].map(OsString::from);
        self.run(&[&wrapper[..], &[report.clone().into()], &self.words].concat())?;
        let kibibytes = fs::read_to_string(report)?.trim().parse::<u64>();
        Ok(1024 * kibibytes.context("peak memory needs GNU time")?)
    }

    fn run(&self, words: &[OsString]) -> Result<(Duration, Vec<u8>)> {
        if let Some(setup) = self.setup {
            self.sample.shell(setup)?;
        }
        let [mut stdout, mut stderr] = [tempfile::tempfile()?, tempfile::tempfile()?];
        let stdin = self.stdin.as_ref().map(File::open).transpose()?;
        let mut command = Command::new(self.find(words[0].clone())?);
        command.args(&words[1..]).env_clear().envs(self.variables.clone());
        command.current_dir(&self.folder).stdin(stdin.map_or_else(Stdio::null, Stdio::from));
        command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let started = Instant::now();
        let status = command.status()?;
        let took = started.elapsed();

        let [stdout, stderr] = [written(&mut stdout)?, written(&mut stderr)?];
        let witnessed = self.witness.map(|script| self.sample.bed.run(script).stdout);
        let evidence = witnessed.as_ref().map_or(&stdout[..], String::as_bytes);
        // A gate that says no to a real change has still done its work.
        let has_ended_well = status.success() || status.code() == Some(1) && !self.proof.is_empty();
        ensure!(
            has_ended_well && !stdout.contains_str(STOP) && evidence.contains_str(&self.proof),
            "{:?} did not do its job: {status}, and {:?} was expected after\n{}\n{}",
            self.words.join(" ".as_ref()),
            self.proof,
            stdout[stdout.len().saturating_sub(1500)..].as_bstr(),
            stderr.as_bstr(),
        );
        Ok((took, stdout))
    }

    /// Given a bare name and another PATH, `Command` would fork, which is slow in a large process.
    fn find(&self, program: OsString) -> Result<PathBuf> {
        let path = self.variables.iter().rfind(|(name, _)| name == "PATH").context("no PATH")?;
        let mut places = std::env::split_paths(&path.1).map(|folder| folder.join(&program));
        let found = places.find(|place| place.is_file());
        found.with_context(|| format!("{} is not installed", program.display()))
    }
}

fn written(file: &mut File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
