//! Reads many objects through one `git cat-file --batch`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result, bail};

use crate::Repo;
use crate::process::{NO_GIT, feed};

pub struct Object {
    pub id: String,
    pub is_blob: bool,
    pub(crate) is_tree: bool,
    pub bytes: Vec<u8>,
}

pub struct Objects {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Repo {
    /// Outside a repository it is the first read that fails.
    pub fn objects(&self) -> Result<Objects> {
        let mut command = self.command(["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(NO_GIT)?;
        let (Some(requests), Some(replies)) = (child.stdin.take(), child.stdout.take()) else {
            bail!(NO_GIT);
        };
        Ok(Objects { child, requests, replies: BufReader::with_capacity(1 << 16, replies) })
    }
}

impl Objects {
    /// The object that an id or `commit:path` names, if there is one.
    pub fn read(&mut self, name: impl AsRef<[u8]>) -> Result<Option<Object>> {
        let mut found = None;
        self.read_each(&[name], |_, object| found = object)?;
        Ok(found)
    }

    /// Hands each object to `visit` with its index, without a round trip for each.
    pub fn read_each<N: AsRef<[u8]>>(
        &mut self,
        names: &[N],
        mut visit: impl FnMut(usize, Option<Object>),
    ) -> Result<()> {
        let Self { requests, replies, .. } = self;
        let batch: Vec<u8> = names.iter().flat_map(|name| request(name.as_ref())).collect();
        std::thread::scope(|scope| {
            feed(scope, requests, &batch);
            (0..names.len()).try_for_each(|index| reply(replies).map(|object| visit(index, object)))
        })
    }
}

const ENDED: &str = "git cat-file ended early; run this inside a git repository";

fn request(name: &[u8]) -> Vec<u8> {
    // A line end would split the request in two, so such a name is asked for as nothing.
    let name = if name.contains(&b'\n') { b"" } else { name };
    [name, b"\n"].concat()
}

fn reply(replies: &mut impl BufRead) -> Result<Option<Object>> {
    let mut header = Vec::new();
    if replies.read_until(b'\n', &mut header)? == 0 {
        bail!(ENDED);
    }
    let header = String::from_utf8_lossy(&header);
    let fields: Vec<&str> = header.split_ascii_whitespace().collect();
    let [id, kind, size] = fields[..] else { return Ok(None) };
    let Ok(size) = size.parse::<usize>() else { return Ok(None) };
    let mut bytes = Vec::with_capacity(size + 1);
    if replies.take(size as u64 + 1).read_to_end(&mut bytes)? <= size {
        bail!(ENDED);
    }
    bytes.pop();
    Ok(Some(Object { id: id.to_owned(), is_blob: kind == "blob", is_tree: kind == "tree", bytes }))
}

impl Drop for Objects {
    fn drop(&mut self) {
        // It only reads, so nothing is lost by not letting it finish.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
