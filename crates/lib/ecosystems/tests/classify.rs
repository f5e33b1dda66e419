use adl_ecosystems::Class::{Docs, Generated, Src, Test};
use adl_ecosystems::{Classifier, by_convention, is_agent_instructions, is_lock_file, subject_of};

#[test]
fn each_language_has_its_conventions_and_near_misses_are_source() {
    for (class, paths) in [
        (
            Test,
            "src/a.test.ts a.spec.jsx src/__tests__/a.js ui/__snapshots__/a.snap test-utils/x.ts",
        ),
        (
            Test,
            "integration-tests/a.ts pkg/test_a.py a_test.py conftest.py tests/cli.rs src/a/tests.rs",
        ),
        (
            Test,
            "a_test.go pkg/testdata/in.md src/test/java/A.java UserTest.java App.Tests/A.cs ATests.cs",
        ),
        (Docs, "README.md docs/guide.rst docs/logo.png LICENSE CHANGES.txt pkg/NOTES.MD"),
        (Generated, "package-lock.json web/yarn.lock Cargo.lock go.sum uv.lock packages.lock.json"),
        (
            Generated,
            "api/a.pb.go a_pb2.py lib.min.js Form.Designer.cs a.generated.ts zz_generated.copy.go",
        ),
        (Src, "src/latest.rs Latest.java contest/a.py src/testing.py src/main/java/SpeedTest.java"),
        (
            Src,
            "build/make.js src/generated.rs spec.rs docs/conf.py requirements.txt src/history.rs",
        ),
        (Src, "AGENTS.md pkg/CLAUDE.md prompts/review.md .claude/commands/go.md docs/a.prompt.md"),
    ] {
        for path in paths.split(' ') {
            assert_eq!(by_convention(path), class, "{path}");
        }
    }
    assert!(is_lock_file("a/Cargo.lock") && !is_lock_file("src/lock.rs"));
    assert!(is_agent_instructions(".cursor/rules/a.mdc") && !is_agent_instructions("prompts/a.md"));
}

#[test]
fn the_last_matching_attribute_line_of_the_deepest_file_wins() {
    let root = "\u{feff}*.json linguist-generated\r\n# *.rs linguist-generated\r\nkeep.json -linguist-generated\r\n\
                /api/** text linguist-generated=true\nCargo.lock linguist-generated=false\n\
                \"my gen/*\" linguist-generated\n[bad linguist-generated\n";
    let classifier = Classifier::default()
        .with_attributes("", root)
        .with_attributes("api", "*.md !linguist-generated\n");
    for (path, class) in [
        ("x/a.json", Generated),
        ("x/keep.json", Src),
        ("a.rs", Src),
        ("api/v1/a.rs", Generated),
        ("x/api/a.rs", Src),
        ("api/a.md", Docs),
        ("Cargo.lock", Src),
        ("my gen/a.rs", Generated),
    ] {
        assert_eq!(classifier.classify(path), class, "{path}");
    }
}

#[test]
fn config_globs_beat_attributes_and_conventions() {
    let classifier = Classifier::default()
        .with_attributes("", "*.json linguist-generated")
        .with_globs(Src, &["tests/harness/"])
        .and_then(|classifier| classifier.with_globs(Test, &["qa", "*.check.js"]))
        .unwrap();
    for (path, class) in [
        ("tests/harness/a.rs", Src),
        ("web/qa/a.json", Test),
        ("x/a.check.js", Test),
        ("aqa/a.rs", Src),
    ] {
        assert_eq!(classifier.classify(path), class, "{path}");
    }
    let error = Classifier::default().with_globs(Test, &["a[b"]).unwrap_err();
    assert!(error.to_string().starts_with("bad glob \"a[b\": unclosed"), "{error}");
}

#[test]
fn a_file_and_its_tests_share_a_subject() {
    for (subject, paths) in [
        ("cart", "cart.py test_cart.py CartTests.cs Cart_Test.java TestCart.java cart/index.js"),
        ("testing", "testing.py tests/test_testing.py"),
        ("index", "src/index.ts test/index.test.ts"),
        ("conftest", "conftest.py"),
    ] {
        paths.split(' ').for_each(|path| assert_eq!(subject_of(path), subject, "{path}"));
    }
}
