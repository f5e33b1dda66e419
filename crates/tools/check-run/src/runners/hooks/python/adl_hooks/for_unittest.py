"""Listens to the result of unittest's outermost suite, whichever runner made it."""

from __future__ import annotations

import os
import sys
import traceback
from typing import Any, Callable, Iterator

from .session import Session, is_armed

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
TESTS_FAILED, NO_TESTS = 1, 5


def install(unittest: Any) -> None:
    program, suite, loader = unittest.TestProgram, unittest.BaseTestSuite, unittest.TestLoader
    run_program, run_suite, matches = program.__init__, suite.__call__, loader._match_path
    # The recorder of a program that is still loading its tests.
    loading: list[Recorder] = []

    def run_recorded_program(*args: Any, **named: Any) -> None:
        if not is_armed():
            run_program(*args, **named)
            return
        recorder, kept_going = Recorder(), False
        session = recorder.session
        loading.append(recorder)
        try:
            run_program(*args, **named)
        except SystemExit as stop:
            is_whole = recorder.is_finished and not recorder.has_unloaded
            kept_going = session.keep_going and is_whole and stop.code == TESTS_FAILED
            if kept_going or (session.picks and stop.code == NO_TESTS):
                raise SystemExit(0) from None
            raise
        finally:
            loading.clear()
            session.end(recorder.is_finished, kept_going)

    def run_recorded_suite(self: Any, result: Any, *args: Any, **named: Any) -> Any:
        is_alone = not loading
        if is_alone and not is_armed():
            return run_suite(self, result, *args, **named)
        recorder = Recorder() if is_alone else loading.pop()
        recorder.listen(self, result)
        try:
            returned = run_suite(self, result, *args, **named)
            recorder.is_finished = not result.shouldStop
            return returned
        finally:
            recorder.flush()
            if is_alone:
                recorder.session.end(recorder.is_finished, False)

    def matches_wanted(self: Any, name: str, path: str, pattern: str) -> bool:
        is_wanted = not loading or loading[0].session.wants_file(path)
        return is_wanted and bool(matches(self, name, path, pattern))

    program.__init__, suite.__call__ = run_recorded_program, run_recorded_suite
    loader._match_path = matches_wanted


def stands_for_module(test: Any) -> bool:
    return type(test).__module__ == "unittest.loader"


def describe(test: Any) -> tuple[str | None, str, str]:
    """The file, the title within it, and the method's name."""
    case = getattr(test, "_testMethodName", str(test))
    if stands_for_module(test):
        stems = [os.path.abspath(os.path.join(top, *case.split("."))) for top in sys.path]
        files = [stem + end for stem in stems for end in (".py", "/__init__.py")]
        file = next(filter(os.path.isfile, files), None)
        return file, "" if file else case, ""
    if hasattr(test, "_dt_test"):
        file, title, case = test._dt_test.filename, test.id(), test.id()
    else:
        file = getattr(sys.modules.get(type(test).__module__), "__file__", None)
        title = f"{type(test).__name__}::{case}"
    return file and os.path.abspath(file), title, case


def cases(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from cases(test) if hasattr(test, "_tests") else [test]


class Recorder:
    def __init__(self) -> None:
        self.session = Session()
        self.is_finished = self.has_unloaded = False
        # By id, described before any test can change the folder or the modules.
        self.known: dict[str, tuple[str | None, str, str]] = {}
        self.waiting: set[str] = set()
        self.current: tuple[str, str, str] | None = None

    def narrow(self, suite: Any) -> None:
        def is_wanted(test: Any) -> bool:
            if hasattr(test, "_tests"):
                self.narrow(test)
                return True
            file, _, case = describe(test)
            return not file or stands_for_module(test) or self.session.wants(file, case)

        suite._tests = list(filter(is_wanted, suite._tests))

    def listen(self, suite: Any, result: Any) -> None:
        if self.session.picks:
            self.narrow(suite)
        if self.session.keep_going:
            result.failfast = False
        self.known = {test.id(): describe(test) for test in cases(suite) if hasattr(test, "id")}
        self.waiting = set(self.known)
        for method in [*OUTCOMES, "stopTest"]:
            if hasattr(result, method):
                setattr(result, method, self.listener(method, getattr(result, method)))

    def listener(self, method: str, original: Callable[..., Any]) -> Callable[..., Any]:
        def listen(test: Any, *details: Any, **named: Any) -> Any:
            if method == "stopTest":
                self.flush()
            elif method != "addSubTest" or details[-1] is not None:
                self.note(test, OUTCOMES[method], message_of(method, details))
            return original(test, *details, **named)

        return listen

    def note(self, test: Any, outcome: str, message: str) -> None:
        if type(test).__name__ == "_ErrorHolder":
            self.note_fixture(test.id(), outcome, message)
            return
        if type(test).__name__ == "_SubTest":
            test = test.test_case
        if stands_for_module(test) and outcome == "failed":
            outcome, self.has_unloaded = "unloaded", True
        if test.id() not in self.known:
            self.known[test.id()] = describe(test)
        if self.current and self.current[0] != test.id():
            self.flush()
        if self.current and self.current[1] == "failed":
            outcome, message = "failed", self.current[2] + message
        self.current = test.id(), outcome, message

    def note_fixture(self, description: str, outcome: str, message: str) -> None:
        """Such as `setUpClass (tests.Cart)`, which decides for all the tests that it keeps back."""
        step, _, owner = description.rstrip(")").partition(" (")
        owned = [name for name in self.known if name.startswith(owner + ".")]
        kept_back = [name for name in owned if name in self.waiting and step.startswith("setUp")]
        for name in kept_back:
            self.waiting.discard(name)
            self.session.test(*self.known[name], outcome, message)
        if not kept_back:
            file = self.known[owned[0]][0] if owned else None
            self.session.test(file, description, "", outcome, message)

    def flush(self) -> None:
        if self.current:
            (name, outcome, message), self.current = self.current, None
            self.waiting.discard(name)
            self.session.test(*self.known[name], outcome, message)


def message_of(method: str, details: tuple[Any, ...]) -> str:
    if method == "addSkip":
        return str(details[0])
    if method == "addExpectedFailure":
        return "expected to fail"
    if method == "addUnexpectedSuccess":
        return "it passed, but is marked as expected to fail"
    if not details:
        return ""
    kind, error, stack = details[-1]
    frames = [step for step in traceback.walk_tb(stack) if "__unittest" not in step[0].f_globals]
    lines = traceback.StackSummary.extract(iter(frames)).format()
    heading = f"{details[0]}\n" if method == "addSubTest" else ""
    return heading + "".join(lines + traceback.format_exception_only(kind, error))
