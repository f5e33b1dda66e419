use bstr::BString;

use super::*;

fn edited(old: impl AsRef<[u8]>, search: &str, new: &str) -> BString {
    replace(old.as_ref(), &[(search, new)], None).expect("a match").into()
}

fn miss(old: impl AsRef<[u8]>, edits: &[(&str, &str)]) -> Miss {
    replace(old.as_ref(), edits, None).expect_err("a miss").remove(0)
}

#[test]
fn line_endings_bom_and_final_newline_stay() {
    for (old, new) in [
        ("one\ntwo\n", "one\n2\nb\n"),
        ("one\r\ntwo\r\n", "one\r\n2\r\nb\r\n"),
        ("one\r\ntwo", "one\r\n2\r\nb"),
        ("one\ntwo\r\nend\n", "one\n2\r\nb\r\nend\n"),
        ("\u{feff}two\nend", "\u{feff}2\nb\nend"),
    ] {
        assert_eq!(edited(old, "two\n", "2\nb\n"), new);
        let content = new.replace(['\r', '\u{feff}'], "");
        assert_eq!(BString::from(rewrite(old.as_bytes(), &content).unwrap()), new);
    }
    assert_eq!(edited("a\nb", "b\n", "b\nc\n"), "a\nb\nc");
    assert_eq!(edited("a\nb", "b\n", ""), "a");
}

#[test]
fn a_blank_line_at_the_end_supplies_a_missing_final_newline() {
    assert_eq!(edited("a\nb", "b\n", "b\n\n"), "a\nb\n");
}

#[test]
fn legacy_bytes_stay_even_inside_the_match() {
    let old = b"a=1\n# se\xf1al\nn=1\n";
    assert_eq!(edited(old, "n=1\n", "n=2\n"), b"a=1\n# se\xf1al\nn=2\n"[..]);
    let (seen, wanted) = ("a=1\n# se\u{fffd}al\nn=1\n", "a=2\n# se\u{fffd}al\nn=2\n");
    assert_eq!(edited(old, seen, wanted), b"a=2\n# se\xf1al\nn=2\n"[..]);
    assert_eq!(rewrite(old, wanted).unwrap(), b"a=2\n# se\xf1al\nn=2\n");
}

#[test]
fn a_lossy_or_mixed_encoding_is_never_written() {
    let old = b"# se\xf1al\nn=1\n";
    assert_eq!(miss(old, &[("# se\u{fffd}al\n", "# una se\u{fffd}al\n")]), Miss::LegacyEncoding);
    assert_eq!(rewrite(old, "# señal\nn=1\n"), Err(Miss::LegacyEncoding));
    assert_eq!(miss(b"n\0=\x001\0", &[("n", "m")]), Miss::Binary);
}

#[test]
fn more_than_one_match_lists_the_lines() {
    assert_eq!(miss("go()\ngo()\n", &[("go()\n", "stop()\n")]), Miss::Ambiguous(vec![1, 2]));
    assert_eq!(miss("a\na\na\n", &[("a\na\n", "")]), Miss::Ambiguous(vec![1, 2]));
    assert_eq!(miss(" go()\n\tgo()\n", &[("go()\n", "")]), Miss::Ambiguous(vec![1, 2]));
    assert_eq!(miss("x = go() + go()\n", &[("go()\n", "1\n")]), Miss::Ambiguous(vec![1, 1]));
    assert_eq!(edited("go()\n  go()\n", "go()\n", "stop()\n"), "stop()\n  go()\n");
}

#[test]
fn white_space_outside_the_change_stays() {
    assert_eq!(edited("V=1 \nall:\n\ttrue\n", "V=1\n", "V=2\n"), "V=2\nall:\n\ttrue\n");
    assert_eq!(edited("a  \n \nb\n", "a\n\nb\n", "a\n\nc\n"), "a  \n \nc\n");
    assert_eq!(edited("a\nb\nc\n", "\nb\n\n", "\nB\n\n"), "a\nB\nc\n");
}

