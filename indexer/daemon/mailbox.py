"""Requests to a daemon, and its replies, as files beside the lock.

Files reach across containers and sandboxes, need no port, and carry the index's own rights.
A request is an empty file named `DAEMON.CLIENT.ACTION`, so a full disk does not block it.
A `rebuild` is preceded by a note of the client's active environment.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from indexer.daemon.errors import DaemonError, describe
from indexer.daemon.holder import new_token, write_json
from indexer.daemon.lock import writer_folder
from indexer.workspace import active_environment

if TYPE_CHECKING:
    from indexer.sync import Update

Action = Literal["update", "rebuild", "stop"]

_SUFFIXES = (".update", ".rebuild", ".stop", ".reply", ".note", ".draft")
_ABANDONED_SECONDS = 60


class Request:
    """The client's side."""

    def __init__(self, database: Path, daemon_token: str, action: Action) -> None:
        self._path = writer_folder(database) / f"{daemon_token}.{new_token()}.{action}"
        self._reply = self._path.with_suffix(".reply")
        self._note = self._path.with_suffix(".note")
        try:
            if action == "rebuild":
                write_json(self._note, active_environment())
            self._path.touch(exist_ok=False)
        except FileNotFoundError:
            pass  # The folder has just been removed, and the daemon's lock with it.
        except OSError as error:
            raise DaemonError(
                f"Cannot reach the daemon through {self._path.parent}: {error.strerror}. "
                "Make that folder writable, and check that its disk has room."
            ) from error

    def __enter__(self) -> "Request":
        return self

    def __exit__(self, *_: object) -> None:
        for path in self._path, self._reply, self._note:
            with suppress(OSError):
                path.unlink()

    def is_open(self) -> bool:
        return os.path.exists(self._path)

    def result(self) -> "Update | None":
        """Return the daemon's update, raise its failure, or return None if it left no reply."""
        from indexer.sync import Update

        try:
            reply = json.loads(self._reply.read_bytes())
        except (OSError, ValueError):
            return None
        if "error" in reply:
            error = DaemonError(reply["error"])
            error.exit_code = reply["exit_code"]
            raise error
        try:
            return Update(**reply)
        except TypeError as error:
            raise DaemonError(
                "The daemon belongs to another version of indexer. Run `indexer stop`."
            ) from error


class Mailbox:
    """The daemon's side."""

    def __init__(self, database: Path, token: str) -> None:
        self._folder = writer_folder(database)
        self._token = token

    def requests(self) -> list[str]:
        return [
            name
            for name in self._names()
            if name.startswith(self._token) and not name.endswith((".reply", ".note"))
        ]

    def active_environment(self, request: str) -> str:
        """That of the client that asks for a rebuild."""
        try:
            return str(json.loads((self._folder / request).with_suffix(".note").read_bytes()))
        except (OSError, ValueError):
            return ""

    def reply(self, requests: list[str], outcome: "Update | Exception") -> None:
        from dataclasses import asdict

        for name in requests:
            request = self._folder / name
            if isinstance(outcome, Exception):
                reply = {"error": describe(outcome), "exit_code": getattr(outcome, "exit_code", 1)}
            else:
                reply = asdict(outcome)
            with suppress(OSError):
                if request.exists():
                    write_json(request.with_suffix(".reply"), reply)
            with suppress(OSError):
                request.unlink()  # Last, because the client takes this as the signal.

    def sweep(self) -> None:
        """Remove what killed processes left behind."""
        requests = self.requests()
        notes = (f"{name.rpartition('.')[0]}.note" for name in requests)
        for name in set(self._names()).difference(requests, notes):
            with suppress(OSError):
                if time.time() - (self._folder / name).lstat().st_mtime > _ABANDONED_SECONDS:
                    (self._folder / name).unlink()

    def _names(self) -> list[str]:
        try:
            return [name for name in os.listdir(self._folder) if name.endswith(_SUFFIXES)]
        except OSError:
            return []
