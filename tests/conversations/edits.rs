//! Look-ups and edits that add up to one commit.

use super::*;

const GENERATE: &str = "adl generate 1 --json";
const LOOK: &str = r#"{"search": ["^net"], "need_files": ["test.sh", "lib/sums.sh:1-3"]}"#;

fn changes(bed: &Testbed) -> String {
    assert_eq!(bed.ok("git rev-list --count main..ai/issue-1"), "1");
    bed.ok("git diff -U0 main ai/issue-1 | grep '^[-+][^-+]'")
}

#[test]
fn what_was_looked_up_may_be_edited_and_the_transcript_only_grows() {
    let bed = shop("");
    let numbered =
        edit(DONE, "lib/sums.sh", "702|  echo $(($1 + $2))\n", "702|  echo $(($1 - $2))\n");
    let ran = play(&bed, GENERATE, &[LOOK, r#"{"need_files": "lib/"}"#, &numbered]);
    assert_eq!((ran.status, turns(&bed)), (0, 3), "{ran:#?}");
    assert!(!sent(&bed, 1).contains("$1 + $2"));
    assert!(news(&bed, 2).contains("701|net() {\n702|  echo"), "{}", news(&bed, 2));
    assert!(sent(&bed, 2).starts_with(&sent(&bed, 1)) && sent(&bed, 3).starts_with(&sent(&bed, 2)));
    assert_eq!(changes(&bed), "-  echo $(($1 + $2))\n+  echo $(($1 - $2))");
    assert_eq!(ran.stdout.matches("You implement one issue").count(), 1);

    // The dossier alone gives the last turn's transcript again.
    let again = bed.pipe(
        "report-render --jq 'del(.replies)' | ADL_LLM_COMMAND='cat > ~/again; echo x' llm-call",
        &ran.stdout,
    );
    assert_eq!((again.status, bed.ok("cat ~/again")), (0, sent(&bed, 3)));
    let story = bed.pipe("adl explain -", &ran.stdout).stdout;
    assert!(story.contains("Pass 2 of 3") && story.contains("- search ^net"), "{story}");
}

#[test]
fn a_repair_builds_on_the_last_candidate_whose_lines_have_moved() {
    let bed = shop("");
    let padding = "# a note\n".repeat(40);
    let moves_lines = edit(DONE, "lib/sums.sh", "RATE_1=1\n", &format!("{padding}RATE_1=1\n"));
    let red_test = edit(
        "",
        "test.sh",
        ". lib/sums.sh\n",
        ". lib/sums.sh\n[ \"$(net 10 3)\" = 7 ] || exit 9\n",
    );
    let ran =
        play(&bed, GENERATE, &[LOOK, &(moves_lines + &red_test), &fix("{\"summary\": \"\"}")]);
    assert_eq!((ran.status, turns(&bed)), (0, 3), "{ran:#?}");
    assert!(news(&bed, 3).starts_with("Your edits were made, but"), "{}", news(&bed, 3));
    assert_eq!(changes(&bed).lines().filter(|line| *line != "+# a note").count(), 3);
    assert_eq!(bed.ok("git log -1 --format=%s ai/issue-1"), "Subtract the discount");
}

#[test]
fn a_line_that_no_turn_showed_is_shown_before_it_is_edited() {
    let bed = shop("");
    let blind = edit(DONE, "lib/sums.sh", "RATE_350=350\n", "RATE_350=0\n");
    let ran = play(&bed, GENERATE, &[LOOK, &blind, &blind]);
    assert_eq!((ran.status, turns(&bed)), (0, 3), "{ran:#?}");
    assert!(news(&bed, 3).contains("not shown") && news(&bed, 3).contains("350|RATE_350=350"));
}

#[test]
fn a_refused_deletion_is_taken_back_and_the_rest_stays() {
    let bed = shop("");
    let overreach = fix(DONE) + "DELETE lib/zones.sh\n";
    let ran = play(&bed, GENERATE, &[LOOK, &overreach, "{}", r#"{"revert": ["lib/zones.sh"]}"#]);
    assert_eq!((ran.status, turns(&bed)), (0, 4), "{ran:#?}");
    assert_eq!(changes(&bed), "-  echo $(($1 + $2))\n+  echo $(($1 - $2))");
}

#[test]
fn a_model_that_asks_for_ever_is_told_of_its_last_turn() {
    let bed = shop("");
    bed.write(".autonomous-dev-loop/loop.yaml", "caps: {turns: 4}\n");
    bed.commit();
    let ran = play(&bed, GENERATE, &[r#"{"search": ["."]}"#]);
    assert_eq!((stop_code(&ran), turns(&bed)), ("more_files".into(), 4));
    let is_told = |turn| sent(&bed, turn).contains("This is the last turn");
    assert!(!is_told(3) && is_told(4));
}

#[test]
fn with_a_small_budget_older_look_ups_give_way_and_the_edits_stay() {
    let bed = shop("");
    bed.write(".autonomous-dev-loop/models.yaml", "command_max_input_tokens: 5000\n");
    bed.commit();
    let read = |lines| format!(r#"{{"need_files": ["lib/sums.sh:{lines}"]}}"#);
    let replies = [
        LOOK.into(),
        fix(&read("101-200")),
        read("201-300"),
        read("301-400"),
        read("401-500"),
        DONE.into(),
    ];
    let ran = play(&bed, GENERATE, &replies);
    assert_eq!((ran.status, turns(&bed)), (0, 6), "{ran:#?}");
    let last = sent(&bed, 6);
    for kept in
        ["Customers pay too much", "look-ups were dropped", "+  echo $(($1 - $2))", "500|RATE"]
    {
        assert!(last.contains(kept), "no {kept} in {last}");
    }
    assert!(!last.contains("150|RATE"), "{last}");
    assert_eq!(changes(&bed), "-  echo $(($1 + $2))\n+  echo $(($1 - $2))");
}

#[test]
fn a_conversation_goes_on_from_job_to_job() {
    let bed = shop("");
    let wrong = edit(DONE, "lib/sums.sh", "  echo $(($1 + $2))\n", "  echo $(($1 * $2))\n");
    let repair = edit(DONE, "lib/sums.sh", "  echo $(($1 * $2))\n", "  echo $(($1 - $2))\n");
    // What a job made reaches the next only through its dossier.
    let jobs = "job() { adl generate 1 --phase $1 < ~/$2 > ~/$3; git prune --expire now; }
        set -e; : > ~/none
        job plan none planned; job propose planned proposed; job verify proposed verified
        job verify=$HOME/verified,heed,propose proposed repaired; job verify repaired verified
        job verify=$HOME/verified,publish repaired published";
    let ran = play(&bed, jobs, &[LOOK, &wrong, r#"{"search": ["echo"]}"#, &repair]);
    assert_eq!((ran.status, turns(&bed)), (0, 4), "{ran:#?}");
    assert!(sent(&bed, 4).starts_with(&sent(&bed, 2)) && news(&bed, 4).contains("$1 * $2"));
    assert_eq!(changes(&bed), "-  echo $(($1 + $2))\n+  echo $(($1 - $2))");
}
