//! pytest and unittest: a `sitecustomize` adds a hook to each as it is imported.

use anyhow::Result;

use super::folder::Folder;

const ARM: &str = r"export PYTHONPATH=$ADL_TESTS/python${PYTHONPATH:+:$PYTHONPATH}
wrap rearm.sh python python3 pytest py.test coverage uv poetry pipenv pdm hatch tox
";
const HOOKS: [(&str, &str); 5] = [
    ("sitecustomize.py", include_str!("hooks/python/sitecustomize.py")),
    ("adl_hooks/__init__.py", include_str!("hooks/python/adl_hooks/__init__.py")),
    ("adl_hooks/session.py", include_str!("hooks/python/adl_hooks/session.py")),
    ("adl_hooks/for_pytest.py", include_str!("hooks/python/adl_hooks/for_pytest.py")),
    ("adl_hooks/for_unittest.py", include_str!("hooks/python/adl_hooks/for_unittest.py")),
];

pub(super) fn arm(folder: &Folder) -> Result<String> {
    for (name, content) in HOOKS {
        folder.write(&format!("python/{name}"), content)?;
    }
    Ok(ARM.into())
}

/// `PYTHONPATH=src .venv/bin/pytest` would drop the hooks, and pass no wrapper that puts them back.
pub(super) fn keeping_hooks(command: &str) -> String {
    match command.strip_prefix("PYTHONPATH=") {
        Some(rest) => format!("PYTHONPATH=$ADL_TESTS/python:{rest}"),
        None => command.to_owned(),
    }
}
