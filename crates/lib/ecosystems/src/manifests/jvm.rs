//! Maven's `pom.xml`, and Gradle's build scripts and version catalogs.

use roxmltree::Node;

use crate::manifests::{Manifest, Read, parse_xml, string_literals};

pub(crate) fn reader(name: &str) -> Option<Read> {
    match name {
        "pom.xml" => Some(read_pom),
        _ if [".gradle", ".gradle.kts", ".versions.toml"]
            .iter()
            .any(|ending| name.ends_with(ending)) =>
        {
            Some(read_gradle)
        }
        _ => None,
    }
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
