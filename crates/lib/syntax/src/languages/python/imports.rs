//! Python: the standard library, the repository's packages, and distributions by the names they are imported as.

use adl_ecosystems::known::python::PYTHON;
use adl_text::paths::{child, folder_of, folders_above, name_of};
use bstr::ByteSlice;

use crate::imports::{ImportSite, Resolution, Resolver, dependencies, is_listed, join, last_word};

pub(super) static RESOLVER: Resolver = Resolver {
    ecosystem: &PYTHON,
    is_standard,
    resolve,
    pattern: "^[[:space:]]*(from|import) +[A-Za-z_][A-Za-z0-9_.]*",
    module_in: last_word,
    also_searched: &[],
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

fn resolve(site: &ImportSite) -> Resolution {
    let module = site.module();
    if module.starts_with('.') {
        return relative(site);
    }
    let top = top_of(module);
    let manifests = site.manifests();
    let is_own = |name: &String| manifests.iter().any(|manifest| manifest.names.contains(name));
    if dependencies(&manifests).any(|name| provides(name, top) && !is_own(name)) {
        return Resolution::Found;
    }
    let (roots, path) = (roots_holding(site, top), module.replace('.', "/"));
    if roots.iter().any(|root| exists(site, &child(root, &path))) {
        return Resolution::Found;
    }
    if let Some(root) =
        roots.iter().find(|root| site.project.exists(&child(root, &format!("{top}/__init__.py"))))
    {
        return if site.is_imported(|known| known == module) {
            Resolution::Found
        } else {
            missing(site, &child(root, &path))
        };
    }
    if site.is_imported(|known| top_of(known) == top) {
        return Resolution::Found;
    }
    if let Some(lock) = lock_file_naming(site, top) {
        return Resolution::Unsure(format!("only {lock} names it"));
    }
    let text = site.text();
    let is_quoted = ['"', '\''].iter().any(|quote| {
        [*quote, '.'].iter().any(|end| text.contains_str(format!("{quote}{top}{end}")))
    });
    let mut above = text.lines().take(site.import.lines.start);
    if (is_quoted && site.is_in_test) || above.any(|line| line.contains_str("sys.path.")) {
        return Resolution::Unsure("the file may put it on the path as it runs".into());
    }
    site.undeclared_by_name(&manifests)
}

fn lock_file_naming(site: &ImportSite, module: &str) -> Option<String> {
    let names_it = |line: &[u8]| {
        let entry = line.strip_prefix(b"name = ").or(line.trim_start().strip_prefix(b"- "));
        let name = entry.and_then(|entry| entry.split(|byte| b"=<>".contains(byte)).next());
        name.is_some_and(|name| provides(&name.to_str_lossy(), module))
    };
    let mut lock_files = site.files_above(|name| LOCK_FILES.contains(&name)).into_iter();
    lock_files.find(|path| site.project.read(path).is_some_and(|text| text.lines().any(names_it)))
}

fn relative(site: &ImportSite) -> Resolution {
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
    let text = site.project.read(&init).filter(|_| init != site.path).unwrap_or_default();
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

fn exists(site: &ImportSite, path: &str) -> bool {
    site.project.is_folder(path)
        || ENDINGS.iter().any(|ending| site.project.exists(&format!("{path}{ending}")))
}

fn missing(site: &ImportSite, path: &str) -> Resolution {
    let name = name_of(path);
    let is_native = |path: &str| [".c", ".cpp", ".rs"].iter().any(|ending| path.ends_with(ending));
    let may_be_compiled = name.starts_with('_') && site.project.paths().any(is_native);
    if may_be_compiled || name.contains("_pb2") || name == "_version" {
        return Resolution::Unsure("a build may create it".into());
    }
    // A module can put anything under its own name, as `os.path` and `six.moves` show.
    if folders_above(path).any(|parent| site.project.exists(&format!("{parent}.py"))) {
        return Resolution::Unsure("the module above it may provide it".into());
    }
    site.missing_file(&[format!("{path}.py")])
}

/// The folders that could be on `sys.path` and hold a module or package of this name.
fn roots_holding<'a>(site: &'a ImportSite, top: &str) -> Vec<&'a str> {
    let near = folders_above(site.path)
        .chain(["src", "lib"])
        .filter(|root| exists(site, &child(root, top)));
    let mut roots: Vec<&str> = near.collect();
    if !roots.iter().any(|root| exists(site, &child(root, &site.module().replace('.', "/")))) {
        let (as_module, as_package) = (format!("/{top}.py"), format!("/{top}/__init__.py"));
        let anywhere = site
            .project
            .paths()
            .filter_map(|path| path.strip_suffix(&as_module).or(path.strip_suffix(&as_package)));
        roots.extend(anywhere.filter(|root| {
            !site.project.exists(&child(root, "__init__.py")) || folder_of(root) == site.folder()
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
