//! Drives the real fold, plan and close through seeded histories with hostile models, bots that
//! answer everything, forged markers, duplicate events and crashes between any two writes.
//! `HISTORIES=10000 cargo test --test scenarios simulation::` is the full run.

mod conversation;
mod model;
mod world;

use adl_dossier::Standing;
use world::World;

#[test]
fn every_history_ends_within_its_caps_and_then_rests() {
    let histories = std::env::var("HISTORIES").map_or(300, |count| count.parse().unwrap());
    let pristine = World::pristine();
    let mut endings = std::collections::BTreeSet::new();
    for seed in 0..histories {
        let mut world = pristine.seeded(seed);
        for _ in 0..=world.random.u8(0..4) {
            world.outside_event();
            world.run_until_it_halts();
        }
        world.assert_at_rest();
        let next = world.facts().next();
        endings.insert(match next.status {
            Standing::Approved => "approved".to_owned(),
            _ => next.code.unwrap().to_string(),
        });
    }
    // A simulation that never reached the brakes would prove nothing about them.
    for ending in [
        "approved",
        "parked",
        "round_cap",
        "circuit_open",
        "failure_streak",
        "lifetime_cap",
        "stopped",
    ] {
        assert!(endings.contains(ending), "no history ended as {ending}: {endings:?}");
    }
}
