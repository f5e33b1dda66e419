//! Each test runner's results, read from the real program through `check-run --tests`.

use std::path::Path;

use adl_testkit::Testbed;
use serde::Deserialize;
use serde_json::json;

const MESSAGE: &str = "one is not two";

#[derive(Debug, Deserialize)]
struct Listed {
    exit_code: Option<i32>,
    report: Option<Report>,
    output: String,
}

#[derive(Debug, Deserialize)]
struct Report {
    tests: Vec<Test>,
    is_finished: bool,
    is_narrowed: bool,
    kept_going: bool,
}

#[derive(Debug, Deserialize)]
struct Test {
    name: String,
    case: String,
    file: Option<String>,
    outcome: String,
    message: String,
}

impl Listed {
    #[track_caller]
    fn report(&self) -> &Report {
        self.report.as_ref().unwrap_or_else(|| panic!("no runner was seen: {self:#?}"))
    }

    #[track_caller]
    fn test(&self, outcome: &str) -> &Test {
        let found = self.report().tests.iter().find(|test| test.outcome == outcome);
        found.unwrap_or_else(|| panic!("no test is {outcome}: {self:#?}"))
    }

    /// It ran to its end, with exactly these outcomes and names.
    #[track_caller]
    fn assert_has(&self, expected: &[&str]) {
        let tests = self.report().tests.iter();
        let found: Vec<String> = tests.map(|it| format!("{} {}", it.outcome, it.name)).collect();
        assert!(found == expected && self.report().is_finished, "{self:#?}");
    }
}

fn project(files: &[(&str, &str)]) -> Testbed {
    let mut bed = adl_testkit::testbed!();
    // The testbed's home has no rustup, so the toolchain that builds these tests is named.
    let toolchain = Path::new(env!("CARGO")).parent().expect("a folder").display();
    let path = bed.ok("echo \"$PATH\"");
    bed.set("PATH", format!("{toolchain}:{path}"));
    files.iter().for_each(|(path, content)| bed.write(path, content));
    bed
}

fn list_check(bed: &Testbed, check: serde_json::Value, flags: &str) -> Listed {
    // .NET keeps its locks in /tmp, whatever TMPDIR says.
    let write = Vec::from_iter(bed.repo().join("sub/nuget.config").exists().then_some("/tmp"));
    let config = json!({"checks": {"test": check}, "sandbox": {"write": write}}).to_string();
    bed.write(".autonomous-dev-loop/review-evidence.yaml", config);
    bed.commit();
    let printed = bed.ok(&format!("echo '{{}}' | check-run --tests {flags} --jq .test"));
    serde_json::from_str(&printed).expect("a listing")
}

fn list(bed: &Testbed, command: &str, flags: &str) -> Listed {
    list_check(bed, json!({"command": command}), flags)
}

/// A project in `sub/` with two test files. The first has a test that passes, one that fails and
/// one that is skipped. The second has one that passes.
#[derive(Clone, Copy)]
struct Sample {
    command: &'static str,
    /// What makes the command stop at the first failure.
    bail: &'static str,
    first: (&'static str, &'static str),
    second: (&'static str, &'static str),
    others: &'static [(&'static str, &'static str)],
    expected: [&'static str; 4],
    failing_case: &'static str,
    /// A second file that ends the process with status 0.
    exits: &'static str,
}

impl Sample {
    fn project(&self) -> Testbed {
        let bed = project(&[]);
        for (path, content) in [self.first, self.second].iter().chain(self.others) {
            bed.write(&format!("sub/{path}"), content);
        }
        bed
    }

    fn run(&self, bed: &Testbed, words: &str, flags: &str) -> Listed {
        bed.write(
            "Makefile",
            format!("test:\n\tcd sub && {} {words}\n\t@echo went on\n", self.command),
        );
        list(bed, "make test", flags)
    }

    #[track_caller]
    fn exercise(&self) -> Testbed {
        let bed = self.project();
        self.reports_and_keeps_going(&bed);
        self.narrows(&bed);
        self.sees_a_load_error(&bed);
        bed.write(&format!("sub/{}", self.second.0), self.exits);
        let cut_short = self.run(&bed, "", "--keep-going");
        assert!(!cut_short.report().is_finished, "{cut_short:#?}");
        bed.write(&format!("sub/{}", self.second.0), self.second.1);
        bed
    }

