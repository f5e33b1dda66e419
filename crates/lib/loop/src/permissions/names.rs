//! Names as people type them after `Allow:` and `/adl allow`, and as they are written back.

const KEYWORD: &str = "allow";
const COMMAS: [char; 3] = [',', '，', '、'];
const QUOTES: [(char, char); 4] = [('`', '`'), ('"', '"'), ('\'', '\''), ('“', '”')];

/// The names on the `Allow:` lines of visible text, and in a list under one that is empty.
pub(crate) fn allowed(text: &str) -> Vec<String> {
    let (mut names, mut takes_list) = (Vec::new(), false);
    for line in text.lines() {
        let item = line.strip_prefix("- ");
        // A box that is not ticked keeps its brackets, and so is no `Allow:` line.
        let line = item.unwrap_or(line);
        let line = ["[x] ", "[X] "].iter().find_map(|tick| line.strip_prefix(tick)).unwrap_or(line);
        match after_keyword(line) {
            Some(list) => {
                takes_list = list.is_empty();
                names.extend(split(list, false));
            }
            None if takes_list && item.is_some() => names.extend(split(line, false)),
            None => takes_list = false,
        }
    }
    names
}

fn after_keyword(line: &str) -> Option<&str> {
    let (keyword, list) = line.split_once([':', '：'])?;
    let word = keyword.trim_matches(['`', '_', ' ', '\u{a0}']);
    if !word.eq_ignore_ascii_case(KEYWORD) {
        return None;
    }
    // Marks that open before the keyword close after the colon, or at the end of the line.
    let (marks, closing) = keyword.split_once(word)?;
    let list = match closing.trim().is_empty() {
        true => list.strip_prefix(marks).or(list.strip_suffix(marks)).unwrap_or(list),
        false => list,
    };
    Some(list.trim())
}

/// The names after `/adl allow`, where spaces part them too.
pub fn command_names(words: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for word in split(words, true) {
        match names.last_mut().filter(|count| file_count(&format!("{count} {word}")).is_some()) {
            Some(count) => *count = format!("{count} {word}"),
            None => names.push(word),
        }
    }
    names
}

/// Quotation marks keep a name whole. Without `at_spaces`, a phrase such as "not `a.js`" stays
/// one name, which matches nothing.
fn split(mut list: &str, at_spaces: bool) -> Vec<String> {
    let mut names = Vec::new();
    loop {
        list = list.trim_start_matches(|c: char| c.is_whitespace() || COMMAS.contains(&c));
        if list.is_empty() {
            return names;
        }
        let quoted =
            QUOTES.iter().find_map(|&(open, close)| list.strip_prefix(open)?.split_once(close));
        let (name, rest) = quoted.unwrap_or_else(|| {
            let ends = |c: char| COMMAS.contains(&c) || at_spaces && c.is_whitespace();
            let (name, rest) = list.split_once(ends).unwrap_or((list, ""));
            (name.trim().trim_end_matches(['.', '。']).trim_end_matches("()"), rest)
        });
        names.extend((!name.is_empty()).then(|| name.to_owned()));
        list = rest;
    }
}

/// The command that allows these names, such that it is read back as the same names.
pub fn allow_command<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let word = |name: &str| {
        let quotes = QUOTES.iter().find(|(_, close)| !name.contains(*close));
        match quotes.filter(|_| command_names(name) != [name]) {
            Some((open, close)) => format!(" {open}{name}{close}"),
            None => format!(" {name}"),
        }
    };
    format!("/adl allow{}", names.into_iter().map(word).collect::<String>())
}

/// Text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./=:".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// The name that lifts the file cap to `count`.
pub fn files(count: usize) -> String {
    format!("{count} files")
}

pub fn file_count(name: &str) -> Option<usize> {
    let (count, word) = name.split_once(char::is_whitespace)?;
    word.trim().eq_ignore_ascii_case("files").then(|| count.parse().ok())?
}

/// Whether `name` is this path from the repository's root, or a folder above it.
pub fn covers_path(name: &str, path: &str) -> bool {
    let name = name.strip_prefix("./").or(name.strip_prefix('/')).unwrap_or(name);
    let name = name.trim_end_matches('/');
    let rest = path.strip_prefix(name).filter(|_| !name.is_empty());
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::permissions::visible;

    #[test]
    fn an_allow_line_is_read_as_people_type_it() {
        for text in [
            "Allow: a.js, b",
            "Intro.\r\nALLOW : a.js,b.\r\nThanks\r\n",
            "\u{feff}allow: `a.js`, `b`",
            "- **Allow:** a.js, b()",
            "1. **Allow**: **a.js**, \"b\"",
            "* [x] Allow: `a.js` `b`",
            "`Allow: a.js, b`",
            "`Allow:` a.js, b",
            "__Allow:__ a.js, b",
            "## Allow: a.js、b",
            "Allow:\n\n- a.js\n- `b`\n\nAlso:\n- c",
            "<!-- hint -->\n\nAllow: a.js <!-- c -->\n\n> quoted\n\nAllow: b",
        ] {
            assert_eq!(allowed(&visible(text)), ["a.js", "b"], "{text}");
        }
        let names = allowed(&visible("Allow: Field.__init__, `adds, twice`, 9 files, it adds up"));
        assert_eq!(names, ["Field.__init__", "adds, twice", "9 files", "it adds up"]);
    }

    #[test]
    fn hidden_or_quoted_text_allows_nothing() {
        for text in [
            "<!-- Allow: a.js -->",
            "Hi <!--\nAllow: a.js\n-->",
            "<div><!--\n\nAllow: a.js",
            "> Allow: a.js",
            "> They said\nAllow: a.js",
            "```\nAllow: a.js\n```",
            "~~~text\nAllow: a.js",
            "Log:\n\n    Allow: a.js",
            "<blockquote>\n\nAllow: a.js\n\n</blockquote>",
            "<details>\n\nAllow: a.js\n\n</details>",
            "~~Allow: a.js~~",
            "- [ ] Allow: a.js",
            "![Allow: a.js](x.png)",
            "[Allow: a.js]: #",
            "Do not write Allow: a.js",
            "Disallow: a.js",
            "Allow: not `a.js`",
        ] {
            assert!(!allowed(&visible(text)).contains(&"a.js".to_owned()), "{text}");
        }
    }

    #[test]
    fn a_written_command_is_read_back_as_its_names() {
        let names = ["a.js", "9 files", "adds, twice", "uses `x` well", "ends."];
        assert_eq!(command_names(&allow_command(names)["/adl allow".len()..]), names);
    }

    #[test]
    fn a_path_is_covered_by_itself_or_a_whole_folder() {
        for (name, covers) in [
            ("src/old/a.js", true),
            ("./src/", true),
            ("src/old", true),
            ("src/ol", false),
            ("a.js", false),
            ("/", false),
        ] {
            assert_eq!(covers_path(name, "src/old/a.js"), covers, "{name}");
        }
    }
}
