//! What a process costs before its input does.

use std::time::Duration;

use anyhow::Result;

use super::job::Job;
use super::project::Project;
use super::sample::Sample;
use super::table::{Table, ms, verdict};
use super::{Args, rows};

const TITLE: &str = "On a tiny input";
const TARGET: Duration = Duration::from_millis(5);

pub fn measure(args: &Args) -> Result<usize> {
    let mut rows = rows::all();
    rows.retain(|row| args.wants(TITLE, &row.name));
    if rows.is_empty() {
        return Ok(0);
    }
    let project = Project::new(Sample::tiny(&args.adl()?)?, 0, 0)?;
    let git = Job::new(&project.sample, "git rev-parse HEAD");
    let [git] = args.medians([&|| git.time()])?;
    let note = format!(
        "A one-line change. Alone, a tool looks its config up in git; under `adl` that is done once \
         for the run. One git process takes {}.",
        ms(git)
    );
    let target = format!("A tool in {}", ms(TARGET));
    let mut table = Table::new(TITLE, &note, &["", "Alone", "Under `adl`", &target]);
    for row in rows {
        let (name, alone) = (format!("`{}`", row.name), project.job(&row)?);
        if row.is_tool() {
            let under_adl = alone.clone().under_adl()?;
            let [alone, under_adl] = args
                .medians([&|| project.afresh(|| alone.time()), &|| {
                    project.afresh(|| under_adl.time())
                }])?;
            table.row(&[name, ms(alone), ms(under_adl), verdict(alone.max(under_adl) <= TARGET)]);
        } else {
            let [alone] = args.medians([&|| project.afresh(|| alone.time())])?;
            table.row(&[name, ms(alone), String::new(), String::new()]);
        }
    }
    Ok(table.rows)
}
