//! `forge-call` and the whole loop, against the local forge and a loopback GitHub.

/// Makes each `fn(&World)` a test on both forges.
macro_rules! on_both_forges {
    ($($name:ident),* $(,)?) => {
        mod local {
            $(#[test] fn $name() { super::$name(&$crate::forges::world::World::local()) })*
        }
        mod github {
            $(#[test] fn $name() { super::$name(&$crate::forges::world::World::github()) })*
        }
    };
}

mod actions;
mod approvals;
mod github_faults;
mod github_git;
mod github_reading;
mod github_writing;
mod local_store;
mod permissions;
mod scenarios;
mod world;
