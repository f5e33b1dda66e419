//! Sends several prompts to one provider, as many at a time as it allows.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use adl_dossier::{Call, Reply, Transcript};

use crate::caller::Caller;
use crate::failure::Failure;

pub(crate) struct Outcome {
    pub calls: Vec<Call>,
    pub reply: Result<Reply, Failure>,
}

/// One outcome for each prompt, in order. Once a failure `is_final`, prompts that have not been
/// sent share it instead of being paid for.
pub(crate) fn ask_all(
    caller: &Caller,
    prompts: &[&Transcript],
    concurrency: usize,
    is_final: impl Fn(&Failure) -> bool + Sync,
) -> Vec<Outcome> {
    let outcomes: Vec<OnceLock<Outcome>> = prompts.iter().map(|_| OnceLock::new()).collect();
    let (next, halted) = (AtomicUsize::new(0), OnceLock::<Failure>::new());
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(prompt) = prompts.get(index) else { break };
            let mut calls = Vec::new();
            let reply = halted.get().cloned().map_or_else(|| caller.ask(prompt, &mut calls), Err);
            if let Some(failure) = reply.as_ref().err().filter(|failure| is_final(failure)) {
                halted.get_or_init(|| failure.clone());
            }
            outcomes[index].get_or_init(|| Outcome { calls, reply });
        }
    };
    thread::scope(|scope| {
        for _ in 1..concurrency.min(prompts.len()) {
            scope.spawn(work);
        }
        work();
    });
    outcomes.into_iter().filter_map(OnceLock::into_inner).collect()
}
