use adl_ecosystems::known::python::PYTHON;
use adl_ecosystems::{Ecosystem, Files, Manifest};
use adl_text::paths;

struct Tree<'a>(&'a [(&'a str, &'a str)]);

impl Files for Tree<'_> {
    fn names_in(&self, folder: &str) -> Vec<String> {
        let split = self.0.iter().map(|(path, _)| paths::split(path));
        split.filter(|(parent, _)| *parent == folder).map(|(_, name)| name.to_owned()).collect()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.0.iter().find(|(known, _)| *known == path).map(|(_, text)| text.as_bytes().to_vec())
    }
}

fn read(source: &str, files: &[(&str, &str)]) -> Manifest {
    let ecosystem = Ecosystem::of(source).expect("a language");
    ecosystem.manifest_in(&Tree(files), paths::folder_of(source)).expect("a manifest")
}

fn declared(source: &str, files: &[(&str, &str)]) -> String {
    let manifest = read(source, files);
    assert!(!manifest.incomplete);
    manifest.dependencies.into_iter().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_folder_has_its_own_manifest() {
    let files = [
        ("package.json", r#"{"dependencies": {"root": "1"}}"#),
        (
            "a/package.json",
            "\u{feff}{\"devDependencies\": {\"dev\": \"1\"}, \"peerDependencies\": {\"@s/peer\": \"1\"}}",
        ),
    ];
    assert_eq!(declared("a/x.ts", &files), "@s/peer dev");
    assert_eq!(declared("x.js", &files), "root");
    assert_eq!(PYTHON.manifest_in(&Tree(&files), ""), None);
}

#[test]
fn python_files_in_one_folder_add_up() {
    let pyproject = "[project]\nname = 'p'\ndependencies = ['a[x]>=1']\n[project.optional-dependencies]\nt = ['b']\n\
        [tool.poetry.group.dev.dependencies]\npython = '3'\nc = '1'\n[dependency-groups]\nd = ['d; os_name == \"nt\"']\n";
    let files = [
        ("pyproject.toml", pyproject),
        (
            "requirements/dev.txt",
            "# why\r\n-r base.txt\r\ne==1 \\\r\n  --hash=x\r\ngit+https://example.com/r#egg=f\r\n",
        ),
        (
            "setup.cfg",
            "[metadata]\nname = p\n[options]\ninstall_requires =\n    g>=1\npackages = find\n",
        ),
        (
            "setup.py",
            "setup(\n  name='p',\n  install_requires=[\n    'h<2',\n  ],\n  license='MIT',\n)\n",
        ),
    ];
    assert_eq!(declared("x.py", &files), "a b c d e f g h");
}

#[test]
fn cargo_go_jvm_and_dotnet() {
    let cargo = "[package]\nname = 'p'\n[dependencies]\na-b = '1'\n[target.'cfg(unix)'.dev-dependencies]\nc = '1'\n[workspace.dependencies]\nd = '1'\n";
    assert_eq!(declared("x.rs", &[("Cargo.toml", cargo)]), "a-b c");
    assert_eq!(
        declared(
            "x.go",
            &[(
                "go.mod",
                "module m.io/p\nrequire a.io/b v1\nrequire (\n\tc.io/d v1 // indirect\n)\ngo 1.22\n"
            )]
        ),
        "a.io/b c.io/d"
    );
    let pom = "<project xmlns='urn:x'><dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency></dependencies></project>";
    assert_eq!(declared("X.java", &[("pom.xml", pom)]), "g:a");
    let gradle = [
        ("build.gradle", "implementation 'g:a:1'\napi group: 'h', name: 'b'\n"),
        ("gradle/libs.versions.toml", "c = { module = \"i:c\" }\n"),
    ];
    assert_eq!(declared("X.java", &gradle), "g:a h:b i:c");
    let project = r#"<Project><PackageReference Include="A.B" /><ProjectReference Include="..\C\C.csproj" /></Project>"#;
    assert_eq!(declared("X.cs", &[("X.csproj", project)]), "A.B C");
}

#[test]
fn a_manifest_that_cannot_be_understood_says_so() {
    assert!(read("x.js", &[("package.json", "{")]).incomplete);
    assert!(read("X.java", &[("pom.xml", &"<a>".repeat(100_000))]).incomplete);
}
