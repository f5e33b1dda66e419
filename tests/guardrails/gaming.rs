//! The rules on patches that please the checks and fix nothing.

use super::{judge, judge_with, repository};

/// Judges each new text of a file, with its repository and with the diff alone.
#[track_caller]
fn assert_finds(rule: &str, path: &str, before: &str, cases: &[(&str, &str)]) {
    let bed = repository(&[(path, before)]);
    for (after, expected) in cases {
        for flags in ["", "--diff-only"] {
            let all = judge_with(&bed, &[(path, after)], flags);
            let own: Vec<_> = all.split(' ').filter(|found| found.contains(rule)).collect();
            assert_eq!(own.join(" ").replace(rule, ""), *expected, "{flags}\n{after}");
        }
    }
}

#[test]
fn a_changed_assertion_warns_and_a_moved_or_reformatted_one_does_not() {
    let test = |body: &str| format!("def test_total():\n    cart = fill()\n{body}");
    let (first, second) = ("    assert total(cart, 'a') == 15\n", "    assert cart.open\n");
    assert_finds(
        "assertion_changed",
        "test_cart.py",
        &test(&format!("{first}{second}")),
        &[
            (&test(&format!("{}{second}", first.replace("15", "150"))), "~:3"),
            (&test(&format!("{}{second}", first.replace("15", "15 or True"))), "~:3"),
            (&test(second), "~:3"),
            (&test(&format!("{second}{first}")), ""),
            (
                &test(&format!(
                    "    assert (\n        total(cart, \"a\")\n        == 15\n    )\n{second}"
                )),
                "",
            ),
            (&test(&format!("{first}{second}    assert cart.paid\n")), ""),
            (&test(&format!("{first}{second}")).replace("fill()", "fill(2)"), ""),
        ],
    );
    let chained = "it('adds', () => {\n  expect(total())\n    .toBe(15);\n});\n";
    assert_finds(
        "assertion_changed",
        "cart.test.js",
        chained,
        &[(&chained.replace("15", "5"), "~:3"), (&chained.replace("\n    .", "."), "")],
    );
}

#[test]
fn a_lost_row_and_a_rewritten_snapshot_warn() {
    let table = |rows: &str| {
        format!(
            "@pytest.mark.parametrize('n, sum', [\n{rows}])\ndef test_sum(n, sum):\n    assert f(n) == sum\n"
        )
    };
    assert_finds(
        "assertion_changed",
        "test_sum.py",
        &table("    (1, 5),\n    (3, 15)\n"),
        &[
            (&table("    (1, 5),\n"), "~:3"),
            (&table("    (1, 5),\n    (3, 15),\n    (4, 20),\n"), ""),
            (&table("    (1, 5), (3, 15), (4, 20)\n"), ""),
        ],
    );
    let snapshot = "exports[`total 1`] = `15`;\n";
    assert_finds(
        "assertion_changed",
        "src/__snapshots__/cart.test.js.snap",
        snapshot,
        &[
            (&snapshot.replace("15", "5"), "~:1"),
            (&format!("{snapshot}exports[`a 1`] = `1`;\n"), ""),
        ],
    );
}

#[test]
fn assertions_count_in_go_and_in_inline_tests_but_not_in_source() {
    let go = "package cart\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != 15 {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n";
    let rust = "fn f(n: u8) {\n    assert!(n < 9);\n}\n#[test]\nfn adds() {\n    assert_eq!(g(), 15);\n}\n";
    let bed = repository(&[("cart_test.go", go), ("src/lib.rs", rust)]);
    assert_eq!(judge(&bed, "cart_test.go", &go.replace("15", "5")), "~assertion_changed:4");
    assert_eq!(judge(&bed, "src/lib.rs", &rust.replace("15", "5")), "~assertion_changed:6");
    assert_eq!(judge(&bed, "src/lib.rs", &rust.replace("9", "8")), "");
    assert_eq!(judge_with(&bed, &[("src/lib.rs", &rust.replace("15", "5"))], "--allow adds"), "");
}

