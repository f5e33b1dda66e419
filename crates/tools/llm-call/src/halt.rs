//! Turns the failures that left a prompt unanswered into the stage's `stop`.

use adl_config::Model;
use adl_dossier::{Stop, StopCode, StopKind};
use adl_runner::{Gate, Run};
use anyhow::anyhow;

use crate::failure::{Cause, Failure};

/// `failures` holds one for each provider that was tried, in order.
pub(crate) fn halt(run: &mut Run, failures: &[(&Model, Failure)]) -> Gate {
    let causes: Vec<_> = failures
        .iter()
        .map(|(model, failure)| format!("{}: {}", model.provider, failure.message))
        .collect();
    let causes = causes.join("; ");
    if let Some(until) = failures.iter().filter_map(|(_, failure)| failure.until).min() {
        let reason =
            format!("the quota is spent, so the work is deferred until {until} ({causes})");
        crate::events::deferred(&reason);
        run.stop(Stop {
            until: Some(until),
            ..Stop::new(StopKind::Skipped, StopCode::Deferred, reason)
        });
        // A stage waits for the reset. A caller with no plan has simply got no reply.
        return Gate::passed_if(run.dossier.has::<adl_dossier::Plan>());
    }
    if failures.iter().any(|(_, failure)| failure.cause == Cause::SpendCap) {
        adl_runner::report(&anyhow!("{causes}"));
        return run.refuse(StopCode::SpendCap, causes);
    }
    let too_large = failures.iter().all(|(_, failure)| failure.cause == Cause::TooLarge);
    let help = failures.iter().find_map(|(model, failure)| help(model, failure.cause));
    let help = help.map(|help| format!("\n  help: {help}")).unwrap_or_default();
    run.fail(
        if too_large { StopCode::PromptTooLarge } else { StopCode::Provider },
        &anyhow!("{causes}{help}"),
    );
    Gate::Passed
}

fn help(model: &Model, cause: Cause) -> Option<String> {
    let provider = model.provider;
    Some(match cause {
        Cause::Unauthorized => format!("check {}", provider.credential()),
        Cause::OutOfCredit => format!("add credit to the {provider} account"),
        Cause::BadRequest => {
            format!(
                "check that the server has `{}` and takes its settings in models.yaml",
                model.name
            )
        }
        Cause::TooLarge | Cause::PromptCut => {
            format!(
                "a prompt gets {} in models.yaml; set them to what the server allows",
                model.input_budget_keys()
            )
        }
        Cause::Truncated => {
            format!("raise {} in models.yaml, or lower the effort", model.max_tokens_key())
        }
        Cause::TimedOut => format!("raise {provider}_deadline_seconds in models.yaml"),
        _ => return None,
    })
}
