"""Adds a plugin to pytest 4 or later. Its types differ between versions, hence `Any`."""

from __future__ import annotations

import os
import sys
import traceback
from typing import Any, Generator

from pluggy import HookimplMarker

from .session import Session, is_armed

hook = HookimplMarker("pytest")
WORKER = "ADL_TESTS_WORKER"
OK, TESTS_FAILED, NO_TESTS = 0, 1, 5


def install(module: Any) -> None:
    get_config, prepare = module.get_config, module._prepareconfig

    def prepare_with_plugin(*args: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        if not is_armed():
            return prepare(*args, **named)
        # Before any conftest.py is imported, since that may end the process.
        session = Session(keeps_record=not os.environ.pop(WORKER, None))

        def get_config_with_plugin(*args: Any, **named: Any) -> Any:
            module.get_config = get_config
            config = get_config(*args, **named)
            if session.record is not None:
                config.pluginmanager.register(Recorder(session, config), "adl-recorder")
            if session.picks:
                is_old = int(sys.modules["_pytest"].__version__.split(".")[0]) < 7
                narrower = OldNarrower(session) if is_old else NewNarrower(session)
                config.pluginmanager.register(narrower, "adl-narrower")
            return config

        module.get_config = get_config_with_plugin
        try:
            return prepare(*args, **named)
        except Exception as error:
            if isinstance(error, module.ConftestImportFailure):
                session.test(str(error.path), "", "", "unloaded", traceback.format_exc(limit=-3))
            session.end(False, False)
            raise

    module._prepareconfig = prepare_with_plugin


def split(node_id: str) -> tuple[str, str, str]:
    """The file, the title within it, and the function's name."""
    file, _, title = node_id.partition("::")
    return file, title, title.partition("[")[0].rpartition("::")[2]


class Narrower:
    def __init__(self, session: Session) -> None:
        self.session = session

    def ignores(self, path: str) -> bool | None:
        is_module = path.endswith(".py") and os.path.basename(path) != "__init__.py"
        return True if is_module and not self.session.wants_file(path) else None

    @hook(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        def is_wanted(item: Any) -> bool:
            file = getattr(item, "path", None) or item.fspath
            return self.session.wants(str(file), split(item.nodeid)[2])

        items[:] = filter(is_wanted, items)


class NewNarrower(Narrower):
    def pytest_ignore_collect(self, collection_path: object) -> bool | None:
        return self.ignores(str(collection_path))


class OldNarrower(Narrower):
    def pytest_ignore_collect(self, path: object) -> bool | None:
        return self.ignores(str(path))


class Recorder:
    def __init__(self, session: Session, config: Any) -> None:
        self.session, self.config = session, config
        self.running: dict[str, tuple[str, str]] = {}
        self.unloaded: set[str] = set()
        self.reported = self.failures = 0
        self.run: Any = None

    def record(self, node_id: str, outcome: str, message: str) -> None:
        file, title, case = split(node_id)
        root = getattr(self.config, "rootpath", None) or self.config.rootdir
        self.session.test(os.path.join(str(root), file), title, case, outcome, message)

    @hook(hookwrapper=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        if self.session.keep_going:
            config.option.maxfail = 0
            config.option.continue_on_collection_errors = True
        result = yield
        status = None if result.excinfo else result.get_result()
        only_informs = config.option.version or config.option.help
        ran_all = self.run is not None and self.reported >= self.run.testscollected
        is_finished = bool(ran_all or only_informs) and status in (OK, TESTS_FAILED, NO_TESTS)
        # A plugin, such as one for coverage, counts its own complaint among the failures.
        only_tests_failed = ran_all and not self.unloaded and self.run.testsfailed <= self.failures
        kept_going = self.session.keep_going and is_finished and only_tests_failed
        if (kept_going and self.failures and status == TESTS_FAILED) or (
            self.session.picks and status == NO_TESTS
        ):
            result.force_result(OK)
        self.session.end(is_finished, kept_going)

    @hook(hookwrapper=True)
    def pytest_runtestloop(self, session: Any) -> Generator[None, Any, None]:
        self.run = session
        yield

    @hook(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        """Workers collect for themselves, so they narrow too. No test runs in this process."""
        if self.session.picks:
            self.session.rearm()
            self.session.armed[WORKER] = ""
            os.environ[WORKER] = "1"

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed and report.nodeid not in self.unloaded:
            self.unloaded.add(report.nodeid)
            self.record(report.nodeid, "unloaded", str(report.longrepr))
        elif report.skipped:
            self.record(report.nodeid, "skipped", why_skipped(report))

    def pytest_runtest_logreport(self, report: Any) -> None:
        outcome, message = self.running.pop(report.nodeid, ("skipped", "it was not called"))
        if report.failed:
            self.failures += 1
            earlier = message + "\n" if outcome == "failed" else ""
            outcome, message = "failed", earlier + str(report.longrepr)
        elif report.outcome == "rerun":
            return
        elif outcome == "failed" or report.when == "teardown":
            pass
        elif report.skipped or hasattr(report, "wasxfail"):
            outcome, message = "skipped", why_skipped(report)
        elif report.when == "call":
            outcome, message = "passed", ""
        # The report of a worker's crash belongs to no phase.
        if report.when in ("setup", "call"):
            self.running[report.nodeid] = outcome, message
        else:
            self.reported += 1
            self.record(report.nodeid, outcome, message)


def why_skipped(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail: {report.wasxfail}"
    reason = report.longrepr
    return str(reason[-1] if isinstance(reason, (tuple, list)) else reason)