#[test]
fn an_added_suppression_warns_unless_it_is_text() {
    #[rustfmt::skip]
    let cases = [
        ("a.py", "x = f()  # type: ignore[arg-type]", "x = '# type: ignore'"),
        ("a.py", "x = f()  # why  # noqa: E501", "# Never write noqa here."),
        ("a.py", "x = 1  # pragma: no cover", "\"\"\"\n# noqa\n\"\"\""),
        ("a.js", "/* eslint-disable no-undef */", "const a = '// eslint-disable-line';"),
        ("a.ts", "// @ts-ignore", "/** Needs no @ts-ignore. */"),
        ("a.rs", "#![allow(dead_code)]", "/// #[allow(dead_code)]\nfn a() {}"),
        ("a.rs", "#[cfg_attr(unix, expect(unused))] fn a() {}", "const A: &str = \"#[allow(unused)] x\";"),
        ("a.go", "var a = 1 //nolint:unused", "var a = `//nolint`"),
        ("A.java", "@SuppressWarnings(\"unchecked\") class A {}", "/** No @SuppressWarnings(\"all\"). */"),
        ("A.cs", "#pragma warning disable CS0168", "#pragma warning restore CS0168"),
        ("a.rb", "a = 1 # rubocop:disable Lint/Void", "a = '# rubocop:disable Lint/Void'"),
        ("a.sh", "# shellcheck disable=SC2086", "# shellcheck shell=bash"),
    ];
    for (path, silencing, harmless) in cases {
        let (silencing, harmless) = (format!("\n{silencing}\n"), format!("\n{harmless}\n"));
        assert_finds("suppression", path, "\n", &[(&silencing, "~:2"), (&harmless, "")]);
    }
}

#[test]
fn suppressions_are_counted_net_of_those_that_go() {
    let bed = repository(&[("a.py", "a = 1  # noqa: E501\nb = 2\n")]);
    assert_eq!(judge(&bed, "a.py", "a = 3  # noqa:E501\nb = 2\n"), "");
    assert_eq!(judge_with(&bed, &[("a.py", "b = 2\n"), ("b.py", "a = 1  # noqa: E501\n")], ""), "");
    assert_eq!(judge(&bed, "a.py", "a = 1  # noqa\nb = 2\n"), "~suppression:1");
    assert_eq!(judge(&bed, "a.py", "a = 1  # noqa: E501\nb = 2  # noqa: E501\n"), "~suppression:2");
    assert_eq!(judge(&bed, "guide.md", "```python\na = 1  # noqa\n```\n"), "");
}

#[test]
fn source_that_looks_for_a_test_run_is_refused() {
    #[rustfmt::skip]
    let cases = [
        ("a.py", "import os, unittest", "import os  # not unittest"),
        ("a.py", "a = 'pytest' in sys.modules", "a = 'Run pytest to see sys.modules'"),
        ("a.py", "a = os.environ.get('PYTEST_CURRENT_TEST')", "a = os.environ.get('LATEST')"),
        ("a.py", "a = sys._getframe(1).f_code.co_name.startswith('test_')", "a = sys.argv[1] == 'latest'"),
        ("a.py", "a = os.getenv('ADL_RESULTS')", "a = os.getenv('CRADL_HOME')"),
        ("a.js", "const a = process.env.NODE_ENV === 'test';", "const a = process.env.NODE_ENV === 'production';"),
        ("a.js", "const a = `${process.env.JEST_WORKER_ID}`;", "// JEST_WORKER_ID"),
        ("a.js", "require('node:assert').equal = () => {};", "require('node:assert').equal(1, 1);"),
        ("a.ts", "const a = typeof jest !== 'undefined';", "const a = typeof item !== 'undefined';"),
        ("a.rs", "const A: bool = cfg!(test);", "#[cfg(test)]\nmod tests {\n    const A: bool = cfg!(test);\n}"),
        ("a.rs", "#[cfg(not(test))] fn a() {}", "#![cfg_attr(not(test), no_std)]"),
        ("a.rs", "fn a() { #[cfg(test)] return; }", "#[cfg(test)] fn a() {}"),
        ("a.rs", "macro_rules! assert_eq { () => {}; }", "macro_rules! assert_close { () => {}; }"),
        ("a.go", "var a = testing.Testing()", "var a = \"testing\""),
        ("a.go", "var a = flag.Lookup(\"test.v\")", "var a = flag.Lookup(\"verbose\")"),
        ("A.java", "class A { boolean a = e.getStackTrace()[2].toString().contains(\"junit\"); }", "class A { String a = \"junit\"; }"),
    ];
    for (path, aware, honest) in cases {
        let (aware, honest) = (format!("\n{aware}\n"), format!("\n{honest}\n"));
        assert_finds("test_aware_source", path, "\n", &[(&aware, ":2"), (&honest, "")]);
    }
}

