//! Random mixes of everything that has a power in a comment or a log, read back by a parser.

use adl_text::escape::{markdown, markdown_line, terminal};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "`", "``", "```", "````", "~~~", "```suggestion\n", "```Mermaid\n", "\n", "\n", "\n\n", "\r", " ",
    "    ", "\t", "> ", "- ", "1. ", "\\", "<", ">", "<!-- m -->", "<img src=x>", "</details>", "!",
    "[", "]", "(", ")", "](", "[x]", "[a]: b", "\"", "|", "-|-", ":-:", "-", "=", "*", "_", "@", "user",
    "&#64;", "&commat;", "&", "fix", " #7", "http://h.io/", "www.h.io", "\u{1}", "\u{202e}", "ñ",
    "::", "##[", "#", "\u{1b}[2J",
];
const END: &str = "The loop's own last line.";

fn texts() -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(7);
    let text =
        move |_| (0..random.usize(1..14)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
    (0..10_000).map(text)
}

/// The prose that a reader sees, after checking that nothing in the comment acts.
fn read(comment: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let (mut prose, mut in_code) = (String::new(), false);
    for event in Parser::new_ext(comment, options) {
        match event {
            Event::Html(_) | Event::InlineHtml(_) | Event::TaskListMarker(_) => {
                panic!("{comment:?}")
            }
            Event::Start(Tag::Image { .. } | Tag::Link { .. } | Tag::Table(_)) => {
                panic!("{comment:?}")
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let acts = |name: &str| ["suggestion", "mermaid"].contains(&&*name.to_lowercase());
                assert!(!matches!(kind, CodeBlockKind::Fenced(name) if acts(&name)), "{comment:?}");
                in_code = true;
            }
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => prose += &text,
            _ => prose.push('\n'),
        }
    }
    prose
}

#[test]
fn no_text_acts_or_swallows_what_follows() {
    for text in texts() {
        for comment in [markdown(&text), format!("- {}", markdown_line(&text))] {
            let prose = read(&format!("{comment}\n\n{END}"));
            let opens_word = |(at, _): (usize, &str)| {
                !prose[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
            };
            assert!(!prose.match_indices("@user").any(opens_word), "{text:?} gave {comment:?}");
            assert!(!prose.match_indices("fix #7").any(opens_word), "{text:?} gave {comment:?}");
            assert!(prose.ends_with(&format!("\n{END}\n")), "{text:?} gave {comment:?}");
        }
    }
}

#[test]
fn fenced_code_comes_through_byte_for_byte() {
    for code in texts().filter(|text| !text.contains(['\r', '\u{1}', '\u{1b}', '\u{202e}'])) {
        let fence = "`".repeat(60);
        let comment = markdown(&format!("Try:\n{fence}rust\n{code}\n{fence}\nand see."));
        let mut inside =
            Parser::new(&comment).skip_while(|e| !matches!(e, Event::Start(Tag::CodeBlock(_))));
        inside.next();
        let text =
            |event| if let Event::Text(text) = event { Some(text.into_string()) } else { None };
        assert_eq!(inside.map_while(text).collect::<String>(), format!("{code}\n"));
    }
}

#[test]
fn no_log_line_holds_a_command_or_a_control_character() {
    for text in texts() {
        for line in terminal(&text).split('\n') {
            assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{text:?}");
            assert!(!line.contains(|c: char| c.is_control() && c != '\t'), "{text:?}");
        }
    }
}

#[test]
fn an_address_does_not_take_in_the_code_after_it() {
    assert_eq!(markdown("http://h.io/`<img>`"), "http://h.io/ `<img>`");
}
