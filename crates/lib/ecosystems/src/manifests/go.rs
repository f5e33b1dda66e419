//! `go.mod`.

use crate::manifests::Manifest;

pub(crate) fn read(text: &str, manifest: &mut Manifest) -> Option<()> {
    let mut block = None;
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or_default().replace('(', " ( ");
        let mut words = code.split_whitespace().map(|word| word.trim_matches('"').to_owned());
        let directive = block.clone().or_else(|| words.next());
        match (directive.as_deref(), words.next()) {
            (_, Some(word)) if word == "(" => block = directive,
            (_, Some(word)) if word == ")" => block = None,
            (Some("module"), Some(path)) => manifest.names.push(path),
            (Some("require"), Some(path)) => manifest.dependencies.extend([path]),
            _ => {}
        }
    }
    (!manifest.names.is_empty()).then_some(())
}
