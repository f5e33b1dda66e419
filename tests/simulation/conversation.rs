//! Seeded conversations through the real tools, with a model that asks for ever, asks for too
//! much, edits at random and is refused at random.

use adl_dossier::{Again, AgainReason, Dossier, Item, Patch, Plan, Prompt, Reply, Stage, Stop};
use adl_runner::{Run, Tool};
use adl_testkit::Testbed;
use adl_tokens::Tokenizer;
use fastrand::Rng;

const TURNS: usize = 30;

fn step<T: Tool>(run: &mut Run, command: &str) {
    let tool = T::parse_from(command.split(' '));
    if tool.works_after_stop() || !(run.dossier.has::<Stop>() || run.dossier.has::<Again>()) {
        tool.run(run).expect(command);
    }
}

fn reply(random: &mut Rng, never_ends: bool) -> String {
    let line = random.u32(1..2000);
    let asks = [
        r#""need_files": ["big.py", "./", "nothing"]"#.to_owned(),
        format!(r#""need_files": ["big.py:{line}-99999", "big.py:{line}"], "search": ["."]"#),
        r#""references": ["value"], "run": ["yes"]"#.to_owned(),
    ];
    let asks = &asks[random.usize(..asks.len())];
    let edit = |path: &str, old: &str| {
        format!("{path}\n<<<<<<< SEARCH\n{old}=======\nnew = {line}\n>>>>>>> REPLACE\n")
    };
    let (new_file, old_line) = (edit("new.py", ""), edit("big.py", &format!("value_{line} = 1\n")));
    match random.u8(..if never_ends { 3 } else { 9 }) {
        0 => format!("{{{asks}}}"),
        1 => format!("{{{asks}}}\n{new_file}"),
        2 => format!("{{{asks}, \"summary\": \"{}\"}}", "long ".repeat(line as usize)),
        3 => format!("{{{asks}, \"revert\": [\"new.py\"]}}"),
        4 => old_line,
        5 => "I would rather not.".into(),
        6 => r#"{"summary": "Done"}"#.into(),
        _ => new_file,
    }
}

/// Returns how many turns it took, and how it ended.
fn converse(bed: &Testbed, seed: u64) -> (usize, Dossier) {
    let mut random = Rng::with_seed(seed);
    let budget = [3000, 5400, 20_000][seed as usize % 3];
    let mut run = Run::default();
    run.repo = adl_git::Repo::apart(bed.repo());
    run.dossier.set(&Item { title: "Change big.py".into(), ..Item::default() });
    run.dossier.set(&Plan { stage: Stage::Generation, ..Plan::default() });
    let mut sent = String::new();
    for turn in 1..=TURNS {
        step::<adl_round_plan::Tool>(&mut run, "round-plan pass");
        step::<adl_repo_lookup::Tool>(&mut run, "repo-lookup");
        let fit = format!("prompt-fit generation --max-input-tokens {budget}");
        step::<adl_prompt_fit::Tool>(&mut run, &fit);
        assert_eq!(run.dossier.get::<Stop>().expect("a stop"), None, "seed {seed}");

        let prompt = &run.dossier.get_or_default::<Vec<Prompt>>().expect("prompts")[0];
        let transcript = run.dossier.transcript(prompt).expect("a transcript");
        let messages: String = transcript.messages().map(|(_, text)| text).collect();
        let text = transcript.prompt.system + &messages;
        assert!(Tokenizer::O200k.count(&text) <= budget, "seed {seed}, turn {turn}");
        assert!(prompt.follows.is_none() || text.starts_with(&sent), "seed {seed}, turn {turn}");
        assert_eq!(prompt.user.contains("This is the last turn"), turn == TURNS, "seed {seed}");
        sent = text;

        let (text, prompt) = (reply(&mut random, seed < 3), prompt.id.clone());
        run.dossier.set(&vec![Reply { text, prompt, ..Reply::default() }]);
        step::<adl_verdict_gate::Tool>(&mut run, "verdict-gate generation");
        step::<adl_patch_build::Tool>(&mut run, "patch-build");
        if run.dossier.has::<Patch>() && !run.dossier.has::<Again>() && random.u8(..4) > 0 {
            let reason =
                if random.bool() { AgainReason::Guardrail } else { AgainReason::RedChecks };
            run.again(reason, "no\n".repeat(random.usize(..9000)), Vec::new()).expect("a gate");
        }
        if !run.dossier.has::<Again>() {
            return (turn, run.dossier);
        }
    }
    panic!("seed {seed} asks for a turn after the last");
}

#[test]
fn every_conversation_ends_within_its_caps() {
    let big: String = (1..2000).map(|line| format!("value_{line} = 1\n")).collect();
    let bed = adl_testkit::testbed!().with_files(&[("big.py", big)]);
    let conversations = std::env::var("HISTORIES").map_or(24, |n| n.parse::<u64>().unwrap() / 10);
    let (mut longest, mut candidates) = (0, 0);
    for seed in 0..conversations {
        let (turns, dossier) = converse(&bed, seed);
        longest = longest.max(turns);
        let patch = dossier.get::<Patch>().unwrap();
        assert!(patch.is_some() || dossier.has::<Stop>(), "seed {seed} ends with nothing");
        if let Some(Patch { commit, .. }) = patch {
            assert_eq!(bed.ok(&format!("git rev-list --count main..{commit}")), "1");
            candidates += 1;
        }
    }
    assert!(longest == TURNS && candidates > 0, "{longest} turns, {candidates} candidates");
}
