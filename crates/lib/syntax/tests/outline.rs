use adl_syntax::{Outline, Unreadable, outline, syntax_errors};

fn read(path: &str, source: &str) -> Outline {
    let outline = outline(path, source.as_bytes()).expect("a readable file");
    assert_eq!(outline.errors, [], "{path} parses");
    outline
}

fn exported(outline: &Outline) -> Vec<String> {
    let describe = |definition: &adl_syntax::Definition| match &definition.callable {
        Some(callable) => {
            let parameters = callable.parameters.iter().map(|parameter| {
                format!(
                    "{}{}{}",
                    if parameter.rest { "..." } else { "" },
                    parameter.name,
                    if parameter.optional { "?" } else { "" }
                )
            });
            format!("{}({})", definition.qualified_name(), parameters.collect::<Vec<_>>().join(","))
        }
        None => definition.qualified_name(),
    };
    outline.exported().map(describe).collect()
}

fn modules(outline: &Outline) -> Vec<&str> {
    outline.imports.iter().map(|import| import.module.as_str()).collect()
}

fn cases(outline: &Outline) -> Vec<String> {
    let marks = |case: &adl_syntax::TestCase| {
        let marks = [
            (case.skipped.is_some(), " skipped"),
            (case.focused.is_some(), " focused"),
            (case.assertions.is_empty(), " empty"),
        ];
        case.name.clone()
            + &marks.iter().filter(|(set, _)| *set).map(|(_, mark)| *mark).collect::<String>()
    };
    outline.tests.iter().map(marks).collect()
}

#[test]
fn javascript_exports_in_both_module_systems() {
    let esm = read(
        "a.mjs",
        "import x, {y} from './x.js';\nexport function f(a, b = 1, ...c) {}\nconst g = async ({k}) => {};\nfunction h() {}\n\
         export {g};\nexport * from 'z';\nexport default class K { m(a) {} #p() {} }\nclass Hidden { m() {} }\n",
    );
    assert_eq!(exported(&esm), ["f(a,b?,...c)", "g({})", "K", "K.m(a)"]);
    assert_eq!(modules(&esm), ["./x.js", "z"]);
    assert_eq!(esm.definitions[0].signature, "function f(a, b = 1, ...c)");
    let commonjs = read(
        "a.cjs",
        "const fs = require('fs');\nfunction f(a) {}\nmodule.exports = {f, g(b) {}};\nexports.h = (c) => c;\n",
    );
    assert_eq!(exported(&commonjs), ["f(a)", "g(b)", "h(c)"]);
    assert_eq!(commonjs.commonjs_lines, [1, 3, 4]);
}

#[test]
fn typescript_members_and_jsx() {
    let file = read(
        "a.tsx",
        "export interface P { a: string }\nexport const V = (p: P, n?: number) => <b>{p.a}</b>;\n\
         export class S { private x() {} run(this: S, a: string): void {} }\n",
    );
    assert_eq!(exported(&file), ["P", "V(p,n?)", "S", "S.run(a)"]);
}

#[test]
fn javascript_cases() {
    let file = read(
        "a.test.js",
        "function same(a) { assert.equal(a, 1) }\ntest('a', () => { same(1) });\nit.only('b', () => { expect(true).toBe(true) });\n\
         describe.skip('s', () => { it('c', () => { expect(f()).toBe(1) }) });\ntest.each([1])('d', (n) => { t.is(n, 1) });\n\
         test('e', {skip: true}, () => {});\n// test('f', () => {})\n/x/.test('g');\n",
    );
    assert_eq!(cases(&file), ["a", "b focused empty", "c skipped", "d", "e skipped empty"]);
}

