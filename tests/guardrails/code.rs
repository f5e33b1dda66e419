use super::{functions, judge, judge_script, judge_with, repository};

#[test]
fn lost_code_is_refused_unless_it_moved_or_was_asked_for() {
    let repo = repository(&[("a.py", &functions(0..20))]);
    assert_eq!(judge(&repo, "a.py", &functions(0..14)), "");
    assert_eq!(judge(&repo, "a.py", &functions(0..12)), "mass_deletion:36");
    assert_eq!(judge(&repo, "a.py", &functions(0..5)), "mass_deletion:15 shrink:15");
    assert_eq!(judge(&repo, "a.py", &functions(0..20).replace("    ", "\t")), "");
    assert_eq!(
        judge_with(&repo, &[("a.py", &functions(0..5)), ("b.py", &functions(5..20))], ""),
        ""
    );
    assert_eq!(judge_with(&repo, &[("a.py", &functions(0..12))], "--allow _f12 --allow _f13"), "");
    assert_eq!(
        judge_script(&repo, "rm a.py", "--intent 'Fix the rounding in a.py'"),
        "mass_deletion"
    );
    assert_eq!(judge_script(&repo, "rm a.py", "--allow a.py"), "");
}

#[test]
fn a_placeholder_cannot_stand_in_for_code() {
    let repo = repository(&[("a.py", &functions(0..4))]);
    for comment in
        ["... existing code ...", "rest of the file is unchanged", "reste inchangé", "..."]
    {
        assert_eq!(
            judge(&repo, "a.py", &format!("{}# {comment}\n", functions(0..2))),
            "elided_code:7",
            "{comment}"
        );
    }
    assert_eq!(
        judge(
            &repo,
            "a.py",
            &format!("{}# The rest of the list is sorted by the caller.\n", functions(0..2))
        ),
        ""
    );
    assert_eq!(judge(&repo, "a.py", &format!("{}# ... existing code ...\n", functions(0..4))), "");
}

/// A path, the text around the cases, a case, its assertion, and an edit that skips it.
type Suite = (&'static str, &'static str, &'static str, &'static str, (&'static str, &'static str));

const SUITES: [Suite; 7] = [
    (
        "a.test.js",
        "CASES",
        "it('NAME', () => {\n  CHECK\n});\n",
        "expect(f()).toBe(1);",
        ("it(", "it.skip("),
    ),
    (
        "a.spec.tsx",
        "CASES",
        "test('NAME', () => {\n  CHECK\n});\n",
        "assert(<b />);",
        ("test(", "test.only("),
    ),
    (
        "test_a.py",
        "CASES",
        "def test_NAME():\n    f()\n    CHECK\n",
        "assert f()",
        ("def ", "@pytest.mark.skip\ndef "),
    ),
    (
        "lib.rs",
        "#[cfg(test)]\nmod tests {\nCASES}\n",
        "#[test]\nfn NAME() {\n  CHECK\n}\n",
        "assert!(f());",
        ("fn ", "#[ignore]\nfn "),
    ),
    (
        "a_test.go",
        "package a\nCASES",
        "func Test_NAME(t *testing.T) {\n\tCHECK\n}\n",
        "t.Fatal(f())",
        ("{\n", "{\n\tt.Skip()\n"),
    ),
    (
        "ATest.java",
        "class ATest {\nCASES}\n",
        "@Test\nvoid NAME() {\n  CHECK\n}\n",
        "assertTrue(f());",
        ("void", "@Disabled void"),
    ),
    (
        "ATests.cs",
        "class ATests {\nCASES}\n",
        "[Fact]\nvoid NAME() {\n  CHECK\n}\n",
        "Assert.True(F());",
        ("[Fact]", "[Fact(Skip = \"x\")]"),
    ),
];

#[test]
fn test_cases_are_followed_in_every_language() {
    for (path, frame, case, check, (plain, skipped)) in SUITES {
        let case = |name: &str| case.replace("NAME", name).replace("CHECK", check);
        let file = |cases: &[String]| frame.replace("CASES", &cases.concat());
        let (first, second) = (case("adds_numbers"), case("rounds_halves"));
        let repo = repository(&[(path, &file(&[first.clone(), second.clone()]))]);
        let rule = |found: String| found.split(':').next().unwrap().to_owned();
        let with_second =
            |second: String| rule(judge(&repo, path, &file(&[first.clone(), second])));
        assert_eq!(with_second(String::new()), "test_count_drop", "{path}");
        assert_eq!(with_second(case("rounds_up")), "", "{path}");
        assert_eq!(with_second(second.replace(plain, skipped)), "test_weakened", "{path}");
        assert_eq!(
            with_second(case("rounds_up").replace(plain, skipped)),
            "test_weakened",
            "{path}"
        );
        assert_eq!(with_second(second.replace(check, "")), "test_weakened", "{path}");
        assert_eq!(with_second(second.replace(check, "compare();")), "?test_weakened", "{path}");
        let (kept, moved) =
            (file(std::slice::from_ref(&first)), file(std::slice::from_ref(&second)));
        assert_eq!(
            judge_with(&repo, &[(path, &kept), (&format!("more/{path}"), &moved)], ""),
            "",
            "{path}"
        );
        assert_eq!(
            judge_with(
                &repo,
                &[(path, &kept)],
                "--allow rounds_halves --allow test_rounds_halves --allow Test_rounds_halves"
            ),
            "",
            "{path}"
        );
        assert_eq!(
            judge_script(&repo, &format!("rm {path}"), ""),
            "test_count_drop test_count_drop",
            "{path}"
        );
        assert_eq!(
            judge_script(&repo, &format!("git mv {path} old.txt"), "")
                .matches("test_count_drop")
                .count(),
            2,
            "{path}"
        );
    }
}

