//! Go modules.

use crate::commands::Commands;
use crate::ecosystem::Ecosystem;
use crate::manifest::Manifest;

#[rustfmt::skip]
pub static GO: Ecosystem = Ecosystem {
    extensions: &["go"],
    manifests: &["go.mod", "go.work"],
    lock_files: &["go.sum", "go.work.sum"],
    reader: |name| (name == "go.mod").then_some(read),
    check_config: &[".golangci.*", "staticcheck.conf"],
    generated_files: &["*.pb.go", "*.pb.gw.go", "*_generated.go", "*.gen.go", "zz_generated*"],
    test_files: &["*_test.go"],
    test_folders: &["testdata"],
    home_caches: &["go/pkg/mod"],
    system_caches: &["go-build"],
    detect: |top| top.has("go.mod").then(|| Commands::of(Some("gofmt -w ."), "go test ./...")),
    ..Ecosystem::named("go")
};

fn read(text: &str, manifest: &mut Manifest) -> Option<()> {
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
