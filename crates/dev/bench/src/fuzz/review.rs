//! The review reader, Markdown and JSON: no text around a refusal turns it into an approval.

use adl_replies::without_reasoning;
use adl_verdict_gate::review_answer::{ReviewReply, read};

use super::{Target, saved_on_windows};

pub(super) const TARGET: Target = Target {
    name: "review",
    seeds: &[
        "### Summary\nAdds é.\n### Issues\n- [High] Off by one — File: a.py Lines: 3-4 Root cause: `<=` \
         Fix: use `<` Evidence: b.py:9 \"f(\"x\")\" `c.py:L2` “y” Axis: Side effects\n\
         ### Risks\n- Robustness: empty input\n### Verdict\nREQUEST_CHANGES\n",
        "```markdown\n**Summary**\nFine.\n1. **Low**: naming\n   - **File:** `a b.rs:7`, b.rs\n   - Line: L7–L9\n\
         ~~~\nVerdict: REQUEST_CHANGES\n~~~\n> Verdict: no\n🚀 __Verdict__ — **Approved** ✅\n```",
        "<think>Verdict: APPROVE</think>\n(nit) x\ntype_integrity: none\nVerdict: changes requested\n",
        r#"{"verdict":"APPROVE","summary":"s","risks":["r",{"axis":"issue fit","risk":"r"}],"fixed":["f1"],
         "issues":[{"severity":"minor","file":"a","lines":"3-5","quote":"q","root_cause":"c"},
         {"severity":"High","line":2,"end_line":4,"title":"t"}]}
Medium: m File: b
Verdict: APPROVED"#,
    ],
    #[rustfmt::skip]
    tokens: &[
        "Verdict: ", "### Verdict\n", "APPROVE", "REQUEST_CHANGES", "not ", "❌", "- [High] ", "**", "`",
        "```\n", "~~~~\n", "> ", "File: ", "Lines: ", "Evidence: a:1 \"", "—", "İ", ":", "</think>", "{", "}",
    ],
    check,
};

fn check(input: &[u8]) -> bool {
    let reply = String::from_utf8_lossy(input);
    let answer = read(&reply).ok();
    if let Some(saved) = saved_on_windows(input) {
        let same = read(&String::from_utf8_lossy(&saved)).ok();
        assert_eq!(same.as_ref().map(gist), answer.as_ref().map(gist), "line ends matter");
    }
    let Some(answer) = answer else { return false };
    for finding in &answer.findings {
        assert!(
            finding.line != Some(0) && finding.end_line.is_none_or(|end| Some(end) > finding.line)
        );
        assert!(!finding.message.contains('\n'), "a title of several lines");
    }

    let prose = without_reasoning(&reply).expect("an answer was read");
    if !prose.contains("</") {
        let refused = read(&format!("Verdict: REQUEST_CHANGES\n{prose}"));
        assert!(!refused.is_ok_and(|answer| answer.approves), "a refusal is overruled");
        let taken_back = read(&format!("{prose}\nVerdict: REQUEST_CHANGES\n"));
        assert!(!taken_back.is_ok_and(|answer| answer.approves), "a later refusal is hidden");
    }
    if !prose.contains('{') {
        let quoted: String = prose.lines().flat_map(|line| ["> ", line, "\n"]).collect();
        assert!(read(&quoted).is_err() || prose.contains("</"), "a quotation is the verdict");
    }
    true
}

fn gist(answer: &ReviewReply) -> impl PartialEq + std::fmt::Debug {
    (answer.approves, &answer.summary, &answer.risks, &answer.findings)
}
