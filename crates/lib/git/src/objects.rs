//! Reads objects by name: from the repository's files where the name and the object are plain to
//! find, and through git otherwise, as for the index or a partial clone's missing blobs.

use anyhow::Result;

use crate::Repo;
use crate::batch::Batch;
use crate::database::Database;

pub struct Object {
    pub id: String,
    pub is_blob: bool,
    pub(crate) is_tree: bool,
    pub bytes: Vec<u8>,
}

pub struct Objects {
    repo: Repo,
    database: Option<Database>,
    /// Started when it is first needed.
    git: Option<Batch>,
}

impl Repo {
    pub fn objects(&self) -> Result<Objects> {
        let database = Database::around(&self.dir);
        let git = database.is_none().then(|| Batch::start(self)).transpose()?;
        Ok(Objects { repo: self.clone(), database, git })
    }
}

impl Objects {
    /// The object that an id or `commit:path` names, if there is one.
    pub fn read(&mut self, name: impl AsRef<[u8]>) -> Result<Option<Object>> {
        let mut found = None;
        self.read_each(&[name], |_, object| found = object)?;
        Ok(found)
    }

    /// Hands each object to `visit` with its index, in order.
    pub fn read_each<N: AsRef<[u8]>>(
        &mut self,
        names: &[N],
        mut visit: impl FnMut(usize, Option<Object>),
    ) -> Result<()> {
        let mut done = 0;
        while let Some((name, database)) = names.get(done).zip(self.database.as_mut())
            && let Some(object) = database.read(name.as_ref())
        {
            visit(done, object);
            done += 1;
        }
        if done == names.len() {
            return Ok(());
        }
        let git = self.git.take().map_or_else(|| Batch::start(&self.repo), Ok)?;
        self.git.insert(git).read_each(&names[done..], |index, object| visit(done + index, object))
    }
}
