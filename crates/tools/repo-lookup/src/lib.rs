//! `repo-lookup`: reads, lists and searches one commit. Everything comes from git objects, and
//! every answer is bounded.

mod file;
mod list;
mod read;
mod search;

use std::collections::HashSet;

use adl_config::GrowthRules;
use adl_dossier::{Found, Lookups, Passage, Range, Requests, Tried};
use adl_runner::{Gate, Input, Run, unreadable};
use adl_source::Tree;
use adl_text::escape::{clip, terminal};
use anyhow::Result;
use clap::Parser;

/// Of each kind, in one turn.
const MOST_REQUESTS: usize = 20;
const LONGEST_REQUEST: usize = 1000;

/// Read, list and search one commit, with numbered lines and without credential files
#[derive(Parser)]
#[command(
    name = "repo-lookup",
    after_help = "With no request it reads a dossier, and answers what the model asked in the last turn.\n\n\
                  Example:\n  repo-lookup src/ src/cart.py:Cart.total --search 'round\\(' --references total"
)]
pub struct Tool {
    /// path, path:line, path:first-last, path:Name, or folder/
    #[arg(value_name = "PLACE")]
    places: Vec<String>,
    /// Show the lines that match a regular expression
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    search: Vec<String>,
    /// Show where a name is defined and used
    #[arg(long, value_name = "NAME")]
    references: Vec<String>,
    /// The commit to read [default: the last candidate, else the dossier's head, else HEAD]
    #[arg(long, value_name = "REV")]
    at: Option<String>,
}

impl Tool {
    fn typed(&self) -> Requests {
        Requests {
            need_files: self.places.clone(),
            search: self.search.clone(),
            references: self.references.clone(),
            run: Vec::new(),
        }
    }

    fn answer(&self, run: &Run, requests: &Requests) -> Result<Vec<Found>> {
        type Answer = fn(&Tree, &str) -> Result<Vec<Passage>>;
        let kinds: [(&str, &[String], Answer); 3] = [
            ("read", &requests.need_files, read::place),
            ("search", &requests.search, search::pattern),
            ("references", &requests.references, search::references),
        ];
        let mut found = Vec::new();
        if kinds.iter().all(|(_, asked, _)| asked.is_empty()) {
            return Ok(found);
        }
        let tree = self.tree(run)?;
        for (verb, asked, answer) in kinds {
            let mut seen = HashSet::new();
            let mut asked = asked.iter().filter(|request| seen.insert(*request));
            for request in asked.by_ref().take(MOST_REQUESTS) {
                let passages = match request.len() <= LONGEST_REQUEST {
                    true => answer(&tree, request)?,
                    false => vec![Passage::remark("The request is too long.")],
                };
                found.push(Found { asked: format!("{verb} {}", clip(request, 200)), passages });
            }
            if let left @ 1.. = asked.count() {
                let why = format!("Not answered: one turn takes {MOST_REQUESTS} of a kind.");
                let passages = vec![Passage::remark(why)];
                found.push(Found { asked: format!("{verb} {left} more"), passages });
            }
        }
        Ok(found)
    }

    fn tree(&self, run: &Run) -> Result<Tree> {
        let named = self.at.clone().map_or_else(|| run.dossier.work_so_far(), Ok)?;
        let commit = run.repo.commit(&named)?;
        let commit = commit.ok_or_else(|| unreadable(format!("`{named}` is not a commit here")))?;
        let mut tree = Tree::of(&run.repo, &commit, run.load::<GrowthRules>()?.classifier()?)?;
        let base_tip = run.dossier.get_or_default::<Range>()?.base_tip;
        tree.hide_as(&run.repo, &[&commit, &run.dossier.head()?, &base_tip])?;
        Ok(tree)
    }
}

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        if self.typed().is_empty() { Input::Dossier } else { Input::Nothing }
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        if !self.typed().is_empty() {
            let found = self.answer(run, &self.typed()).map_err(unreadable)?;
            run.print(terminal(&found.iter().map(as_text).collect::<Vec<_>>().join("\n")));
            return Ok(Gate::Passed);
        }
        let requests = run.dossier.asked_again()?.map(|again| again.wanted()).unwrap_or_default();
        let found = self.answer(run, &requests)?;
        // `check-run --try` replaces this where commands can run.
        let ending = "not run, since commands are off here".to_owned();
        let ran = requests.run.first().map(|command| Tried {
            command: clip(command, 200).into(),
            ending,
            output: String::new(),
        });
        run.dossier.set(&Lookups { found, may_run: false, ran: ran.into_iter().collect() });
        Ok(Gate::Passed)
    }
}

fn as_text(Found { asked, passages }: &Found) -> String {
    let lines = passages.iter().flat_map(Passage::lines).map(|(_, line)| line);
    format!("== {asked}\n{}", lines.collect::<String>())
}
