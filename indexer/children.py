"""Run one of our modules in a child process, and talk to it over a pipe of its own.

Not multiprocessing, which would import the caller's main module in each child.
"""

import os
import struct
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

# What comes before this line on a child's output was printed while Python started.
_OPENING = b"\0indexer: the pipe is open\0\n"
_SIZE = struct.Struct("Q")
_PIPE_BYTES = 1 << 20
_COMPLAINT_LINES = 40
_EXIT_SECONDS = 5.0


def start_python(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Run `module` of this very copy of indexer. `options` are Popen's."""
    home = str(Path(__file__).parents[1])
    script = (
        f"import runpy, sys; sys.path.insert(0, {home!a}); import indexer; "
        f"sys.path.append(sys.path.pop(0)); runpy.run_module({module!a}, None, '__main__')"
    )
    options.setdefault("creationflags", getattr(subprocess, "CREATE_NO_WINDOW", 0))
    return subprocess.Popen(
        # -P keeps the current folder off the path, so no workspace can stand in for a module.
        [sys.executable, "-P", "-c", script, *arguments],
        cwd=Path(sys.executable).parent,  # Not the workspace, which must stay removable.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(_python_path())},
        **options,
    )


def _python_path() -> Iterator[str]:
    """PYTHONPATH as this process read it, for a child that starts in another folder."""
    variable = "" if sys.flags.ignore_environment else os.environ.get("PYTHONPATH", "")
    for entry in variable.split(os.pathsep) if variable else ():
        with suppress(FileNotFoundError):  # The current folder is gone.
            # After a change of folder, a relative entry names another one, perhaps the workspace.
            if os.path.isabs(entry) or os.path.abspath(entry) in sys.path:
                yield os.path.abspath(entry)


class Child:
    """The parent's end. `receive` gets each message on another thread, and None at the end."""

    def __init__(self, module: str, receive: Callable[[bytes | None], None]) -> None:
        pipe = subprocess.PIPE
        self._process = process = start_python(module, stdin=pipe, stdout=pipe, stderr=pipe)
        assert process.stdin and process.stdout and process.stderr
        self._requests = process.stdin
        _widen(process.stdin)
        _widen(process.stdout)
        self._complaints: deque[bytes] = deque(maxlen=_COMPLAINT_LINES)
        self._scribe = threading.Thread(target=self._note, args=(process.stderr,), daemon=True)
        self._scribe.start()
        threading.Thread(target=_listen, args=(process.stdout, receive), daemon=True).start()

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # A child's death shows in its replies.
            _write(self._requests, message)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._requests.close()

    def cause_of_end(self) -> str:
        """Why the pipe closed. With INDEXER_DEBUG, this holds the child's traceback."""
        try:
            code = self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "it stopped answering"
        self._scribe.join(_EXIT_SECONDS)
        text = b"".join(self._complaints.copy()).decode(errors="replace").strip()
        if text and os.environ.get("INDEXER_DEBUG"):
            return text
        if code < 0:
            return f"signal {-code}, perhaps for lack of memory"
        return text.splitlines()[-1] if text and code == 1 else f"exit code {code}"

    def _note(self, stream: IO[bytes]) -> None:
        with stream, suppress(OSError):
            self._complaints.extend(stream)


class Pipe:
    """The child's end. It takes over standard input and output, so that no print can reach it."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "r+b") as nothing:
            os.dup2(nothing.fileno(), 0)
            os.dup2(nothing.fileno(), 1)
        self._replies.write(_OPENING)

    def requests(self) -> Iterator[bytes]:
        """These end when the parent does, however it ends."""
        return _read(self._requests)

    def send(self, message: bytes) -> None:
        try:
            _write(self._replies, message)
        except OSError:
            os._exit(0)  # The parent is gone.


def _write(stream: IO[bytes], message: bytes) -> None:
    stream.write(_SIZE.pack(len(message)))
    stream.write(message)
    stream.flush()


def _read(stream: IO[bytes]) -> Iterator[bytes]:
    with suppress(OSError, struct.error):
        while True:
            (size,) = _SIZE.unpack(stream.read(_SIZE.size))
            message = stream.read(size)
            if len(message) < size:
                return
            yield message


def _listen(stream: IO[bytes], receive: Callable[[bytes | None], None]) -> None:
    try:
        with stream, suppress(OSError):
            if any(line.endswith(_OPENING) for line in stream):
                for message in _read(stream):
                    receive(message)
    finally:
        receive(None)


def _widen(pipe: IO[bytes]) -> None:
    """Let a writer go on while its reader waits for a core."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
