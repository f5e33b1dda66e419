//! Lays a dossier out as serde_json does, without building the trees of its raw sections: that
//! would take most of the time of a tool that lists thousands of files.

use std::io::{self, Write};

use serde_json::ser::{Formatter, PrettyFormatter};

/// Keys that no tool reads may nest without limit, and their indents would grow with its square.
const WIDEST: usize = 256;

#[derive(Default)]
pub(crate) struct Indented(PrettyFormatter<'static>);

impl Formatter for Indented {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.0.begin_object(out)
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.0.end_object(out)
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.0.begin_object_key(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.0.begin_object_value(out)
    }

    fn end_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.0.end_object_value(out)
    }

    /// A section, which is valid JSON one level down.
    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, json: &str) -> io::Result<()> {
        let (json, mut line_break) = (json.as_bytes(), b"\n  ".to_vec());
        // `json[copied..at]` goes out as it is.
        let (mut copied, mut at) = (0, 0);
        while let Some(&byte) = json.get(at) {
            at += 1;
            let (end, gap): (_, &[u8]) = match byte {
                b'"' => {
                    at += string_length(&json[at..]);
                    continue;
                }
                b':' => (at, b" "),
                b',' => (at, &line_break),
                b'{' | b'[' => match json[at..].trim_ascii_start() {
                    [close @ (b'}' | b']'), after @ ..] => {
                        let end = std::mem::replace(&mut at, json.len() - after.len());
                        (end, std::slice::from_ref(close))
                    }
                    _ => {
                        line_break.extend(*b"  ");
                        (at, &line_break)
                    }
                },
                b'}' | b']' => {
                    line_break.truncate(line_break.len() - 2);
                    out.write_all(&json[copied..at - 1])?;
                    out.write_all(&line_break[..line_break.len().min(WIDEST)])?;
                    copied = at - 1;
                    continue;
                }
                b' ' | b'\t' | b'\r' | b'\n' => (at - 1, b""),
                _ => continue,
            };
            out.write_all(&json[copied..end])?;
            out.write_all(&gap[..gap.len().min(WIDEST)])?;
            copied = at;
        }
        out.write_all(&json[copied..])
    }
}

/// From just after a string's opening quote, through its closing one.
fn string_length(json: &[u8]) -> usize {
    let mut at = 0;
    while let Some(&byte) = json.get(at).filter(|byte| **byte != b'"') {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    json.len().min(at + 1)
}

#[test]
fn indenting_agrees_with_serde_json() {
    use serde::Serialize;

    let json = r#"{"format":1, "a": [ ], "b":[{ }, {"ñ":-1.5, "q\"{,:\\": [null,true, ""]} ] }"#;
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), Indented::default());
    adl_dossier::Dossier::parse(json.as_bytes()).unwrap().serialize(&mut serializer).unwrap();
    let expected = format!("{:#}", serde_json::from_str::<serde_json::Value>(json).unwrap());
    assert_eq!(String::from_utf8(serializer.into_inner()).unwrap(), expected);
}