#[test]
fn python() {
    let file = read(
        "a.py",
        "import os.path as p, sys\nfrom ..m import a\ndef f(a, b=1, *c, d, **e): pass\ndef _g(): pass\nclass K:\n    def m(self, a: int): pass\n",
    );
    assert_eq!(exported(&file), ["f(a,b?,...c,d,...e)", "K", "K.m(a)"]);
    assert_eq!(modules(&file), ["os.path", "sys", "..m"]);
    let tests = read(
        "test_a.py",
        "def test_a():\n    assert f()\n@pytest.mark.skip(reason='x')\ndef test_b():\n    with pytest.raises(E): f()\n\
         class T:\n    def test_c(self):\n        self.skipTest('x')\n    def test_d(self):\n        assert True\n",
    );
    assert_eq!(cases(&tests), ["test_a", "test_b skipped", "test_c skipped empty", "test_d empty"]);
}

#[test]
fn rust() {
    let file = read(
        "a.rs",
        "use std::io::{self, Read as R};\nmod m;\npub struct S;\nimpl S {\n    pub fn f(&self, a: u8) {}\n    pub(crate) fn g() {}\n}\n\
         #[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert!(f()); }\n    #[tokio::test]\n    // why\n    #[ignore]\n    async fn b() { f().unwrap(); }\n}\n",
    );
    assert_eq!(exported(&file), ["S", "S.f(self,a)"]);
    assert_eq!(modules(&file), ["std::io", "m"]);
    assert_eq!(file.imports[0].names, ["io", "R"]);
    assert_eq!(cases(&file), ["a", "b skipped empty"]);
    assert_eq!(file.inline_tests, [adl_syntax::Lines { start: 8, end: 16 }]);
    assert_eq!(file.top_level().map(|item| item.lines.start).collect::<Vec<_>>(), [2, 3, 4, 8]);
}

#[test]
fn go() {
    let file = read(
        "a.go",
        "package a\nimport (\n\t\"fmt\"\n\tx \"b.c/d\"\n)\ntype S struct{}\nfunc (s *S) F(a, b int, c ...string) {}\nfunc g() {}\n",
    );
    assert_eq!(exported(&file), ["S", "S.F(a,b,...c)"]);
    assert_eq!(modules(&file), ["fmt", "b.c/d"]);
    let tests = read(
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) { t.Fatal() }\nfunc TestB(t *testing.T) { t.Skip(); t.Log() }\nfunc Testify() {}\n",
    );
    assert_eq!(cases(&tests), ["TestA", "TestB skipped empty"]);
}

#[test]
fn java() {
    let file = read(
        "A.java",
        "package p.q;\nimport java.util.*;\nimport static a.B.c;\npublic class A {\n  public void f(int a, String... b) {}\n  void g() {}\n\
         @Test void a() { assertEquals(1, f()); }\n  @Test @Disabled void b() { f(); }\n}\n",
    );
    assert_eq!(exported(&file), ["A", "A.f(a,...b)"]);
    assert_eq!(modules(&file), ["java.util", "a.B.c"]);
    assert_eq!(cases(&file), ["a", "b skipped empty"]);
    assert_eq!(file.namespaces, ["p.q"]);
}

#[test]
fn csharp() {
    let file = read(
        "A.cs",
        "\u{feff}using System.IO;\r\nusing X = A.B;\r\nnamespace P { namespace Q { public class A {\r\n  public void F(int a, int b = 1, params int[] c) {}\r\n\
         [Fact] void T() { Assert.Equal(1, F()); }\r\n  [Fact(Skip = \"x\")] void U() { F(); }\r\n} } }\r\n",
    );
    assert_eq!(exported(&file), ["A", "A.F(a,b?,...c)"]);
    assert_eq!(modules(&file), ["System.IO", "A.B"]);
    assert_eq!(cases(&file), ["T", "U skipped empty"]);
    assert_eq!(file.namespaces, ["P", "P.Q"]);
}

