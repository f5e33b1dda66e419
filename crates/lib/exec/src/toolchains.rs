//! Finds the compilers and interpreters that the user has installed, which commands may read.

use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The variable that names a version manager's folder, and its usual place in the home folder.
const MANAGERS: [(&str, &str); 13] = [
    ("ASDF_DATA_DIR", ".asdf"),
    ("FNM_DIR", ".local/share/fnm"),
    ("GOENV_ROOT", ".goenv"),
    ("JENV_ROOT", ".jenv"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("NODENV_ROOT", ".nodenv"),
    ("NVM_DIR", ".nvm"),
    ("PYENV_ROOT", ".pyenv"),
    ("RBENV_ROOT", ".rbenv"),
    ("RUSTUP_HOME", ".rustup"),
    ("SDKMAN_DIR", ".sdkman"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
    ("VOLTA_HOME", ".volta"),
];

/// Variables that hold the paths of toolchains, libraries and certificates.
const PATH_LISTS: [&str; 24] = [
    "ANDROID_HOME",
    "ASDF_DIR",
    "CARGO_HTTP_CAINFO",
    "CMAKE_PREFIX_PATH",
    "CPATH",
    "CURL_CA_BUNDLE",
    "DEVELOPER_DIR",
    "DOTNET_ROOT",
    "GEM_PATH",
    "GIT_SSL_CAINFO",
    "GOROOT",
    "GRADLE_HOME",
    "JAVA_HOME",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "MAVEN_HOME",
    "NIX_SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "PKG_CONFIG_PATH",
    "REQUESTS_CA_BUNDLE",
    "SDKROOT",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

/// Settings that tools look for in every folder above the clone, and fail on if they are unreadable.
const SOUGHT_ABOVE: [&str; 21] = [
    ".cargo/config",
    ".cargo/config.toml",
    ".editorconfig",
    ".node-version",
    ".nvmrc",
    ".prettierrc",
    ".prettierrc.json",
    ".python-version",
    ".ruby-version",
    ".ruff.toml",
    ".rustfmt.toml",
    ".tool-versions",
    ".yarnrc",
    ".yarnrc.yml",
    "go.work",
    "package.json",
    "pyproject.toml",
    "ruff.toml",
    "rustfmt.toml",
    "setup.cfg",
    "tsconfig.json",
];

const LIBRARIES: [&str; 3] = ["lib", "lib64", "libexec"];
/// The links in these lead to the system alone, and there are hundreds.
const SYSTEM_PROGRAMS: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

pub(crate) struct Toolchains {
    pub readable: BTreeSet<PathBuf>,
    /// How they are found from another home folder.
    pub variables: Vec<(&'static str, std::ffi::OsString)>,
    /// The user's home folder and repository, and the clones: never readable as a whole.
    private: Vec<PathBuf>,
    searched: BTreeSet<PathBuf>,
}

impl Toolchains {
    pub fn find(home: &Path, private: &[PathBuf], clone: &Path) -> Self {
        let (readable, searched) = Default::default();
        let mut found = Self { readable, variables: Vec::new(), private: private.into(), searched };
        for (name, usual) in MANAGERS {
            let folder = env::var_os(name).map_or(home.join(usual), PathBuf::from);
            if found.allow(&folder) {
                found.variables.push((name, folder.into()));
            }
        }
        for (name, list) in PATH_LISTS.iter().filter_map(|name| Some((*name, env::var_os(name)?))) {
            env::split_paths(&list).for_each(|path| _ = found.allow(&path));
            found.variables.push((name, list));
        }
        // What `pip install --user` installed.
        if found.allow(&home.join(".local/lib")) {
            found.variables.push(("PYTHONUSERBASE", home.join(".local").into()));
        }
        for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
            found.add_programs(&folder);
        }
        let above = clone.ancestors().skip(1);
        for file in above.flat_map(|folder| SOUGHT_ABOVE.map(|name| folder.join(name))) {
            if fs::read(&file).is_ok_and(|text| !holds_credential(&file, &text)) {
                found.allow(&file);
            }
        }
        found
    }

    /// Allows a program or a script that a command names, and says whether it is one.
    pub fn add_named(&mut self, path: &Path) -> bool {
        let is_script = ["sh", "py", "js", "mjs", "jar"]
            .iter()
            .any(|ending| path.extension() == Some(ending.as_ref()));
        let can_run = |about: fs::Metadata| {
            about.is_file() && (is_script || about.permissions().mode() & 0o111 != 0)
        };
        let is_program = fs::metadata(path).is_ok_and(can_run);
        if is_program {
            self.add_program(path);
        }
        is_program
    }

    /// Says whether the path is there and may be read.
    fn allow(&mut self, path: &Path) -> bool {
        let real = fs::canonicalize(path)
            .ok()
            .filter(|real| path.is_absolute() && !self.holds_private(real));
        real.map(|real| self.readable.insert(real)).is_some()
    }

    fn holds_private(&self, folder: &Path) -> bool {
        self.private.iter().any(|private| private.starts_with(folder))
    }

    /// A program alone, or with its installation if it lies in one.
    fn add_program(&mut self, program: &Path) {
        self.allow(program);
        let Some(folder) = program.parent() else { return };
        if let Some(packages) = folder.ancestors().filter(|up| up.ends_with("node_modules")).last()
        {
            self.allow(packages);
        } else if folder.ends_with("bin") {
            self.add_programs(folder);
        }
    }

    /// A folder of programs, the installation around it, and whatever its links lead to.
    fn add_programs(&mut self, folder: &Path) {
        let Some(folder) = fs::canonicalize(folder).ok().filter(|_| folder.is_absolute()) else {
            return;
        };
        let is_system = SYSTEM_PROGRAMS.iter().any(|system| folder == Path::new(system));
        if is_system || !self.searched.insert(folder.clone()) || !self.allow(&folder) {
            return;
        }
        if let Some(prefix) =
            folder.parent().filter(|_| folder.ends_with("bin") || folder.ends_with("condabin"))
        {
            self.add_installation(prefix);
        }
        // A version manager that is not in its usual place.
        let is_manager =
            |up: &&Path| ["versions", "installs"].iter().any(|it| up.join(it).is_dir());
        if let Some(manager) =
            folder.parent().filter(|_| folder.ends_with("shims")).filter(is_manager)
        {
            self.allow(manager);
        }
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let leads_away =
                is_link && fs::read_link(entry.path()).is_ok_and(|to| to.components().count() > 1);
            if leads_away
                && let Ok(program) = fs::canonicalize(entry.path())
                && program.is_file()
            {
                self.add_program(&program);
            }
        }
    }

    /// `~/.cargo`, `~/.local` and a project's checkout have a `bin` too, and much that is private.
    fn add_installation(&mut self, prefix: &Path) {
        let libraries = LIBRARIES.map(|name| prefix.join(name));
        if self.holds_private(prefix) || !libraries.iter().any(|folder| folder.is_dir()) {
            return;
        }
        if prefix.ends_with(".local") || prefix.join(".git").exists() {
            libraries.iter().for_each(|folder| _ = self.allow(folder));
        } else {
            self.allow(prefix);
        }
    }
}

fn holds_credential(file: &Path, text: &[u8]) -> bool {
    adl_secrets::is_credential_file(&file.to_string_lossy(), text)
        || !adl_secrets::find(text).is_empty()
}
