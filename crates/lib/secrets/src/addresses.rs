//! Finds the password in `scheme://user:password@host`.

use std::ops::Range;

use memchr::memmem;

/// What documents and tests write where a password would be.
const STAND_INS: &str = "pass password passwd pwd pw secret token changeme example test bar baz";

/// No place holds a quote or a backslash, so JSON stays valid without it.
pub(crate) fn passwords(text: &str) -> Vec<Range<usize>> {
    let password = |scheme_end: usize| {
        let start = scheme_end + "://".len();
        let ends = |c: char| c.is_whitespace() || "/\"'`\\<>".contains(c);
        let authority = text[start..].split(ends).next()?;
        let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
        let after_digits = password.trim_start_matches(|c: char| c.is_ascii_digit());
        // As in `http://host:80?from=me@example.com` and `http://[::1]?from=me@example.com`.
        let is_host = user.contains(['?', '#', '['])
            || (after_digits != password && after_digits.starts_with(['?', '#', ',', ';']));
        let start = start + user.len() + 1;
        (!is_host && password != user && !is_stand_in(password))
            .then_some(start..start + password.len())
    };
    memmem::find_iter(text.as_bytes(), "://").filter_map(password).collect()
}

/// Whether this is a variable, a format's blank or a word that stands for a secret.
pub(crate) fn is_stand_in(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
            || name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.".contains(&byte))
    });
    let is_blank = value.strip_prefix('%').is_some_and(|rest| {
        rest.len() < 2 || !rest.bytes().take(2).all(|byte| byte.is_ascii_hexdigit())
    });
    let word = value.to_ascii_lowercase();
    let word = word.strip_prefix("your").map_or(&*word, |rest| rest.trim_start_matches(['_', '-']));
    is_variable
        || is_blank
        || value.starts_with(['{', '[', '(', '<'])
        || ["${", "$(", "#{", "{{"].iter().any(|opening| value.contains(opening))
        || word.chars().all(|c| "*x.…".contains(c))
        || STAND_INS.split(' ').any(|stand_in| stand_in == word)
}

#[cfg(test)]
mod tests {
    use crate::redact;

    #[test]
    fn a_password_goes_and_the_address_stays() {
        for password in ["hunter2", "p%40ss", "a@b:c", "$3cr#t!", "12345678", "пароль"] {
            for (before, after) in
                [("postgres://shop:", "@db:5432/x"), ("{\"a\":\"redis://:", "@h\"}")]
            {
                let hidden = format!("{before}[redacted]{after}");
                assert_eq!(redact(&format!("{before}{password}{after}")), hidden);
                assert_eq!(redact(&hidden), hidden);
            }
        }
    }

    #[test]
    fn code_that_builds_an_address_is_left_alone() {
        for text in [
            "f\"postgres://{user}:{password}@{host}\"",
            "`amqp://${user}:${encodeURIComponent(pw)}@${host}`",
            "https://ci:$CI_JOB_TOKEN@host https://%s:%s@%s ftp://%(u)s:%(p)s@h",
            "\"https://\" + user + \":\" + secret + \"@\" + host",
            "http://user:pass@host https://me:YOUR_TOKEN@host postgres://postgres:postgres@db",
            "http://host:8080/a@b http://host:80?to=a@b ssh://git@host:22/x",
            r#"{"url":"http://host:80","mail":"a@b"} "http://host:80\nme@b""#,
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