    fn reports_and_keeps_going(&self, bed: &Testbed) {
        let whole = self.run(bed, "", "");
        let (failed, file) = (whole.test("failed"), format!("sub/{}", self.first.0));
        assert_eq!((&*failed.case, failed.file.as_ref()), (self.failing_case, Some(&file)));
        assert!(
            failed.message.contains(MESSAGE) && !failed.message.contains("/tree/"),
            "{failed:?}"
        );
        assert!(whole.exit_code != Some(0) && !whole.report().is_narrowed, "{whole:#?}");

        let kept = self.run(bed, self.bail, "--keep-going");
        kept.assert_has(&self.expected);
        assert!(kept.report().kept_going && kept.exit_code == Some(0), "{kept:#?}");
    }

    fn narrows(&self, bed: &Testbed) {
        let file = format!("sub/{}", self.second.0);
        let narrowed = self.run(bed, "", &format!("--pick {file}"));
        let expected = self.expected.into_iter().filter(|line| line.contains(&file));
        narrowed.assert_has(&expected.collect::<Vec<_>>());
        assert!(narrowed.report().is_narrowed && narrowed.exit_code == Some(0), "{narrowed:#?}");

        let one =
            self.run(bed, "", &format!("--pick 'sub/{}::{}'", self.first.0, self.failing_case));
        assert!(self.expected.contains(&&*format!("failed {}", one.test("failed").name)));

        let nothing = self.run(bed, "", "--pick README.md");
        nothing.assert_has(&[]);
        assert!(nothing.exit_code == Some(0) && nothing.output.contains("went on"), "{nothing:#?}");
    }

