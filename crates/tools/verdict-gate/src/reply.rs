//! What the contracts share: the one reply, and the answer to a broken one.

use adl_dossier::{AgainReason, Decision, Reason, Reply, Task, Verdict};
use adl_runner::{Gate, Run, unreadable};
use anyhow::Result;

pub(crate) fn only_reply(run: &Run, task: Task) -> Result<String> {
    let replies = run.dossier.exchange(task)?.replies;
    if replies.is_empty() {
        return Err(unreadable(
            "the dossier has no `replies`; pipe it through llm-call, or pass --reply FILE, first",
        ));
    }
    match <[Reply; 1]>::try_from(replies) {
        Ok([reply]) => Ok(reply.text),
        Err(replies) => {
            Err(unreadable(format!("this contract takes one reply, not {}", replies.len())))
        }
    }
}

pub(crate) fn broken(run: &mut Run, reason: Reason) -> Result<Gate> {
    let feedback = reason.detail.clone();
    run.dossier.set(&Verdict::new(Decision::Rejected, vec![reason]));
    run.again(AgainReason::BrokenReply, feedback, Vec::new())
}

/// The reasons as the recorded cause of a stop.
pub(crate) fn details(reasons: &[Reason]) -> String {
    reasons.iter().map(|reason| reason.detail.as_str()).collect::<Vec<_>>().join("\n")
}