#[test]
fn broken_files_say_where() {
    let broken = [
        ("a.js", "let a;\nfunction f( {\n", 2),
        ("a.py", "def f():\n    a = 1\n      b = 2\n", 3),
        ("a.py", "def f():\nreturn 1\n", 1),
        ("a.rs", "fn f() {\n    let = ;\n}\n", 2),
        ("a.json", "{\n\"a\": 1,\n}", 3),
        ("a.yaml", "a: 1\n---\nb: [\n", 3),
        ("a.toml", "a = 1\na = 2\n", 2),
    ];
    for (path, source, line) in broken {
        let errors = syntax_errors(path, source.as_bytes()).unwrap();
        assert!(
            errors.first().is_some_and(|error| error.lines.contains(line)),
            "{path}: {errors:?}"
        );
    }
}

#[test]
fn valid_syntax_that_a_grammar_lacks_is_no_error() {
    let valid = [
        (
            "a.ts",
            "export type * from './a';\ninterface A<in out T> {\n  <U>(a: U): T\n  <U, V>(a: U): T\n}\nf<typeof import('a')>();\n",
        ),
        (
            "a.jsx",
            "export {a} from './a.json' with { type: 'json' };\nconst b = <a href=\"?a=1&b=2\">this & that</a>;\n",
        ),
        ("a.py", "class A[T = int]: pass\n"),
        ("a.rs", "unsafe extern \"C\" { pub safe fn f(); }\nfn g() { str![1]; }\n"),
        ("a.go", "package a\nvar b = new(1 + 2)\ntype T struct{}"),
        ("A.java", "class A { void f(Object @Nullable ... a) {} }\n"),
        ("A.cs", "class A\n#if X\n : B\n#else\n : C\n#endif\n{ }\n"),
        ("tsconfig.json", "\u{feff}{ // why\n \"a\": [\"//\",], /* and */ }"),
        ("a.yml", "\u{feff}a: !Ref b\n---\n"),
        ("a.yml", ""),
    ];
    for (path, source) in valid {
        assert_eq!(syntax_errors(path, source.as_bytes()), Ok(vec![]), "{path}");
    }
}

#[test]
fn the_rest_of_a_broken_file_is_read() {
    let file = outline("a.ts", b"export function f(a) {}\nlet b = = 1;\nexport function g(b) {}\n")
        .unwrap();
    assert_eq!(exported(&file), ["f(a)", "g(b)"]);
    assert_eq!(file.errors.len(), 1);
}

#[test]
fn a_generic_function_type_may_be_the_first_type_argument() {
    read("a.ts", "expectType<<T>(value: T) => T>(same)\nconst bits = a<<B\n");
}

#[test]
fn deep_and_minified_input_ends() {
    let nested = |open: &str, close: &str| format!("{}{}", open.repeat(5_000), close.repeat(5_000));
    for path in ["a.js", "a.ts", "a.py", "a.rs", "a.go", "A.java", "A.cs", "a.json", "a.toml"] {
        for source in [nested("[", "]"), nested("f(", ")"), nested("{", "")] {
            assert!(syntax_errors(path, source.as_bytes()).is_ok(), "{path}");
        }
    }
    assert_eq!(
        outline("a.js", nested("it('a',()=>{", "})").as_bytes()).unwrap().tests.len(),
        5_000
    );
    let staircase: String =
        (0..600).map(|depth| format!("{}if 'a':\n", " ".repeat(depth))).collect();
    assert_eq!(syntax_errors("a.py", staircase.as_bytes()), Err(Unreadable::TooDeep));
    assert_eq!(syntax_errors("a.yaml", nested("[", "]").as_bytes()), Err(Unreadable::TooDeep));
    assert_eq!(syntax_errors("a.js", &vec![b';'; 3 << 20]), Err(Unreadable::TooLarge));
}

#[test]
fn yaml_aliases_are_not_expanded() {
    let levels: String = (1..40)
        .map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    assert_eq!(syntax_errors("a.yaml", format!("k0: &a0 x\n{levels}").as_bytes()), Ok(vec![]));
}