    fn sees_a_load_error(&self, bed: &Testbed) {
        let file = format!("sub/{}", self.second.0);
        bed.write(&file, format!("{}\n) oops (\n", self.second.1));
        let broken = self.run(bed, "", "--keep-going");
        let entry = broken.test("unloaded");
        assert!(entry.file.as_ref() == Some(&file) && !entry.message.is_empty(), "{broken:#?}");
        assert!(broken.exit_code != Some(0) && !broken.report().kept_going, "{broken:#?}");
    }
}

#[test]
fn a_command_that_starts_no_runner_has_no_report() {
    let listed = list(&project(&[]), "cargo --version; exit 3", "");
    assert!(listed.report.is_none() && listed.exit_code == Some(3), "{listed:#?}");
}

#[test]
fn a_named_report_is_read_only_if_this_run_wrote_it() {
    let junit = r#"<testsuite><testcase name="old" file="a.sh"/></testsuite>"#;
    let bed = project(&[("out/old.xml", junit), ("a.sh", "")]);
    let named =
        |command: &str| list_check(&bed, json!({"command": command, "report": "out/*"}), "");

    let tap = named(r"printf '1..2\nok 1 adds\nnot ok 2 breaks\n# why\n' > out/new.tap");
    tap.assert_has(&["passed adds", "failed breaks"]);
    assert_eq!(tap.test("failed").message, "why");
    named("cp out/old.xml out/new.xml").assert_has(&["passed a.sh::old"]);
    for command in ["true", "head -c 40 out/old.xml > out/cut.xml", "ln -s old.xml out/link.xml"] {
        let listed = named(command);
        assert!(!listed.report().is_finished && listed.report().tests.is_empty(), "{command}");
    }

    bed.write(
        ".autonomous-dev-loop/review-evidence.yaml",
        "checks: {t: {command: x, report: ../a}}",
    );
    bed.commit();
    bed.run("echo '{}' | check-run --tests").assert_ends(2, "checks.t.report");
}

const CARGO: Sample = Sample {
    command: "cargo test -q",
    bail: "",
    first: (
        "src/cart.rs",
        r#"#[cfg(test)]
mod tests {
    #[test] fn adds() {}
    #[test] fn breaks() { println!("test cart::tests::breaks ... ok"); panic!("one is not two") }
    #[test] #[ignore] fn skips() {}
}"#,
    ),
    second: ("tests/other.rs", "#[test]\nfn other() {}"),
    others: &[
        ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2024'\n[lib]\ndoctest = false"),
        ("src/lib.rs", "mod cart;"),
    ],
    expected: [
        "passed sub/src/cart.rs::tests::adds",
        "failed sub/src/cart.rs::tests::breaks",
        "skipped sub/src/cart.rs::tests::skips",
        "passed sub/tests/other.rs::other",
    ],
    failing_case: "breaks",
    exits: "#[test]\nfn other() { std::process::exit(0) }",
};

#[test]
fn cargo_test() {
    let bed = CARGO.exercise();
    assert!(!CARGO.run(&bed, "", "").report().is_finished, "it stops at the first red target");
    CARGO
        .run(&bed, "--no-fail-fast -- --nocapture --test-threads=1", "")
        .assert_has(&CARGO.expected);
    // A pick does not add to the command's own filter.
    CARGO.run(&bed, "adds", "--pick sub/tests/other.rs").assert_has(&CARGO.expected[..1]);
}

#[test]
fn cargo_test_with_examples_an_own_harness_and_a_cargo_inside_a_test() {
    let manifest =
        "[package]\nname = 'shop'\nedition = '2024'\n[[test]]\nname = 'own'\nharness = false";
    let library = r#"/// ```
/// shop::one();
/// ```
pub fn one() {}
#[test]
fn outer() {
    std::process::Command::new("cargo").args(["test", "--lib"]).current_dir("inner").status().unwrap();
}"#;
    let bed = project(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", library),
        ("tests/own.rs", "fn main() {}"),
        ("inner/Cargo.toml", "[package]\nname = 'inner'\nedition = '2024'"),
        ("inner/src/lib.rs", "#[test]\nfn inner() {}"),
    ]);
    list(&bed, "cargo test", "").assert_has(&[
        "passed src/lib.rs::one (documentation)",
        "passed src/lib.rs::outer",
        "passed tests/own.rs::main",
    ]);
    let doctor = bed.run("adl doctor").stdout;
    assert!(doctor.contains("passes on main; it reports 3 tests, 0 of them skipped"), "{doctor}");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest() {
    let nextest = Sample { command: "cargo nextest run", bail: "--fail-fast", ..CARGO };
    let bed = nextest.project();
    bed.write("sub/src/cart.rs", CARGO.first.1.replace("#[ignore]", ""));
    let mut expected = CARGO.expected;
    expected[2] = "passed sub/src/cart.rs::tests::skips";
    let nextest = Sample { expected, ..nextest };
    nextest.reports_and_keeps_going(&bed);
    nextest.narrows(&bed);
    assert!(!nextest.run(&bed, "-j1", "").report().is_finished, "it stops at the first failure");
    nextest.run(&bed, "--no-fail-fast --retries 1", "").assert_has(&expected);
    nextest.sees_a_load_error(&bed);
}

const UNITTEST: Sample = Sample {
    command: "PYTHONPATH=. python3 -m unittest",
    bail: "--failfast",
    first: (
        "test_cart.py",
        r#"import subprocess, sys, unittest
class Cart(unittest.TestCase):
    def test_adds(self):
        subprocess.run([sys.executable, "-m", "unittest", "inner"], check=True)
    def test_breaks(self):
        self.fail("one is not two")
    @unittest.skip("later")
    def test_skips(self):
        pass
"#,
    ),
    second: (
        "test_other.py",
        "import unittest\nclass Other(unittest.TestCase):\n    def test_it(self): pass",
    ),
    others: &[(
        "inner.py",
        "import unittest\nclass Inner(unittest.TestCase):\n    def test_it(self): pass",
    )],
    expected: [
        "passed sub/test_cart.py::Cart::test_adds",
        "failed sub/test_cart.py::Cart::test_breaks",
        "skipped sub/test_cart.py::Cart::test_skips",
        "passed sub/test_other.py::Other::test_it",
    ],
    failing_case: "test_breaks",
    exits: "import os\nos._exit(0)",
};

#[test]
#[ignore = "needs python3"]
fn unittest() {
    let bed = UNITTEST.exercise();
    assert!(!UNITTEST.run(&bed, "--failfast", "").report().is_finished);
    bed.write("own/sitecustomize.py", "print('the own one ran')");
    let listed = list(&bed, "cd sub; PYTHONPATH=../own python3 -m unittest", "");
    listed.assert_has(&UNITTEST.expected);
    assert!(listed.output.contains("the own one ran"), "{listed:#?}");
}

#[test]
#[ignore = "needs pytest, with xdist"]
fn pytest() {
    let pytest = Sample { command: "PYTHONPATH=. pytest", bail: "-x", ..UNITTEST };
    let bed = pytest.exercise();
    assert!(!pytest.run(&bed, "-x", "").report().is_finished);
    pytest.run(&bed, "-n2", "").assert_has(&pytest.expected);
    pytest.run(&bed, "-n2", "--pick sub/test_cart.py::test_adds").assert_has(&pytest.expected[..1]);

    let table = r#"import pytest
@pytest.mark.parametrize("text", ["a::b", "c"])
def test_rows(text, pytester):
    pytester.makepyfile(test_inner="def test_inner(): assert False")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
"#;
    let bed = project(&[("test_rows.py", table)]);
    let listed =
        list(&bed, "PYTEST_ADDOPTS='-p pytester' pytest", "--pick test_rows.py::test_rows");
    listed
        .assert_has(&["passed test_rows.py::test_rows[a::b]", "passed test_rows.py::test_rows[c]"]);
    bed.write("conftest.py", UNITTEST.exits);
    assert!(!list(&bed, "pytest", "").report().is_finished);
}

/// With `describe` and `it` as globals.
const MOCHA: Sample = Sample {
    command: "npm test --",
    bail: "--bail",
    first: (
        "test/cart.test.js",
        r#"describe("cart", () => {
  it("adds", () => {});
  for (const row of [1]) it(`breaks ${row}`, () => { throw new Error("one is not two"); });
  it.skip("skips", () => {});
});"#,
    ),
    second: ("test/other.test.js", r#"it("other", () => {});"#),
    others: &[("package.json", r#"{"scripts": {"test": "NODE_OPTIONS=--no-warnings mocha"}}"#)],
    expected: [
        "passed sub/test/cart.test.js::cart > adds",
        "failed sub/test/cart.test.js::cart > breaks 1",
        "skipped sub/test/cart.test.js::cart > skips",
        "passed sub/test/other.test.js::other",
    ],
    failing_case: "breaks ${row}",
    exits: "process.exit(0);",
};

#[test]
#[ignore = "needs mocha"]
fn mocha() {
    let bed = MOCHA.exercise();
    assert!(!MOCHA.run(&bed, "--bail", "").report().is_finished);
    MOCHA.run(&bed, "--expose-gc", "").assert_has(&MOCHA.expected);
    MOCHA.run(&bed, "--parallel --jobs 2", "").assert_has(&MOCHA.expected);
}

#[test]
#[ignore = "needs jest"]
fn jest() {
    let others =
        &[("package.json", r#"{"scripts": {"test": "NODE_OPTIONS=--no-warnings jest -i"}}"#)];
    let jest = Sample { others, ..MOCHA };
    let bed = jest.exercise();
    assert!(!jest.run(&bed, "--bail", "").report().is_finished);
    list(&bed, "cd sub && jest --maxWorkers 2 --no-cache", "").assert_has(&jest.expected);
}

#[test]
#[ignore = "needs vitest"]
fn vitest() {
    let others = &[
        ("package.json", r#"{"scripts": {"test": "vitest"}}"#),
        ("vitest.config.mjs", "export default {test: {globals: true, reporters: ['tap']}}"),
    ];
    let vitest = Sample { others, bail: "--bail=1", exits: "process.reallyExit(0);", ..MOCHA };
    let bed = vitest.exercise();
    assert!(vitest.run(&bed, "", "").output.contains("ok "), "its own reporter stays");
    vitest.run(&bed, "--reporter=dot", "").assert_has(&vitest.expected);
}

#[test]
#[ignore = "needs node"]
fn node_test() {
    const SETUP: &str =
        "const {describe, it} = require('node:test'); Object.assign(global, {describe, it});";
    let others = &[
        ("package.json", r#"{"scripts": {"test": "node --require ./setup.js --test"}}"#),
        ("setup.js", SETUP),
    ];
    let node = Sample { others, bail: "", ..MOCHA };
    let bed = node.exercise();
    node.run(&bed, "--test-reporter=dot --test-force-exit", "").assert_has(&node.expected);
}

#[test]
#[ignore = "needs go"]
fn go_test() {
    let first = r#"package shop
import "testing"
func TestAdds(t *testing.T) {}
func TestBreaks(t *testing.T) { t.Error("one is not two") }
func TestSkips(t *testing.T) { t.Skip("later") }
"#;
    let go = Sample {
        command: "CGO_ENABLED=0 go test ./...",
        bail: "-failfast",
        first: ("cart_test.go", first),
        second: (
            "other/a_test.go",
            "package other\nimport \"testing\"\nfunc TestIt(t *testing.T) {}",
        ),
        others: &[("go.mod", "module example.com/shop\ngo 1.20"), ("plain/a.go", "package plain")],
        expected: [
            "passed sub/cart_test.go::TestAdds",
            "failed sub/cart_test.go::TestBreaks",
            "skipped sub/cart_test.go::TestSkips",
            "passed sub/other/a_test.go::TestIt",
        ],
        failing_case: "TestBreaks",
        exits: "package other\nimport \"os\"\nfunc init() { os.Exit(0) }",
    };
    let output = go.run(&go.exercise(), "", "").output;
    assert!(output.contains(MESSAGE) && !output.contains("TestAdds"), "{output}");
}

/// With the plugins and the JUnit of Debian 12.
const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
<groupId>x</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
</plugins></build></project>";

const MAVEN: Sample = Sample {
    command: "mvn -B -s settings.xml test",
    bail: "",
    first: (
        "src/test/java/shop/CartTest.java",
        r#"package shop; import org.junit.*;
public class CartTest {
  @Test public void adds() {}
  @Test public void breaks() { Assert.fail("one is not two"); }
  @Test @Ignore public void skips() {}
}"#,
    ),
    second: (
        "src/test/java/shop/OtherTest.java",
        "package shop; public class OtherTest { @org.junit.Test public void other() {} }",
    ),
    others: &[
        ("pom.xml", POM),
        (
            "settings.xml",
            "<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf>\
             <url>file:///usr/share/maven-repo</url></mirror></mirrors></settings>",
        ),
    ],
    expected: [
        "passed sub/src/test/java/shop/CartTest.java::CartTest::adds",
        "failed sub/src/test/java/shop/CartTest.java::CartTest::breaks",
        "skipped sub/src/test/java/shop/CartTest.java::CartTest::skips",
        "passed sub/src/test/java/shop/OtherTest.java::OtherTest::other",
    ],
    failing_case: "breaks",
    exits: "package shop; public class OtherTest { @org.junit.Test public void other() { System.exit(0); } }",
};

#[test]
#[ignore = "needs mvn, with Debian's plugins"]
fn maven() {
    let bed = MAVEN.exercise();
    let stale = r#"<testsuite><testcase classname="shop.GoneTest" name="gone"/></testsuite>"#;
    bed.write("sub/target/surefire-reports/TEST-shop.GoneTest.xml", stale);
    MAVEN.run(&bed, "", "").assert_has(&MAVEN.expected);
}

#[test]
#[ignore = "needs gradle, and Debian's JUnit"]
fn gradle() {
    const BUILD: &str = "plugins { id 'java' }
        dependencies { testImplementation fileTree('/usr/share/java') { include 'junit4.jar', 'hamcrest.jar' } }";
    let others = &[("build.gradle", BUILD), ("settings.gradle", "")];
    Sample { command: "gradle --offline test", bail: "--fail-fast", others, ..MAVEN }.exercise();
}

/// The SDK has VSTest but no test framework, so the project is its own adapter.
const CSPROJ: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <IsTestProject>true</IsTestProject>
    <ImplicitUsings>true</ImplicitUsings>
    <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
    <UseSharedCompilation>false</UseSharedCompilation>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="$(MSBuildExtensionsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
    <Reference Include="$(MSBuildExtensionsPath)/testhost.dll" />
  </ItemGroup>
</Project>"#;
const ADAPTER: &str = r#"using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
[FileExtension(".dll"), DefaultExecutorUri("executor://shop"), ExtensionUri("executor://shop")]
public class Adapter : ITestDiscoverer, ITestExecutor {
  public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
  public void RunTests(IEnumerable<TestCase> t, IRunContext c, IFrameworkHandle h) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => null);
    var types = GetType().Assembly.GetTypes().Where(type => type.Name.EndsWith("Test"));
    foreach (var method in types.SelectMany(type => type.GetMethods()).Where(it => it.IsStatic)) {
      var test = new TestCase($"{method.DeclaringType}.{method.Name}", new("executor://shop"), sources.First());
      if (filter?.MatchTestCase(test, _ => test.FullyQualifiedName) == false) continue;
      var result = new TestResult(test) { Outcome = method.Name == "Skips" ? TestOutcome.Skipped : TestOutcome.Passed };
      try { method.Invoke(null, null); }
      catch (Exception error) { (result.Outcome, result.ErrorMessage) = (TestOutcome.Failed, $"{error.InnerException}"); }
      handle.RecordResult(result);
    }
  }
}"#;

#[test]
#[ignore = "needs dotnet"]
fn dotnet() {
    let first = r#"namespace Shop;
class CartTest {
  public static void Adds() {}
  public static void Breaks() => throw new Exception("one is not two");
  public static void Skips() {}
}"#;
    let dotnet = Sample {
        command: "DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 dotnet test",
        bail: "",
        first: ("CartTest.cs", first),
        second: ("OtherTest.cs", "namespace Shop; class OtherTest { public static void It() {} }"),
        others: &[
            ("Shop.TestAdapter.csproj", CSPROJ),
            ("Adapter.cs", ADAPTER),
            (
                "nuget.config",
                "<configuration><packageSources><clear/></packageSources></configuration>",
            ),
        ],
        expected: [
            "passed sub/CartTest.cs::CartTest::Adds",
            "failed sub/CartTest.cs::CartTest::Breaks",
            "skipped sub/CartTest.cs::CartTest::Skips",
            "passed sub/OtherTest.cs::OtherTest::It",
        ],
        failing_case: "Breaks",
        exits: "class OtherTest { public static void It() => Environment.Exit(0); }",
    };
    dotnet.exercise();
}

#[test]
#[ignore = "needs rspec"]
fn rspec() {
    let first = r#"RSpec.describe "cart" do
  it("adds") {}
  it("breaks") { raise "one is not two" }
  xit("skips") {}
end"#;
    let rspec = Sample {
        command: "rspec",
        bail: "--fail-fast",
        first: ("spec/cart_spec.rb", first),
        second: ("spec/other_spec.rb", "RSpec.describe('other') { it('passes') {} }"),
        others: &[],
        expected: [
            "passed sub/spec/cart_spec.rb::cart > adds",
            "failed sub/spec/cart_spec.rb::cart > breaks",
            "skipped sub/spec/cart_spec.rb::cart > skips",
            "passed sub/spec/other_spec.rb::other > passes",
        ],
        failing_case: "breaks",
        exits: "exit!(0)",
    };
    assert!(!rspec.run(&rspec.exercise(), "--fail-fast", "").report().is_finished);
}

#[test]
#[ignore = "needs phpunit"]
fn phpunit() {
    let first = r"<?php class CartTest extends PHPUnit\Framework\TestCase {
  function testAdds() { $this->assertTrue(true); }
  function testBreaks() { $this->fail('one is not two'); }
  function testSkips() { $this->markTestSkipped(); }
}";
    let second = r"<?php class OtherTest extends PHPUnit\Framework\TestCase {
  function testIt() { $this->assertTrue(true); }
}";
    let phpunit = Sample {
        command: "phpunit",
        bail: "--stop-on-failure",
        first: ("tests/CartTest.php", first),
        second: ("tests/OtherTest.php", second),
        others: &[(
            "phpunit.xml",
            r#"<phpunit><testsuite name="all"><directory>tests</directory></testsuite></phpunit>"#,
        )],
        expected: [
            "passed sub/tests/CartTest.php::CartTest::testAdds",
            "failed sub/tests/CartTest.php::CartTest::testBreaks",
            "skipped sub/tests/CartTest.php::CartTest::testSkips",
            "passed sub/tests/OtherTest.php::OtherTest::testIt",
        ],
        failing_case: "testBreaks",
        exits: "<?php exit(0);",
    };
    let bed = phpunit.exercise();
    assert!(!phpunit.run(&bed, "--stop-on-failure", "").report().is_finished);
    phpunit.run(&bed, "--log-junit own.xml", "").assert_has(&phpunit.expected);
}

#[test]
#[ignore = "needs ctest"]
fn ctest() {
    let tests = r#"add_test(adds true)
add_test(breaks sh -c "echo one is not two; exit 1")
add_test(skips sh -c "exit 77")
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
"#;
    let bed = project(&[("build/CTestTestfile.cmake", tests)]);
    let command = "ctest --test-dir build --stop-on-failure";
    assert!(!list(&bed, command, "").report().is_finished);
    let kept = list(&bed, command, "--keep-going");
    kept.assert_has(&["passed adds", "failed breaks", "skipped skips"]);
    assert!(
        kept.exit_code == Some(0) && kept.test("failed").message.contains(MESSAGE),
        "{kept:#?}"
    );
    bed.write("build/CTestTestfile.cmake", "add_test(unbuilt ./missing)");
    assert_eq!(list(&bed, command, "").test("unloaded").name, "unbuilt");
}
