"""One start of a runner: what is wanted of it, and its record."""

from __future__ import annotations

import os

# Bound now, since tests replace these.
from json import dumps, load
from os import write
from os.path import realpath

LONGEST_MESSAGE = 20_000


def is_armed() -> bool:
    return bool(os.environ.get("ADL_TESTS"))


class Session:
    """While it lasts, the hooks are off for every runner that a test starts."""

    def __init__(self, keeps_record: bool = True) -> None:
        """A worker keeps no record, since its parent does."""
        folder = os.environ["ADL_TESTS"]
        with open(os.path.join(folder, "wanted.json"), encoding="utf-8") as file:
            wanted = load(file)
        self.keep_going: bool = wanted["keep_going"]
        self.picks: dict[str, set[str | None]] = {}
        for pick in wanted["only"]:
            path = os.path.join(wanted["root"], pick["file"])
            self.picks.setdefault(path, set()).add(pick["case"])
        self.record: int | None = None
        if keeps_record:
            path = os.path.join(folder, "records", "python", os.urandom(8).hex())
            self.record = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        if self.picks:
            self.write(event="narrowed")
        self.armed = {"ADL_TESTS": os.environ.pop("ADL_TESTS")}
        for name in ("PATH", "PYTHONPATH"):
            if name in os.environ:
                self.armed[name] = os.environ.pop(name)
                entries = self.armed[name].split(os.pathsep)
                own = [entry for entry in entries if os.path.dirname(entry) != folder]
                if own:
                    os.environ[name] = os.pathsep.join(own)

    def rearm(self) -> None:
        folder = self.armed["ADL_TESTS"]
        entries = [os.path.join(folder, "python"), os.environ.get("PYTHONPATH", "")]
        os.environ.update(ADL_TESTS=folder, PYTHONPATH=os.pathsep.join(filter(None, entries)))

    def wants_file(self, file: str) -> bool:
        return not self.picks or realpath(file) in self.picks

    def wants(self, file: str, case: str) -> bool:
        return not self.picks or bool(self.picks.get(realpath(file), set()) & {None, case})

    def test(self, file: str | None, title: str, case: str, outcome: str, message: str) -> None:
        if len(message) > 2 * LONGEST_MESSAGE:
            message = message[:LONGEST_MESSAGE] + message[-LONGEST_MESSAGE:]
        self.write(
            event="test", file=file, title=title, case=case, outcome=outcome, message=message
        )

    def end(self, is_finished: bool, kept_going: bool) -> None:
        self.write(event="end", is_finished=is_finished, kept_going=kept_going)
        # A script may start a runner again.
        os.environ.update(self.armed)

    def write(self, **event: object) -> None:
        if self.record is not None:
            line = dumps(event, ensure_ascii=False) + "\n"
            write(self.record, line.encode("utf-8", "replace"))
