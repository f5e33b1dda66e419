//! The verdict on an issue.

use adl_dossier::Validation;
use adl_text::escape::{code_block, markdown_line};

use crate::prose::paragraphs;

pub(super) fn validated(validation: &Validation, is_ready: bool) -> String {
    let list = |heading: &str, lines: &[String]| {
        let bullets = lines.iter().map(|line| format!("\n- {}", markdown_line(line)));
        if lines.is_empty() {
            String::new()
        } else {
            format!("**{heading}**\n{}", bullets.collect::<String>())
        }
    };
    let criteria =
        validation.suggested_ac.iter().map(|line| format!("\n- [ ] {}", line.replace('\n', " ")));
    let criteria = code_block(
        "markdown",
        &format!("## Acceptance criteria\n{}", criteria.collect::<String>()),
    );
    let offers = !is_ready && !validation.suggested_ac.is_empty();
    paragraphs([
        format!(
            "### {} (score {} of 100)",
            if is_ready { "Ready for development" } else { "Needs refinement" },
            validation.score
        ),
        list("Blockers", &validation.blockers),
        list("Worth adding", &validation.warnings),
        if offers {
            format!("**Suggested criteria, ready to paste into the issue**\n\n{criteria}")
        } else {
            String::new()
        },
    ])
}
