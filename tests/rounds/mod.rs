//! Whole loops on the local forge, through the real binaries, with model-written scripted answers.

mod brakes;
mod growth;
mod outcomes;
mod stage;
