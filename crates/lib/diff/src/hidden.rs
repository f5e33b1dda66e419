//! A file's section with its lines left out, and the reason in their place.

use crate::FileDiff;
use crate::cursor::Cursor;

/// Why a file is named and never shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Credentials,
    /// The same, and the change adds a key of a well-known format, which a gate has to know.
    NewKey,
    /// Git stores a pointer or ciphertext in place of its content.
    Filtered,
}

impl Hidden {
    /// To follow a file's name.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Credentials | Self::NewKey => "holds credentials",
            Self::Filtered => "held by LFS or another git filter",
        }
    }

    pub fn is_credentials(self) -> bool {
        self != Self::Filtered
    }

    fn line(self) -> &'static str {
        match self {
            Self::Credentials => "Not shown: it holds credentials\n",
            Self::NewKey => "Not shown: it holds credentials, and gains a key\n",
            Self::Filtered => "Not shown: LFS or another git filter holds it\n",
        }
    }

    /// Takes the lines that [`FileDiff::without_lines`] puts under a header, if they are there.
    pub(crate) fn take(cursor: &mut Cursor) -> Option<Self> {
        let mut ahead = *cursor;
        ahead.take_after("Binary files ");
        let all = [Self::Credentials, Self::NewKey, Self::Filtered];
        let hidden = all.into_iter().find(|hidden| ahead.at(hidden.line()))?;
        *cursor = ahead.next_line();
        Some(hidden)
    }
}

impl FileDiff<'_> {
    /// This section as git prints a binary file's, so that `git apply` takes it wherever the blobs are.
    pub fn without_lines(&self, why: Hidden) -> Vec<u8> {
        let header = self.header.strip_suffix(b"GIT binary patch\n");
        let binary =
            if header.is_some() || !self.hunks.is_empty() { "Binary files differ\n" } else { "" };
        [header.unwrap_or(self.header), binary.as_bytes(), why.line().as_bytes()].concat()
    }
}
