//! Gradle: an init script in the private home listens to every test task.

use adl_text::paths;
use anyhow::Result;

use super::classes::Classes;
use super::events;
use super::folder::Folder;
use super::results::{Outcome, Session};

/// With the configuration cache, the script could not listen.
const ARM: &str = "export GRADLE_OPTS=\"${GRADLE_OPTS-} -Dorg.gradle.configuration-cache=false\"\n";

pub(super) fn arm(folder: &Folder) -> Result<String> {
    folder.prepend_in_home(".gradle/init.d/adl.gradle", include_str!("hooks/init.gradle"))?;
    Ok(ARM.into())
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    let mut sessions = events::read(folder);
    if sessions.is_empty() {
        return sessions;
    }
    let classes = Classes::find(folder);
    for test in sessions.iter_mut().flat_map(|session| &mut session.tests) {
        // In place of a file, the script gives the project's folder and then the class.
        let Some(place) = test.file.clone().filter(|_| test.outcome != Outcome::Unloaded) else {
            continue;
        };
        let (project, class) = paths::split(&place);
        let name = test.name.get(place.len() + "::".len()..).unwrap_or_default();
        *test = classes.result(project, class, name, test.outcome, &test.message);
    }
    sessions
}
