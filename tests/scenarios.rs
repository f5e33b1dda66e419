//! Every test that runs the real programs, as one program: each further one would be linked anew.

mod cheats;
mod checks;
mod cli;
mod conflicts;
mod conversations;
mod dashboard;
mod diff_budget;
mod docs;
mod evals;
mod faults;
mod forges;
mod guardrails;
mod hidden_files;
mod layout;
mod limits;
mod patch_build;
mod prompt_budgets;
mod proof;
mod providers;
mod records;
mod rounds;
mod sandbox;
mod simulation;
mod stored;
mod streams;
mod workflows;