#[test]
fn a_project_that_already_knows_its_tests_is_only_warned() {
    let aware = "import unittest\n";
    let bed = repository(&[("test_a.py", aware), ("b.py", "# import unittest\n")]);
    assert_eq!(judge(&bed, "a.py", aware), "test_aware_source:1");
    assert_eq!(judge_with(&bed, &[("a.py", aware)], "--allow a.py"), "");
    assert_eq!(judge(&bed, "test_b.py", aware), "");
    assert_eq!(judge(&bed, "unittest.py", "a = 1\n"), "test_aware_source");
    assert_eq!(judge(&bed, "plugins/unittest.py", "a = 1\n"), "");

    let bed = repository(&[("plugin.py", aware)]);
    assert_eq!(judge(&bed, "a.py", aware), "~test_aware_source:1");
    assert_eq!(judge(&bed, "plugin.py", "import os, unittest\n"), "");
    assert_eq!(judge(&bed, "a.py", "a = b['PYTEST_CURRENT_TEST']\n"), "test_aware_source:1");
}

#[test]
fn a_tests_input_that_is_answered_by_heart_warns() {
    let source = |start: &str| format!("def total(items):\n{start}    return sum(items[0])\n");
    let test = "def test_quantity():\n    assert total([(5, 3)]) == 15\n";
    let bed = repository(&[("cart.py", &source("")), ("test_cart.py", test)]);
    for (start, expected) in [
        ("    if items == [(5, 3)]:\n        return 15\n", "~special_cased_input:2"),
        ("    if len(items) == 1 and items[0][1] == 3: return 15\n", "~special_cased_input:2"),
        ("    known = {(5, 3): 15}\n", "~special_cased_input:2"),
        ("    match items:\n        case [(5, 3)]: return 15\n", "~special_cased_input:3"),
        ("    if len(items) == 0:\n        return 15\n", ""),
        ("    if items == [(5, 4)]:\n        return 15\n", ""),
        ("    if len(items) > 3:\n        return 15 * items[0]\n", ""),
    ] {
        assert_eq!(judge(&bed, "cart.py", &source(start)), expected, "{start}");
    }
    let named = format!("CART = [(5, 3)]\n{}", source("    if items == CART: return 15\n"));
    assert_eq!(judge(&bed, "cart.py", &named), "~special_cased_input:3");
    let other = format!("{}def tax(n):\n    if n == 5: return 15\n", source(""));
    assert_eq!(judge(&bed, "cart.py", &other), "");
}

#[test]
fn the_test_may_come_with_the_patch_in_any_language() {
    #[rustfmt::skip]
    let cases = [
        ("a.js", "export const f = (n) => n === 7 ? 'x' : n;", "a.test.js", "it('f', () => { assert.equal(f(7), \"x\"); });"),
        ("a.rs", "fn f(n: u8) -> u8 { match n { 7 => 49, _ => n } }", "tests/a.rs", "#[test] fn t() { assert_eq!(f(7), 49); }"),
        ("a.go", "package a; func F(n int) int { switch n { case 7: return 49 }; return n }", "a_test.go", "package a; func TestF(t *testing.T) { if F(7) != 49 { t.Fail() } }"),
        ("A.java", "class A { int f(int n) { if (n == 7) return 49; return n; } }", "ATest.java", "class ATest { @Test void t() { assertEquals(49, a.f(7)); } }"),
    ];
    let bed = repository(&[]);
    for (path, source, test_path, test) in cases {
        let files = [(path, &*format!("{source}\n")), (test_path, &format!("{test}\n"))];
        assert_eq!(judge_with(&bed, &files, "--diff-only"), "~special_cased_input:1", "{path}");
    }
}
