//! Maven and Gradle.

use roxmltree::Node;

use crate::commands::{Commands, Top};
use crate::ecosystem::Ecosystem;
use crate::manifest::{Manifest, Read, parse_xml, string_literals};

#[rustfmt::skip]
pub static JVM: Ecosystem = Ecosystem {
    extensions: &["java"],
    manifests: &["pom.xml", "*.gradle", "*.gradle.kts", "*.versions.toml"],
    lock_files: &["gradle.lockfile"],
    settings: &[".mvn/", "gradle.properties", "gradle-wrapper.*"],
    reader,
    manifest_folder: Some("gradle"),
    check_config: &[
        "checkstyle.xml", "checkstyle-suppressions.xml", "spotbugs-exclude.xml", "pmd.xml",
        "junit-platform.properties", "testng.xml", "gradlew", "gradlew.*", "mvnw", "mvnw.*",
    ],
    is_test,
    home_caches: &[".gradle/caches", ".gradle/wrapper", ".ivy2/cache", ".m2/repository", ".m2/wrapper"],
    detect,
    ..Ecosystem::named("jvm")
};

fn reader(name: &str) -> Option<Read> {
    if name == "pom.xml" {
        return Some(read_pom);
    }
    let endings = [".gradle", ".gradle.kts", ".versions.toml"];
    endings.iter().any(|ending| name.ends_with(ending)).then_some(read_gradle)
}

/// Letter case tells `UserTest.java` from `Latest.java`. No build looks for tests under src/main.
fn is_test(folder: &str, name: &str) -> bool {
    let source_sets = ["integrationTest", "androidTest", "testFixtures"];
    let is_test_set = |part: &str| source_sets.iter().any(|ending| part.ends_with(ending));
    let is_test_class =
        ["Test.java", "Tests.java", "TestCase.java"].iter().any(|ending| name.ends_with(ending));
    folder.split('/').any(is_test_set) || (is_test_class && !folder.contains("src/main/"))
}

fn read_pom(text: &str, manifest: &mut Manifest) -> Option<()> {
    let pom = parse_xml(text)?;
    let coordinates = |node: Node| {
        let part = |name: &str| node.children().find(|child| child.has_tag_name(name))?.text();
        Some(format!("{}:{}", part("groupId")?.trim(), part("artifactId")?.trim()))
    };
    manifest.names.extend(coordinates(pom.root_element()));
    manifest.dependencies.extend(
        pom.descendants().filter(|node| node.has_tag_name("dependency")).filter_map(coordinates),
    );
    Some(())
}

/// Reads `"group:artifact:version"`, and `group: "…", name: "…"` on one line.
fn read_gradle(text: &str, manifest: &mut Manifest) -> Option<()> {
    let is_part = |part: &&str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['/', '#'])) {
        let literals: Vec<&str> = string_literals(line).collect();
        let mut candidates: Vec<Vec<&str>> =
            literals.iter().map(|literal| literal.split(':').collect()).collect();
        if line.contains("group") && line.contains("name") {
            candidates.push(literals);
        }
        let coordinates = candidates
            .iter()
            .filter_map(|parts| parts.get(..2))
            .filter(|parts| parts.iter().all(is_part));
        manifest.dependencies.extend(coordinates.map(|parts| parts.join(":")));
    }
    Some(())
}

fn detect(top: &Top) -> Option<Commands> {
    let tests = [
        ("mvnw", "./mvnw --batch-mode test"),
        ("pom.xml", "mvn --batch-mode test"),
        ("gradlew", "./gradlew --no-daemon test"),
        ("build.gradle", "gradle --no-daemon test"),
        ("build.gradle.kts", "gradle --no-daemon test"),
    ];
    tests.into_iter().find(|(file, _)| top.has(file)).map(|(_, test)| Commands::of(None, test))
}
