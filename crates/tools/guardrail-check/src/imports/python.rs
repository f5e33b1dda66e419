//! Python: the standard library, the repository's packages, and distributions by the names they are imported as.

use adl_ecosystems::manifests::{Ecosystem, Files};
use adl_text::paths::{child, folder_of, folders_above, name_of};
use bstr::ByteSlice;

use super::{Resolution, Resolver, Search, Site, is_listed, join, last_word};

pub(super) const RESOLVER: Resolver = Resolver {
    is_standard,
    resolve,
    search: Search {
        extensions: &["py", "pyi"],
        pattern: "^[[:space:]]*(from|import) +[A-Za-z_][A-Za-z0-9_.]*",
        module: last_word,
    },
};

/// Of every Python 3, with the modules that come with pip and with type checkers.
const STANDARD: &str = "abc aifc antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii \
    bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections \
    colorsys compileall concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes \
    curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum \
    errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt \
    getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp \
    importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox \
    mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt \
    ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools \
    pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile \
    pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy \
    sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket \
    socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep \
    struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios \
    textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty \
    turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref \
    webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo \
    annotationlib binhex compression dummy_threading formatter parser symbol test \
    pip pkg_resources setuptools typing_extensions";

/// Modules, each with a distribution that provides it under a name that does not show it.
#[rustfmt::skip]
const PROVIDERS: [(&str, &str); 27] = [
    ("pil", "pillow"), ("cv2", "opencv"), ("sklearn", "scikitlearn"), ("skimage", "scikitimage"), ("bs4", "beautifulsoup"),
    ("attr", "attrs"), ("crypto", "pycryptodome"), ("mysqldb", "mysqlclient"), ("fitz", "pymupdf"), ("bson", "pymongo"),
    ("gridfs", "pymongo"), ("restframework", "djangorestframework"), ("google", "protobuf"), ("grpc", "grpcio"),
    ("git", "gitpython"), ("dns", "dnspython"), ("mpltoolkits", "matplotlib"), ("win32api", "pywin32"), ("gi", "pygobject"),
    ("botocore", "boto3"), ("starlette", "fastapi"), ("pydantic", "fastapi"), ("werkzeug", "flask"), ("jinja2", "flask"),
    ("urllib3", "requests"), ("docutils", "sphinx"), ("pydanticcore", "pydantic"),
];
const ENDINGS: [&str; 5] = [".py", ".pyi", ".pyx", ".c", ".so"];
const LOCK_FILES: [&str; 4] = ["uv.lock", "poetry.lock", "pdm.lock", "environment.yml"];

fn top_of(module: &str) -> &str {
    module.split('.').next().unwrap_or_default()
}

fn is_standard(module: &str) -> bool {
    // The interpreter's private modules are too many to list.
    module.starts_with('_') || is_listed(STANDARD, top_of(module))
}

fn resolve(site: &Site) -> Resolution {
    let module = site.module();
    if module.starts_with('.') {
        return relative(site);
    }
    let top = top_of(module);
    let manifests = site.manifests(Ecosystem::Python);
    let is_own = |name: &String| manifests.iter().any(|manifest| manifest.names.contains(name));
    if manifests
        .iter()
        .flat_map(|manifest| &manifest.dependencies)
        .any(|name| provides(name, top) && !is_own(name))
    {
        return Resolution::Found;
    }
    let (roots, path) = (roots_holding(site, top), module.replace('.', "/"));
    if roots.iter().any(|root| exists(site, &child(root, &path))) {
        return Resolution::Found;
    }
    let mut imported = site.snapshot.imported(Ecosystem::Python);
    if let Some(root) =
        roots.iter().find(|root| site.snapshot.exists(&child(root, &format!("{top}/__init__.py"))))
    {
        return if imported.any(|known| known == module) {
            Resolution::Found
        } else {
            missing(site, &child(root, &path))
        };
    }
    if imported.any(|known| top_of(known) == top) {
        return Resolution::Found;
    }
    let lock_files = folders_above(site.change.path)
        .flat_map(|folder| LOCK_FILES.map(|name| child(folder, name)));
    let mentions = |text: Vec<u8>| {
        text.lines()
            .filter_map(|line| {
                line.strip_prefix(b"name = ").or(line.trim_start().strip_prefix(b"- "))
            })
            .any(|name| {
                provides(name.to_str_lossy().split(['=', '<', '>']).next().unwrap_or_default(), top)
            })
    };
    if let Some(lock) =
        lock_files.into_iter().find(|path| site.snapshot.read(path).is_some_and(mentions))
    {
        return Resolution::Unsure(format!("only {lock} names it"));
    }
    let text = site.snapshot.read(site.change.path).unwrap_or_default();
    let is_quoted = ['"', '\''].iter().any(|quote| {
        [*quote, '.'].iter().any(|end| text.contains_str(format!("{quote}{top}{end}")))
    });
    if is_quoted && site.change.class == adl_ecosystems::Class::Test
        || text.lines().take(site.import.lines.start).any(|line| line.contains_str("sys.path."))
    {
        return Resolution::Unsure("the file may put it on the path as it runs".into());
    }
    site.undeclared_by_name(Ecosystem::Python, &manifests)
}