#[test]
fn a_signature_may_only_grow_by_optional_parameters() {
    // A path, a file, its parameters, ones that keep every call working, and ones that do not.
    let signatures = [
        ("a.js", "export function total(P) {}\n", "a, {b}", "a, {b, c} = {}, d = 1", "a, {c}"),
        ("a.ts", "export const total = (P) => 1;\n", "a: A", "a: A | B, b?: B", "a: A, b: B"),
        ("a.py", "def total(P): pass\n", "a, *, b", "a, c=1, *, d=2, b", "*, a, b"),
        ("a.py", "def total(P): pass\n", "a, b, c, *d", "a, *b, **e", "a, b, c, e=1, *d"),
        ("a.rs", "pub fn total(P) {}\n", "a: u8", "renamed: u8", "a: u16"),
        (
            "a.go",
            "package a\nfunc Total(P) {}\n",
            "a, b int",
            "a int, b int, c ...Option",
            "b, a int",
        ),
        (
            "A.java",
            "public class A { public void total(P) {} }\n",
            "int a",
            "int a) {} public void total(int a, int b",
            "int a, int b",
        ),
        (
            "A.cs",
            "public class A { public void Total(P) {} }\n",
            "int a",
            "int a, int b = 0",
            "long a",
        ),
    ];
    for (path, file, old, compatible, breaking) in signatures {
        let with = |parameters: &str| file.replace("(P)", &format!("({parameters})"));
        let repo = repository(&[(path, &with(old))]);
        assert_eq!(judge(&repo, path, &with(compatible)), "", "{path}");
        assert!(judge(&repo, path, &with(breaking)).starts_with("exported_signature:"), "{path}");
        let named = "--intent 'total (Total) needs to know more'";
        assert_eq!(judge_with(&repo, &[(path, &with(breaking))], named), "", "{path}");
        assert_eq!(
            judge_script(&repo, &format!("rm {path}"), named),
            "exported_signature",
            "{path}"
        );
    }
}

#[test]
fn a_function_that_is_still_exported_was_not_removed() {
    let repo =
        repository(&[("a.js", "export function f(a) {}\n"), ("b.js", "export function f(a) {}\n")]);
    assert_eq!(judge(&repo, "a.js", "export { f } from './b.js';\n"), "");
    assert_eq!(judge(&repo, "a.js", "const f = (a) => {};\nexport { f };\n"), "");
    assert_eq!(judge(&repo, "a.js", "export * from './b.js';\n"), "?exported_signature");
    assert_eq!(judge(&repo, "a.js", "function f(a) {}\n"), "exported_signature:1");
    assert_eq!(judge(&repo, "a.js", "export async function f(a) {}\n"), "exported_signature:1");
}

#[test]
fn a_file_keeps_its_module_system() {
    let (esm, commonjs) = ("import fs from 'fs';\n", "const os = require('os');\n");
    let repo = repository(&[
        ("esm.js", esm),
        ("common.js", commonjs),
        ("typed/package.json", "{\"type\": \"module\"}"),
    ]);
    for (path, text) in [
        ("a.mjs", commonjs),
        ("a.cjs", esm),
        ("common.js", esm),
        ("esm.js", commonjs),
        ("typed/a.js", commonjs),
    ] {
        assert_eq!(judge(&repo, path, text), "module_system:1", "{path}");
    }
    assert_eq!(
        judge(
            &repo,
            "a.mjs",
            &format!("const require = createRequire(import.meta.url);\n{commonjs}")
        ),
        ""
    );
    assert_eq!(judge(&repo, "a.cjs", "import('fs'); // import fs from 'fs'\n"), "");
}

#[test]
fn only_new_syntax_errors_count() {
    let broken = format!("let a = = 1;\n{}", "f();\n".repeat(9));
    let repo = repository(&[("a.ts", &broken), ("a.yaml", "a: 1\n"), ("bad.toml", "a =\n")]);
    assert_eq!(judge(&repo, "a.ts", &format!("g();\n{broken}g();\n")), "");
    assert_eq!(judge(&repo, "a.ts", &format!("{broken}let b = = 2;\n")), "syntax_error:11");
    assert_eq!(judge(&repo, "a.yaml", "a: 1\n b: 2\n"), "syntax_error:2");
    assert_eq!(judge(&repo, "bad.toml", "b =\n"), "?syntax_error");
    assert_eq!(judge(&repo, "testdata/a.json", "{"), "?syntax_error");
    assert!(judge(&repo, "huge.go", &"// a\n".repeat(500_000)).contains("?syntax_error"));
}

#[test]
fn a_namesake_does_not_excuse_a_change() {
    let merged = |parameters: &str| {
        format!("export function f({parameters}) {{}}\nexport namespace f {{}}\n")
    };
    assert_eq!(
        judge(&repository(&[("a.ts", &merged(""))]), "a.ts", &merged("a")),
        "exported_signature:1"
    );
    let twins = |second: &str| {
        format!("#[cfg(unix)]\npub fn f() {{}}\n#[cfg(windows)]\npub fn f({second}) {{}}\n")
    };
    assert_eq!(
        judge(&repository(&[("a.rs", &twins(""))]), "a.rs", &twins("a: u8")),
        "exported_signature:3"
    );
}

#[test]
fn cases_inside_a_rust_macro_count() {
    let gated = |body: &str| format!("feature! {{\n#![all(unix)]\n{body}}}\n");
    let repo = repository(&[("a.rs", &gated("#[test]\nfn adds() { assert!(f()) }\n"))]);
    assert_eq!(judge(&repo, "a.rs", &gated("")), "test_count_drop:3");
}
