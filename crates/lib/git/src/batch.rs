//! Reads many objects through one `git cat-file --batch`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result, bail};

use crate::process::{NO_GIT, feed};
use crate::{Object, Repo};

pub(crate) struct Batch {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Batch {
    pub fn start(repo: &Repo) -> Result<Self> {
        let mut command = repo.command(["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(NO_GIT)?;
        let (Some(requests), Some(replies)) = (child.stdin.take(), child.stdout.take()) else {
            bail!(NO_GIT);
        };
        Ok(Self { child, requests, replies: BufReader::with_capacity(1 << 16, replies) })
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

impl Drop for Batch {
    fn drop(&mut self) {
        // It only reads, so nothing is lost by not letting it finish.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
