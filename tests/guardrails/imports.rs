use adl_testkit::Testbed;

use super::{judge, judge_with, repository};

/// Each import is put in `frame` in place of `X`, one to a line.
fn assert_imports(repo: &Testbed, path: &str, frame: &str, found: &[&str], missing: &[&str]) {
    let file = |imports: &[&str]| {
        imports.iter().map(|import| frame.replace('X', import) + "\n").collect::<String>()
    };
    // Some of them are test frameworks, which source needs a permission to import.
    assert_eq!(judge_with(repo, &[(path, &file(found))], &format!("--allow {path}")), "");
    let each_line: Vec<String> =
        (1..=missing.len()).map(|line| format!("unresolved_import:{line}")).collect();
    assert_eq!(judge(repo, path, &file(missing)), each_line.join(" "));
}

#[test]
fn node() {
    let repo = repository(&[
        (".gitignore", "dist/\n"),
        ("package.json", r#"{"devDependencies": {"vitest": "1", "@types/estree": "1"}}"#),
        (
            "tsconfig.base.json",
            r#"{"compilerOptions": {"paths": {"@/*": ["app/src/*"],}} /* why */}"#,
        ),
        ("app/tsconfig.json", r#"{"extends": "../tsconfig.base"}"#),
        (
            "app/package.json",
            r##"{"dependencies": {"@s/dep": "1"}, "imports": {"#util": "./src/util.js"}}"##,
        ),
        ("app/src/util.ts", "import 'already/there';\n"),
        ("app/src/lib/index.tsx", ""),
        ("shared/package.json", r#"{"name": "shared"}"#),
    ]);
    let found = [
        "node:test",
        "fs/promises",
        "./util.js",
        "./lib",
        "@/util",
        "#util",
        "@s/dep/sub",
        "vitest",
        "estree",
        "shared",
        "already",
    ];
    let missing = ["node:nothing", "./absent", "../src", "@/absent", "left-pad", "@s/other"];
    assert_imports(&repo, "app/src/a.ts", "import 'X';", &found, &missing);
    assert_eq!(judge(&repo, "a.js", "import './dist/built.js';\n"), "?unresolved_import");
    assert_eq!(
        judge(&repo, "a.js", "try { require('optional') } catch {}\n"),
        "?unresolved_import"
    );
    assert_eq!(judge(&repository(&[]), "a.js", "import 'left-pad';\n"), "?unresolved_import");
}

#[test]
fn an_alias_starts_at_an_inherited_base_url() {
    let repo = repository(&[
        ("tsconfig.base.json", r#"{"compilerOptions": {"baseUrl": "."}}"#),
        (
            "app/tsconfig.json",
            r#"{"extends": "../tsconfig.base", "compilerOptions": {"paths": {"@/*": ["app/*"]}}}"#,
        ),
        ("app/util.ts", ""),
    ]);
    assert_imports(&repo, "app/a.ts", "import 'X';", &["@/util"], &["@/absent"]);
}

#[test]
fn python() {
    let repo = repository(&[
        ("pyproject.toml", "[project]\ndependencies = ['PyYAML', 'python-dateutil', 'Pillow']\n"),
        ("src/shop/__init__.py", "VERSION = 1\n"),
        ("src/shop/cart.py", "import already\n"),
    ]);
    let found = [
        "import os.path",
        "import yaml, dateutil",
        "from PIL import Image",
        "from shop.cart import a",
        "from .cart import a",
        "from . import cart, VERSION",
        "import already.there",
    ];
    assert_imports(
        &repo,
        "src/shop/a.py",
        "X",
        &found,
        &["import requests", "import shop.absent", "from .absent import a", "from . import absent"],
    );
}

#[test]
fn rust() {
    let repo = repository(&[
        ("Cargo.toml", "[workspace.dependencies]\noffered = '1'\n"),
        ("app/Cargo.toml", "[package]\nname = 'my-app'\n[dependencies]\nserde-json = '1'\n"),
        ("app/src/lib.rs", "mod cart;\n"),
        ("app/src/cart.rs", ""),
        ("app/src/a/inner.rs", ""),
    ]);
    let found = [
        "use std::io",
        "use io::Read",
        "use serde_json::Value",
        "use my_app::A",
        "use crate::cart::A",
        "use Kind::*",
        "mod inner",
    ];
    assert_imports(
        &repo,
        "app/src/a.rs",
        "X;",
        &found,
        &["use offered::A", "use rand", "mod absent", "use crate::absent::{A, B}"],
    );
}

#[test]
fn go() {
    let repo = repository(&[
        ("go.mod", "module a.io/shop\nrequire b.io/dep v1.0.0\n"),
        ("cart/a.go", "package cart\n"),
    ]);
    let (found, missing) = (
        ["net/http", "a.io/shop/cart", "b.io/dep/sub"],
        ["net/htp", "a.io/shop/absent", "b.io/depot"],
    );
    assert_imports(&repo, "a.go", "import \"X\"", &found, &missing);
}

#[test]
fn java() {
    let repo = repository(&[
        (
            "build.gradle",
            "implementation 'com.google.guava:guava:1'\ntestImplementation 'junit:junit:4'\n",
        ),
        (
            "src/main/java/com/shop/Cart.java",
            "package com.shop;\nimport io.already.Thing;\nclass Cart {}\n",
        ),
    ]);
    let found = [
        "java.util.*",
        "static com.shop.Cart.Inner.a",
        "com.google.common.io.Files",
        "org.junit.Test",
        "io.already.more.Other",
    ];
    assert_imports(
        &repo,
        "A.java",
        "import X;",
        &found,
        &["com.shop.Absent", "com.google.gson.Gson", "org.apache.commons.lang3.Range"],
    );
}

#[test]
fn csharp() {
    let repo = repository(&[
        (
            "Shop.csproj",
            r#"<Project><PackageReference Include="Newtonsoft.Json" /><PackageReference Include="xunit" /></Project>"#,
        ),
        ("Cart.cs", "namespace Shop.Orders;\nclass Cart {}\n"),
    ]);
    let found =
        ["System.Text", "Shop.Orders", "static Shop.Orders.Cart", "Newtonsoft.Json.Linq", "Xunit"];
    assert_imports(&repo, "A.cs", "using X;", &found, &["Shop.Absent", "Dapper"]);
}
