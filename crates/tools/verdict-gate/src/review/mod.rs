//! A review: every finding is checked against the change, and the verdict follows what stands.

pub mod answer;
mod change;
mod claims;
mod decision;
mod earlier;
mod markdown;
mod observed;
mod proof;
mod risks;

use adl_dossier::{
    Again, AgainReason, Decision, Dossier, Finding, Lookups, Plan, Prompt, Reply, Requests, Review,
    Source, Verdict,
};
use adl_runner::{Gate, Run, unreadable};
use anyhow::Result;

use change::ReviewedChange;
use claims::ReviewReply;
use decision::Facts;
use observed::Observed;
use proof::Prover;

pub(crate) fn judge(run: &mut Run) -> Result<Gate> {
    let (answers, unreadable_reply) = answers(&run.dossier)?;
    let verdict = verdict(run, &answers, unreadable_reply.as_deref())?;
    run.dossier.set(&verdict);
    // Only a stage has a loop to answer `again`. With no turn left, the verdict stands.
    let has_a_loop = run.dossier.has::<Plan>() || run.dossier.has::<Lookups>();
    match unreadable_reply.map(|problem| next_turn(&run.dossier, &problem)).transpose()? {
        Some(again) if has_a_loop && run.may_ask_again(again.reason)? => run.ask_for(again),
        _ => Ok(Gate::passed_if(verdict.passed)),
    }
}

/// For the parts whose reply is broken, else for those that ask for look-ups.
fn next_turn(dossier: &Dossier, problem: &str) -> Result<Again> {
    let (mut broken, mut asking, mut requests) = (Vec::new(), Vec::new(), Requests::default());
    let mut problem = problem.to_owned();
    for reply in dossier.get_or_default::<Vec<Reply>>()? {
        if let Some(asked) = adl_replies::requests(&reply.text) {
            requests.extend(asked);
            asking.push(reply.prompt);
        } else if let Err(why) = answer::read(&reply.text) {
            problem = why;
            broken.push(reply.prompt);
        }
    }
    let named = |ids: Vec<String>| ids.into_iter().filter(|id| !id.is_empty()).collect();
    if broken.is_empty() && !asking.is_empty() {
        return Ok(Again { prompts: named(asking), ..Again::looking_up(requests) });
    }
    let feedback = format!("{problem}. Answer again, briefly, with the one JSON object.");
    Ok(Again { prompts: named(broken), ..Again::new(AgainReason::BrokenReply, feedback) })
}

fn verdict(run: &Run, answers: &[ReviewReply], unreadable_reply: Option<&str>) -> Result<Verdict> {
    let diff = run.dossier.diff()?;
    let diff = diff.as_deref().map(adl_diff::clean);
    let files = diff.as_deref().map(adl_diff::parse).transpose().map_err(unreadable)?;
    let change = ReviewedChange::of(&run.dossier, files.as_deref())?;
    let observed = Observed::of(run)?;
    let earlier: Vec<Finding> = run.dossier.get_or_default()?;

    let mut prover = Prover::new(&run.repo, &change);
    let claimed = answers.iter().flat_map(|answer| answer.findings.iter().cloned());
    let mut findings = earlier::identify(claimed.map(|claim| prover.check(claim)), &earlier);
    let raised = findings.len();
    let was_read = unreadable_reply.is_none() && !answers.is_empty();
    let is_fixed = |finding: &Finding| was_read && earlier::is_fixed(finding, answers, &mut prover);
    findings.extend(earlier::carried(&earlier, &findings, is_fixed));

    let risks = risks::named(answers);
    let unseen = change.unseen_code();
    let (decision, reasons) = decision::decide(&Facts {
        observed: &observed,
        raised: &findings[..raised],
        carried: &findings[raised..],
        unreadable_reply,
        answers,
        unseen: &unseen,
        risks: risks.len(),
        needs_risks: !change.is_docs_only(),
    });
    let complete = was_read && unseen.is_empty() && !reasons.iter().any(decision::faults_the_model);

    findings.splice(..0, observed.findings.iter().cloned());
    let is_gone = |old: &&Finding| {
        !findings.iter().any(|finding| finding.id == old.id)
            && (old.source != Some(Source::Check) || observed.doubt.is_none())
    };
    let ids = |keep: &dyn Fn(&Finding) -> bool| {
        findings.iter().filter(|finding| keep(finding)).map(|f| f.id.clone()).collect()
    };
    let summaries = answers.iter().map(|answer| answer.summary.as_str());
    let review = Review {
        summary: summaries.collect::<Vec<_>>().join(" ").trim().to_owned(),
        open: ids(&Finding::stands),
        resolved: earlier.iter().filter(is_gone).map(|old| old.id.clone()).collect(),
        anchored: ids(&|finding| finding.is_proven() && change.anchors(finding)),
        verified_axes: risks::verified_axes(answers, diff.as_deref().unwrap_or_default()),
        findings,
        risks,
        complete,
    };
    Ok(Verdict { review: Some(review), ..Verdict::new(Decision::Review(decision), reasons) })
}

/// The replies that could be read, and what was wrong with the first that could not.
fn answers(dossier: &Dossier) -> Result<(Vec<ReviewReply>, Option<String>)> {
    let prompts = dossier.get::<Vec<Prompt>>()?;
    let replies: Vec<Reply> = match dossier.has::<Plan>() || prompts.is_some() {
        true => dossier.get_or_default()?,
        false => dossier.require("llm-call")?,
    };
    let (mut answers, mut problem) = (Vec::new(), None);
    for reply in &replies {
        // A schema makes a model that asks give a verdict too, which it does not mean.
        let read = match adl_replies::requests(&reply.text) {
            Some(_) => Err("the reply asks for look-ups in place of an answer".to_owned()),
            None => answer::read(&reply.text),
        };
        match read {
            Ok(answer) => answers.push(answer),
            Err(why) => problem = problem.or(Some(why)),
        }
    }
    let (parts, answered) = (prompts.unwrap_or_default().len(), replies.len());
    let missing =
        (answered < parts).then(|| format!("only {answered} of {parts} parts have a reply"));
    Ok((answers, problem.or(missing)))
}
