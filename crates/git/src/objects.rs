//! Reads many objects through one `git cat-file --batch`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result, bail};
use bstr::{BString, ByteSlice};

use crate::{NO_GIT, Repo, records};

pub struct Object {
    pub id: String,
    pub is_blob: bool,
    pub bytes: Vec<u8>,
}

pub struct TreeEntry {
    /// From the repository's root.
    pub path: BString,
    pub mode: u32,
    pub id: String,
}

impl TreeEntry {
    /// Not a symlink or a submodule.
    pub fn is_regular(&self) -> bool {
        self.mode & 0o170_000 == 0o100_000
    }
}

pub struct Objects {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Repo {
    pub fn objects(&self) -> Result<Objects> {
        let mut command = self.command(["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(NO_GIT)?;
        let (Some(requests), Some(replies)) = (child.stdin.take(), child.stdout.take()) else {
            bail!(NO_GIT);
        };
        Ok(Objects { child, requests, replies: BufReader::with_capacity(1 << 16, replies) })
    }

    /// Every file, symlink and submodule of a commit.
    pub fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        let listing =
            self.bytes(["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit])?;
        records(&listing).map(|record| entry(record).context("git ls-tree was cut off")).collect()
    }
}

fn entry(record: &[u8]) -> Option<TreeEntry> {
    let (head, path) = record.split_once_str("\t")?;
    let mut fields = head.to_str().ok()?.split(' ');
    let mode = u32::from_str_radix(fields.next()?, 8).ok()?;
    Some(TreeEntry { path: path.into(), mode, id: fields.nth(1)?.to_owned() })
}

impl Objects {
    /// The object that an id or `commit:path` names, if there is one.
    pub fn read(&mut self, name: impl AsRef<[u8]>) -> Result<Option<Object>> {
        self.requests.write_all(&request(name.as_ref())).context(ENDED)?;
        reply(&mut self.replies)
    }

    /// The entries of one folder, named as `commit:path`, with their bare names as paths.
    pub fn folder(&mut self, name: impl AsRef<[u8]>) -> Result<Vec<TreeEntry>> {
        let Some(tree) = self.read(name)?.filter(|tree| !tree.is_blob) else { return Ok(vec![]) };
        let mut rest = tree.bytes.as_slice();
        let next = || {
            let (head, after) = rest.split_once_str("\0")?;
            let (mode, name) = head.split_once_str(" ")?;
            let (id, after) = after.split_at_checked(tree.id.len() / 2)?;
            rest = after;
            let id = id.iter().map(|byte| format!("{byte:02x}")).collect();
            let mode = u32::from_str_radix(mode.to_str().ok()?, 8).ok()?;
            Some(TreeEntry { path: name.into(), mode, id })
        };
        Ok(std::iter::from_fn(next).collect())
    }

    /// Hands each object to `visit` with its index, without a round trip for each.
    pub fn read_each<N: AsRef<[u8]> + Sync>(
        &mut self,
        names: &[N],
        mut visit: impl FnMut(usize, Option<Object>),
    ) -> Result<()> {
        let Self { requests, replies, .. } = self;
        let batch: Vec<u8> = names.iter().flat_map(|name| request(name.as_ref())).collect();
        std::thread::scope(|scope| {
            // A failed write shows up as a missing reply.
            scope.spawn(|| requests.write_all(&batch));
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
    Ok(Some(Object { id: id.to_owned(), is_blob: kind == "blob", bytes }))
}

impl Drop for Objects {
    fn drop(&mut self) {
        // It only reads, so nothing is lost by not letting it finish.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
