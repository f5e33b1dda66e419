//! A review in words: the comment, a finding on its lines, and the terminal report.

mod account;
mod comment;
mod terminal;

pub(crate) use comment::{comment, inline};
pub(crate) use terminal::terminal;