fn relative(site: &Site) -> Resolution {
    let name = site.module().trim_start_matches('.');
    let ups = "../".repeat(site.module().len() - name.len() - 1);
    let Some(path) = join(site.folder(), &(ups + &name.replace('.', "/"))) else {
        return Resolution::Unsure("it lies outside the repository".into());
    };
    if !name.is_empty() {
        return if exists(site, &path) { Resolution::Found } else { missing(site, &path) };
    }
    // `from . import a` takes a module, or anything that the package's `__init__.py` defines.
    let init = child(&path, "__init__.py");
    let text = site.snapshot.read(&init).filter(|_| init != site.change.path).unwrap_or_default();
    let may_define =
        |name: &str| [name, "import *", "__getattr__"].iter().any(|sign| text.contains_str(sign));
    match site
        .import
        .names
        .iter()
        .find(|name| *name != "*" && !exists(site, &child(&path, name)) && !may_define(name))
    {
        Some(name) => match missing(site, &child(&path, name)) {
            Resolution::Missing(_) => {
                Resolution::Missing(format!("has no module or name `{name}`"))
            }
            unsure => unsure,
        },
        None => Resolution::Found,
    }
}

fn exists(site: &Site, path: &str) -> bool {
    site.snapshot.is_folder(path)
        || ENDINGS.iter().any(|ending| site.snapshot.exists(&format!("{path}{ending}")))
}

fn missing(site: &Site, path: &str) -> Resolution {
    let name = name_of(path);
    if name.starts_with('_')
        && site
            .snapshot
            .paths()
            .any(|path| path.ends_with(".c") || path.ends_with(".cpp") || path.ends_with(".rs"))
        || name.contains("_pb2")
        || name == "_version"
    {
        return Resolution::Unsure("a build may create it".into());
    }
    // A module can put anything under its own name, as `os.path` and `six.moves` show.
    if folders_above(path).any(|parent| site.snapshot.exists(&format!("{parent}.py"))) {
        return Resolution::Unsure("the module above it may provide it".into());
    }
    site.missing_file(&[format!("{path}.py")])
}

/// The folders that could be on `sys.path` and hold a module or package of this name.
fn roots_holding<'a>(site: &'a Site, top: &str) -> Vec<&'a str> {
    let near = folders_above(site.change.path)
        .chain(["src", "lib"])
        .filter(|root| exists(site, &child(root, top)));
    let mut roots: Vec<&str> = near.collect();
    if !roots.iter().any(|root| exists(site, &child(root, &site.module().replace('.', "/")))) {
        let (as_module, as_package) = (format!("/{top}.py"), format!("/{top}/__init__.py"));
        let anywhere = site
            .snapshot
            .paths()
            .filter_map(|path| path.strip_suffix(&as_module).or(path.strip_suffix(&as_package)));
        roots.extend(anywhere.filter(|root| {
            !site.snapshot.exists(&child(root, "__init__.py")) || folder_of(root) == site.folder()
        }));
    }
    roots
}

/// Whether a distribution is likely to install this top-level module: `PyYAML` gives `yaml`, `python-dateutil` `dateutil`.
fn provides(distribution: &str, module: &str) -> bool {
    let fold =
        |name: &str| name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let (whole, module) = (fold(distribution), fold(module));
    let parts: Vec<String> = distribution.split(['-', '_', '.']).map(fold).collect();
    let is_module = |name: &str| {
        name == module
            || name.strip_prefix("py").or(name.strip_suffix("py")) == Some(&module)
            || name.trim_end_matches(char::is_numeric) == module
    };
    is_module(&whole)
        || parts.iter().any(|part| is_module(part))
        || is_module(&parts[1..].concat())
        || is_module(&parts[..parts.len() - 1].concat())
        || PROVIDERS
            .iter()
            .any(|&(provided, provider)| provided == module && whole.starts_with(provider))
}
