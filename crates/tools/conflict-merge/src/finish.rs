//! `conflict-merge finish`: puts the model's hunks in place, if they keep to the rules.

use adl_dossier::{AgainReason, Merge, Prompt, Reply};
use adl_git::{Objects, Repo};
use adl_runner::{Gate, Run, unreadable};
use anyhow::{Context, Result};

use crate::answers::{self, Rejection};
use crate::hunks::{Conflicted, OWN_LABEL, Sides};
use crate::parents::Parents;
use crate::resolvers::{Kind, new_syntax_error};
use crate::rules::Rules;
use crate::{attempt, conclude, trees};

pub(crate) fn run(run: &mut Run) -> Result<Gate> {
    let mut merge: Merge = run.dossier.require("conflict-merge")?;
    if merge.files.iter().all(|file| file.hunks.is_empty()) {
        return Ok(Gate::Passed);
    }
    let rules = Rules::load(run.config()?).map_err(unreadable)?;
    let repo = Repo::at(run.repo.common_dir()?);
    let parents = Parents::of(run)?.context("the branches have no common history")?;
    let prompts = run.dossier.get_or_default::<Vec<Prompt>>()?;
    let replies = run.dossier.get_or_default::<Vec<Reply>>()?;
    let (mut objects, mut written, mut is_unsure) = (repo.objects()?, Vec::new(), false);
    for (position, file) in merge.files.iter_mut().filter(|file| !file.hunks.is_empty()).enumerate()
    {
        let asked = prompts.iter().position(|prompt| prompt.paths.contains(&file.path));
        let reply = if prompts.is_empty() {
            replies.get(position)
        } else {
            asked.and_then(|at| replies.get(at))
        };
        let Some(reply) = reply else {
            (file.problem, is_unsure) = ("the model was not asked about it".into(), true);
            continue;
        };
        match resolve(&mut objects, &merge.tree, &parents, &file.path, &reply.text, &rules)? {
            Ok(text) => {
                file.resolver = adl_dossier::Resolver::Model;
                written.push((file.path.clone(), Some(text)));
            }
            Err(Rejection::Unsure(why)) => {
                (file.problem, is_unsure) = (format!("the model is unsure: {why}"), true)
            }
            Err(Rejection::Broke(rule)) => {
                file.problem = format!("the model's answer was refused: {rule}")
            }
        }
    }
    let problems = conclude::problems(&merge);
    if !problems.is_empty() && !is_unsure && run.dossier.passes()?.is_empty() {
        run.dossier.set(&merge);
        return run.again(AgainReason::BrokenReply, problems, Vec::new());
    }
    let tree = trees::with_files(&repo, &merge.tree, &written)?;
    conclude::merge(run, &parents, merge, &tree)
}

fn resolve(
    objects: &mut Objects,
    tree: &str,
    parents: &Parents,
    path: &str,
    reply: &str,
    rules: &Rules,
) -> Result<Result<String, Rejection>> {
    let mut read = |tree: &str| trees::text(objects, &format!("{tree}:{path}"));
    let conflicted = read(tree)?.and_then(|text| Conflicted::parse(&text, OWN_LABEL).ok());
    let conflicted = conflicted
        .context("`merge.tree` is not in this repository; run conflict-merge here first")?;
    // A side that knows the file by another name is read from the merge.
    let ours = read(&parents.ours)?.unwrap_or_else(|| conflicted.join(|sides| sides.ours.clone()));
    let theirs =
        read(&parents.theirs)?.unwrap_or_else(|| conflicted.join(|sides| sides.theirs.clone()));
    let versions = Sides { ours, base: String::new(), theirs };
    let kind = rules.kind(path);
    let is_record = kind != Kind::Other || rules.decisions.hold(path);
    let most_invented = if is_record { 0 } else { rules.config.model.max_invented_lines };
    Ok(answers::apply(&conflicted, reply, kind, most_invented).and_then(|text| {
        match new_syntax_error(path, &versions, &text) {
            Some(error) => Err(Rejection::Broke(format!("the file no longer parses: {error}"))),
            None => Ok(attempt::ending_as(&versions, text)),
        }
    }))
}
