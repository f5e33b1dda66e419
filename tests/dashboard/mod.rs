//! `adl stats` and `adl explain` on what real runs of the loop left behind.

mod browser;
mod history;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use browser::Browser;

fn counts(list: &Value) -> String {
    let pair = |each: &Value| format!("{}={}", each["name"].as_str().unwrap_or("?"), each["count"]);
    list.as_array().into_iter().flatten().map(pair).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_figures_and_the_story_match_what_the_loop_did() {
    let bed = history::make();
    let summary = bed.run("adl stats --json").json();
    for (list, expected) in [
        ("funnel", "issues=7 ready=6 pull request=5 approved=4 merged=3"),
        ("rounds_to_approval", "0=2 1=1 2=1 3=0"),
        ("refused", "guardrail=2 red_checks=1"),
        ("provider_errors", "anthropic: bad_generation=1"),
        ("rules", "protected_path=2 robustness=2 issue_fit=1"),
        ("handed_over", "guardrail=1 invalid=1 withheld=1"),
    ] {
        assert_eq!(counts(&summary[list]), expected, "{list}");
    }
    assert_eq!((&summary["over_budget"], &summary["withheld"][0]["count"]), (&json!(1), &json!(1)));
    let (spent, each) = (&summary["spend"]["tokens"], &summary["spend_per_merged"]["tokens"]);
    assert_eq!(spent.as_u64().map(|tokens| tokens / 3), each.as_u64());
    assert_eq!(bed.ok("echo {} | run-stats lessons --jq .daily.tokens"), spent.to_string());
    assert_eq!(bed.ok("echo {} | run-stats lessons --jq '.lessons[].signal'"), "robustness");

    bed.ok("adl stats --html stats.html --findings");
    assert_eq!(bed.ok("grep -c '\"closed\":\"merged\"' .git/adl/runs.jsonl"), "3");
    let findings = bed.run("cat findings.json").json();
    assert_eq!(findings["findings"][0]["message"], "An empty code is accepted");
    let page = bed.ok("cat stats.html");
    assert!(page.contains("Show &#60;b&#62;bold") && !page.contains("<img"));

    let story = bed.ok("adl explain");
    assert!(story.contains("lib/cents.py") && story.contains("verdict-gate decided WITHHELD"));
    let events = bed.ok("cat .git/adl/runs/*/trace.jsonl");
    let count = |name: &str| events.matches(&format!("\"event\":\"{name}\"")).count() as u64;
    assert_eq!([count("start"), count("run_summary")].map(Some), [summary["runs"].as_u64(); 2]);
    assert_eq!([count("pass"), count("fail"), count("push")], [6, 1, 8]);
}

/// With `ADL_SCREENSHOTS=FOLDER` it also saves what it saw.
#[test]
#[ignore = "needs chromium"]
fn the_page_fits_a_desktop_and_a_phone_in_light_and_dark() {
    let bed = history::make();
    bed.ok("adl stats --html stats.html");
    let mut browser = Browser::open(&bed, "stats.html");
    assert_eq!(browser.select("img, script, bdi *").len(), 0, "a title became markup");
    let details = browser.select("details").remove(2);
    browser.call("DOM.setAttributeValue", json!({"nodeId": details, "name": "open", "value": ""}));

    for (width, scheme, background) in [
        (1200, "light", "rgb(245, 246, 248)"),
        (1200, "dark", "rgb(15, 18, 24)"),
        (360, "light", "rgb(245, 246, 248)"),
        (360, "dark", "rgb(15, 18, 24)"),
    ] {
        let device =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500});
        browser.call("Emulation.setDeviceMetricsOverride", device);
        let media = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        browser.call("Emulation.setEmulatedMedia", media);
        assert_eq!(browser.style("body", "background-color"), background);

        let size = browser.call("Page.getLayoutMetrics", json!({}))["cssContentSize"].take();
        assert_eq!(size["width"], width, "the page scrolls sideways");
        let charts = browser.edges("svg");
        assert_eq!(charts.iter().filter(|(left, right)| right - left > 280.0).count(), 10);
        let drawn = browser.edges("svg text, svg rect, td, summary");
        assert!(drawn.iter().all(|&(left, right)| left >= 0.0 && right <= f64::from(width)));

        if let Some(folder) = std::env::var_os("ADL_SCREENSHOTS") {
            let clip =
                json!({"x": 0, "y": 0, "width": width, "height": size["height"], "scale": 1});
            let shot = browser.call(
                "Page.captureScreenshot",
                json!({"clip": clip, "captureBeyondViewport": true}),
            );
            let png = BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
            std::fs::write(
                std::path::Path::new(&folder).join(format!("{width}-{scheme}.png")),
                png,
            )
            .unwrap();
        }
    }
}
