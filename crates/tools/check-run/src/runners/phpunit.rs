//! PHPUnit: a file that PHP runs first asks it for a JUnit file, so `vendor/bin/phpunit` is covered.

use anyhow::Result;

use super::folder::Folder;
use super::junit;
use super::record::Record;
use super::results::{Outcome, Session, TestResult};

/// An empty entry stands for PHP's own folder of settings.
const ARM: &str = "export PHP_INI_SCAN_DIR=${PHP_INI_SCAN_DIR-}:$ADL_TESTS/php\n";

pub(super) fn arm(folder: &Folder) -> Result<String> {
    let hook = folder.write("php/phpunit.php", include_str!("hooks/phpunit.php"))?;
    folder.write("php/adl.ini", &format!("auto_prepend_file=\"{}\"\n", hook.display()))?;
    Ok(ARM.into())
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    let result = |case: junit::Case| {
        let file = case.file.and_then(|file| folder.relative(file));
        let class = case.class.rsplit(['.', '\\']).next().unwrap_or_default();
        let method = case.name.split(" with data set ").next().unwrap_or_default();
        TestResult::new(file, &format!("{class}::{}", case.name), method, case.outcome)
            .saying(case.message)
    };
    Record::each(folder, |record| {
        if let Some((file, message)) = record.text("unloaded").split_once('\n') {
            let name = folder.relative(file);
            let title = if name.is_some() { "" } else { "PHPUnit" };
            return (
                vec![TestResult::new(name, title, "", Outcome::Unloaded).saying(message)],
                false,
            );
        }
        let cases = junit::read(&record.text("report"));
        let is_finished = cases.is_some();
        (cases.into_iter().flatten().map(result).collect(), is_finished)
    })
}
