//! `prompt-fit` keeps its promises for any diff and any budget.

use std::collections::{BTreeMap, BTreeSet};

use adl_dossier::{Coverage, Prompt};
use adl_testkit::{Testbed, testbed};
use adl_tokens::Tokenizer;
use fastrand::Rng;

/// Each file's changed lines, as a prompt shows them.
type Changed = BTreeMap<String, Vec<String>>;

fn random_diff(rng: &mut Rng) -> (String, Changed) {
    const WORDS: [&str; 10] =
        ["let", "total", "ñ", "中文", "🦀", "```", "{{diff}}", "12345", "\t", "File:"];
    const PATHS: [&str; 6] =
        ["src/a#.rs", "tests/a#.rs", "docs/a#.md", "é #.py", "p#/Cargo.lock", "src/b#.rs"];
    let (mut diff, mut changed) = (String::new(), Changed::new());
    for file in 0..rng.usize(1..7) {
        let path = PATHS[rng.usize(..PATHS.len())].replace('#', &file.to_string());
        let ending = if rng.u8(..5) == 0 { "\r\n" } else { "\n" };
        diff += &format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n");
        let lines = changed.entry(path).or_default();
        for hunk in 0..rng.usize(1..4) {
            let (start, removed, added) = (hunk * 100 + 1, rng.usize(..4), rng.usize(1..25));
            diff += &format!("@@ -{start},{removed} +{start},{added} @@\n");
            for line in 0..removed + added {
                let length = if rng.u8(..60) == 0 { 400 } else { rng.usize(..9) };
                let words: Vec<_> = (0..length).map(|_| WORDS[rng.usize(..WORDS.len())]).collect();
                let text = format!("f{file}h{hunk}l{line} {};", words.join(" "));
                let (number, sign) = line
                    .checked_sub(removed)
                    .map_or((String::new(), '-'), |n| ((start + n).to_string(), '+'));
                diff += &format!("{sign}{text}{ending}");
                lines.push(format!("{number} {sign}{text}"));
            }
        }
    }
    (diff, changed)
}

/// `None` when the budget cannot hold even the fixed text.
fn fit(
    bed: &Testbed,
    stage: &str,
    input: &str,
    budget: usize,
    parts: usize,
) -> Option<(Vec<Prompt>, Coverage)> {
    let ran = bed.pipe(
        &format!("prompt-fit {stage} --only --max-input-tokens {budget} --max-parts {parts}"),
        input,
    );
    let mut added = ran.json();
    if ran.status != 0 {
        assert_eq!(added["stop"]["code"], "prompt_too_large");
        return None;
    }
    if added["tasks"]["audit"].is_object() {
        added = added["tasks"]["audit"].take();
    }
    let prompts: Vec<Prompt> = serde_json::from_value(added["prompts"].take()).expect("prompts");
    for prompt in &prompts {
        let counted = Tokenizer::O200k.count(&prompt.system) + Tokenizer::O200k.count(&prompt.user);
        assert!(counted == prompt.tokens as usize && counted <= budget, "{counted} of {budget}");
    }
    assert!(prompts.len() <= parts);
    Some((prompts, serde_json::from_value(added["coverage"].take()).expect("coverage")))
}

/// Returns how many parts the review took and whether anything was cut.
fn check_review(
    bed: &Testbed,
    diff: &str,
    changed: &Changed,
    budget: usize,
    parts: usize,
) -> Option<(usize, bool)> {
    let (prompts, coverage) = fit(bed, "review", diff, budget, parts)?;
    let is_diff_line =
        |line: &&str| line.starts_with(" -") || line.starts_with(|c: char| c.is_ascii_digit());
    let seen: Vec<&str> =
        prompts.iter().flat_map(|prompt| prompt.user.lines()).filter(is_diff_line).collect();
    let whole: BTreeSet<&str> = changed.values().flatten().map(String::as_str).collect();
    assert_eq!(seen.iter().find(|line| !whole.contains(*line)), None, "a line was cut");
    assert_eq!(seen.iter().collect::<BTreeSet<_>>().len(), seen.len(), "a line is shown twice");

    let mut listed = [coverage.shown.clone(), coverage.omitted.clone()].concat();
    listed.sort();
    assert!(listed.iter().eq(changed.keys()), "{listed:?}");
    for (path, lines) in changed {
        let count = lines.iter().filter(|line| seen.contains(&line.as_str())).count();
        assert_eq!(coverage.shown.contains(path), count == lines.len(), "{path}");
        let has_excerpts = coverage.excerpts.iter().any(|excerpts| excerpts.path == *path);
        assert_eq!(has_excerpts, (1..lines.len()).contains(&count), "{path}");
        assert!(count == 0 || !path.ends_with(".lock"));
    }
    Some((prompts.len(), coverage.omitted.iter().any(|path| !path.ends_with(".lock"))))
}

#[test]
fn a_review_is_within_budget_cut_on_lines_and_fully_accounted_for() {
    let (bed, mut outcomes) = (testbed!(), BTreeSet::new());
    for seed in 0..80 {
        let mut rng = Rng::with_seed(seed);
        let (diff, changed) = random_diff(&mut rng);
        let (budget, parts) = (rng.usize(400..2500), rng.usize(1..=4));
        println!("seed {seed}: budget {budget}, {parts} parts");
        outcomes.insert(
            check_review(&bed, &diff, &changed, budget, parts).map(|(used, cut)| (used > 1, cut)),
        );
    }
    assert_eq!(outcomes.len(), 5, "every mix of refused, split and cut is tried: {outcomes:?}");
}

#[test]
fn no_budget_cuts_inside_a_character_or_a_crlf() {
    let diff = format!(
        "diff --git a/n.rs b/n.rs\n--- a/n.rs\n+++ b/n.rs\n@@ -0,0 +1,3 @@\n{}",
        "+ñ\r\n".repeat(3)
    );
    let changed = Changed::from([("n.rs".into(), (1..=3).map(|n| format!("{n} +ñ")).collect())]);
    let bed = testbed!();
    let check = |budget| check_review(&bed, &diff, &changed, budget, 4);
    let full_size = fit(&bed, "review", &diff, 9999, 4).unwrap().0[0].tokens as usize;
    assert_eq!((check(0), check(full_size + 2)), (None, Some((1, false))));
    // Below some budget not even the fixed text fits, and nothing changes from there to zero.
    assert!((0..full_size + 2).rev().map_while(check).any(|(_, cut)| cut));
}

#[test]
fn the_other_stages_stay_within_budget_too() {
    let bed = testbed!();
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let (diff, changed) = random_diff(&mut rng);
        let finding = |id| serde_json::json!({"id": format!("f{id}"), "message": diff});
        let dossier = serde_json::json!({
            "diff": diff,
            "item": {"title": "`".repeat(rng.usize(..200)), "body": diff},
            "findings": (0..rng.usize(..4)).map(finding).collect::<Vec<_>>(),
            "plan": {"audit": true},
            "passes": [{"again": {"reason": "red_checks", "feedback": diff}}],
        });
        let stage = ["validation", "generation", "autofix", "audit", "review"][seed as usize % 5];
        let (_, coverage) =
            fit(&bed, stage, &dossier.to_string(), rng.usize(800..2500), 4).unwrap();
        if matches!(stage, "audit" | "review") {
            assert_eq!(coverage.shown.len() + coverage.omitted.len(), changed.len());
        }
    }
}
