//! Config as people type it gives the clean result, or a message with the file, the line and the cause.

use adl_config::{Config, Labels, Loop, Models, Provider};
use adl_dossier::Task;

fn config(name: &str, text: &str) -> Config {
    Config::of_files([(name, text)])
}

#[track_caller]
fn refusal(name: &str, text: &str) -> String {
    format!("{:#}", config(name, text).check().expect_err("a refusal"))
}

#[test]
fn the_defaults_are_sound() {
    assert!(Config::default().settings().unwrap().iter().any(|setting| setting.key == "fix"));
}

#[test]
fn a_file_reads_the_same_however_it_was_typed() {
    let read = |text| format!("{:?}", config("loop.yaml", text).load::<Loop>().unwrap());
    let clean = read("fix: all\nformal_reviews: true\ncaps:\n  attempts: 7000\n");
    for text in [
        "# mine\r\nfix: all\r\nformal_reviews: true\r\ncaps:\r\n  attempts: 7000 # more\r\n",
        "fix: ALL\nformal_reviews: Yes\ncaps:\n  attempts: \"7000\"\n",
        "fix:\u{a0}all\u{a0}\nformal_reviews: 'true'\ncaps:\n\u{a0}\u{a0}attempts: 7_000",
    ] {
        assert_eq!(read(text), clean, "{text:?}");
    }
    assert_ne!(read(""), clean);
    for empty in ["# nothing\n", "---\n", "caps:\nlogins:\n"] {
        assert_eq!(read(empty), read(""));
    }
}

#[test]
fn untyped_keys_and_digits_as_text_are_forgiven_too() {
    let text =
        "review_max_tokens: '900'\ntemperature: \"0.5\"\ngroq_json_schema: Off\nretries: '4'";
    let models: Models = config("models.yaml", text).load().unwrap();
    let model = models.model(Provider::Groq, Task::Review).unwrap();
    let read = (model.max_tokens, model.temperature, model.json_schema, models.retries);
    assert_eq!(read, (900, Some(0.5), false, 4));
    let labels: Labels = config("labels.yaml", "issue: {valid: {color: 123456}}").load().unwrap();
    assert_eq!(labels.issue.valid.color, "123456");
}

#[test]
fn a_mistake_names_the_file_the_line_and_the_cause() {
    for (text, start) in [
        ("\ncaps:\n  atempts: 7\n", "loop.yaml:3: caps.atempts: unknown key `atempts`"),
        ("\ncap:\n\n  attempts: 7\n", "loop.yaml:2: cap: unknown key `cap`"),
        ("caps:\n\n  attempts: 1,000\n", "loop.yaml:3: caps.attempts: expected a whole number"),
        ("caps:\n  attempts:\n", "loop.yaml:2: caps.attempts: the value is empty"),
        ("fix: own.", "loop.yaml:1: fix: expected one of own, all, found \"own.\""),
        ("logins:\n  - a\n  - [b]\n", "loop.yaml:3: logins[1]: expected text"),
        ("logins: a, b", "loop.yaml:1: logins: expected a list"),
        ("fix: all\n\nfix: own\n", "loop.yaml:3: `fix` is set twice"),
        ("caps:\n\tattempts: 1\n", "loop.yaml:2: it is indented with a tab"),
        ("```yaml\nfix: all\n```", "loop.yaml:1: a code fence"),
        ("# mine\nfix:all", "loop.yaml:2: expected `key: value` lines"),
        ("validation_score: 170", "loop.yaml:1: validation_score: must be from 0 to 100"),
        (
            "\ngpt-4.1:\n  input: 1\n  output: $2",
            "prices.yaml:4: gpt-4.1.output: expected a number",
        ),
        ("checks:\n  test: npm test", "review-evidence.yaml:2: checks.test: expected keys"),
        ("\nindexes: ['a[']", "conflicts.yaml:2: indexes: bad glob"),
        ("shrink: {percent: 10}", "guardrail.yaml: adl reads no such file"),
    ] {
        let error = refusal(start.split(':').next().unwrap(), text);
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn text_that_yaml_misreads_is_told_to_take_quotes() {
    for text in ["setup: echo a: b", "cache:\n  - *.o"] {
        assert!(refusal("review-evidence.yaml", text).ends_with("put it in quotes"), "{text}");
    }
}

#[test]
fn too_much_yaml_is_refused() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let many_aliases = "a0: &a0 [x]\n".to_owned() + &(1..12).map(level).collect::<String>();
    let long_aliases = format!("a: &a {}\nb: [{}]", "x".repeat(50_000), "*a,".repeat(100));
    for (text, words) in [
        (many_aliases, "limit"),
        (long_aliases, "limit of 4 MiB"),
        (format!("a: {}", "[".repeat(500_000)), "over 128 deep"),
        (format!("a:\n{}x", "- ".repeat(200)), "recursion limit"),
    ] {
        let error = refusal("loop.yaml", &text);
        assert!(error.contains(words), "{error}");
    }
}
