//! No source file panics a reader, and every line that one reports is in the file.

use adl_syntax::LANGUAGES;

use super::Target;

pub const TARGET: Target = Target {
    name: "syntax",
    seeds: &[
        "import a, {b} from './é';\nexport default class A { m({a}, ...b) {} }\nit.only('x', () => expect(`${a}`));\n",
        "from . import a\n@pytest.mark.skip\ndef test_é(self, a=1, *b):\n    assert f'{a}'\n",
        "use a::{self, b as c};\n#[cfg(test)]\nmod t { m! { #[test] fn é() { assert!(a) } } }\n",
        "package a\nimport \"b\"\nfunc (s *S) TestA(t *testing.T) (a, b int) { t.Skip(`é`) }\n",
        "package a;\nimport b.*;\npublic class A { @Test void é(int... a) { assert a; } }\n",
        "using A = B.C;\n#if X\nnamespace A;\n#else\n#endif\npublic class A(int a) { [Fact] void F() => G($\"{é}\"); }\n",
    ],
    tokens: &[
        "(", ")", "{", "}", "\"", "'", "`", "/*", "\\", "\r", "\n    ", "é", "\u{feff}", "#if",
        "m!{", "export ",
    ],
    check,
};

fn check(source: &[u8]) -> bool {
    let last_line = source.split(|&byte| byte == b'\n').count() + 1;
    let mut accepted = false;
    for language in LANGUAGES {
        let Ok(outline) = language.outline(source) else { continue };
        let places = outline.definitions.iter().map(|definition| definition.lines);
        let places = places.chain(outline.tests.iter().map(|case| case.lines));
        for lines in places.chain(outline.errors.iter().map(|error| error.lines)) {
            assert!(
                1 <= lines.start && lines.start <= lines.end && lines.end <= last_line,
                "{}: {lines:?}",
                language.name
            );
        }
        accepted |= outline.errors.is_empty();
    }
    for path in ["a.json", "a.jsonc", "a.yaml", "a.toml"] {
        accepted |= adl_syntax::syntax_errors(path, source).is_ok_and(|errors| errors.is_empty());
    }
    accepted
}