#[test]
fn a_slip_in_indentation_is_undone_in_the_replacement() {
    for (old, search, new, expected) in [
        (
            "    if a:\n        b\n",
            "if a:\n    b\n",
            "if a:\n    b\n    c\nd\n",
            "    if a:\n        b\n        c\n    d\n",
        ),
        ("a\n", "    a\n", "    if x:\n        a\n", "if x:\n    a\n"),
        (
            "\tif a {\n\t\tb\n",
            "    if a {\n        b\n",
            "    if a {\n        if c {\n            b\n",
            "\tif a {\n\t\tif c {\n\t\t\tb\n",
        ),
        ("\ta\n", "  a\n", "  b\n    c\n", "\tb\n\t\tc\n"),
        ("    a\n", "\ta\n", "\tb\n\t\tc\n", "    b\n        c\n"),
        ("    a\n", "a\n", "if x:\n    a\n", "    if x:\n        a\n"),
        ("    a\n", "a\n", "b\nc\n", "    b\n    c\n"),
        ("    a\n", "a\n", "    b\n    c\n", "    b\n    c\n"),
        ("    a\n", "a\n", "b\n    c\n", "    b\n    c\n"),
        ("    a\n    b\n", "a\n    b\n", "c\n    d\n", "    c\n    d\n"),
    ] {
        assert_eq!(edited(old, search, new), expected, "{search:?} to {new:?}");
    }
}

#[test]
fn lines_of_another_shape_are_not_a_match() {
    let edit = ("if a:\n    b\n    c\n", "if a:\n    b\n    d\n");
    assert!(matches!(miss("if a:\n    b\nc\n", &[edit]), Miss::NotFound(_)));
}

#[test]
fn part_of_a_line_matches_but_never_part_of_a_word() {
    assert_eq!(edited("f(n=10, n=1)\n", "n=1\n", "n=2\n"), "f(n=10, n=2)\n");
    assert!(matches!(miss("min=10\n", &[("n=1\n", "n=2\n")]), Miss::NotFound(_)));
}

#[test]
fn edits_see_one_snapshot_so_their_order_is_nothing() {
    let mut edits = [("a\nb\n", "b\nb\n"), ("b\nc\n", "b\na\n"), ("a\nb\n", "b\nb\n")];
    for _ in 0..edits.len() {
        edits.rotate_left(1);
        assert_eq!(replace(b"a\nb\nc\n", &edits, None).unwrap(), b"b\nb\na\n");
    }
}

#[test]
fn edits_that_contend_for_a_line_are_refused() {
    for edits in [
        [("a\nb\n", "a\n1\n"), ("b\nc\n", "2\nc\n")],
        [("a\n", "a\n1\n"), ("b\n", "2\nb\n")],
        [("b\nc\n", "1\nc\n"), ("b\nc\n", "b\n2\n")],
    ] {
        assert_eq!(miss("a\nb\nc\n", &edits), Miss::Overlap(2));
    }
}

#[test]
fn only_shown_lines_can_match() {
    let old = b"x\na\nb\nx\nhidden\n";
    let edit = |search| replace(old, &[(search, "y\n")], Some(&[3..4, 1..3]));
    assert_eq!(edit("x\n").unwrap(), b"x\na\nb\ny\nhidden\n");
    assert_eq!(edit("b\nx\n").unwrap(), b"x\na\ny\nhidden\n");
    assert_eq!(edit("x\nhidden\n"), Err(vec![Miss::Unshown(4)]));
    assert_eq!(edit("hidden away\n"), Err(vec![Miss::NotFound(Vec::new())]));
}

#[test]
fn a_miss_quotes_the_nearest_real_lines() {
    let old: String = (1..=20).map(|n| format!("let value{n} = load({n});\n")).collect();
    assert_eq!(
        miss(old, &[("let value9 = fetch(9);\n", "")]).to_string(),
        "the SEARCH text is not in the file; the nearest real text is lines 7-11:\n\
         let value7 = load(7);\nlet value8 = load(8);\nlet value9 = load(9);\n\
         let value10 = load(10);\nlet value11 = load(11);"
    );
}

#[test]
fn white_space_on_a_blank_line_does_not_pass_for_indentation() {
    assert_eq!(edited("top\n\n\tif a:\n", "\t\nif a:\n", "\t\nif b:\n"), "top\n\n\tif b:\n");
}
