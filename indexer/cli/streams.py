"""Guard the standard streams, any of which can be closed, full, or without a reader.

Invariants: a failure of standard output is an OutputError, and one of standard error is ignored,
so that it changes neither the work nor the exit code.
"""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO


class OutputError(OSError):
    """Standard output cannot be written to. It has no errno, as click would act on EPIPE."""

    def __init__(self, cause: OSError) -> None:
        # Windows reports a pipe without a reader as EINVAL.
        self.is_reader_gone = isinstance(cause, ConnectionError) or (
            sys.platform == "win32" and cause.errno == errno.EINVAL
        )
        reason = "it is closed" if cause.errno == errno.EBADF else cause.strerror
        super().__init__(f"Cannot write to standard output: {reason}. Send it elsewhere.")


class _Guarded(io.RawIOBase):
    def __init__(self, stream: TextIO, *, is_lossy: bool) -> None:
        self._stream = stream  # Its end would close the file.
        self._file: Any = getattr(stream.buffer, "raw", stream.buffer)
        self.is_lossy = is_lossy

    def as_text(self) -> TextIO:
        return io.TextIOWrapper(
            io.BufferedWriter(self),
            self._stream.encoding,
            "backslashreplace",  # A console that cannot show a name gets an escape, not a crash.
            line_buffering=self.is_lossy or self.isatty(),
        )

    @property
    def name(self) -> Any:
        return self._stream.name

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()

    def write(self, data: Any) -> int:
        try:
            while (written := self._file.write(data)) is None:  # A full, non-blocking pipe.
                import select

                select.select([], [self], [])
        except OSError as error:
            if self.is_lossy:
                return len(data)
            raise OutputError(error) from error
        return int(written)


@contextmanager
def guarded() -> Iterator[None]:
    """Replace the streams, before any file is opened that could take a closed one's number."""
    # Opened for reading, the stand-in for an output fails each write as a closed one does.
    stand_ins = [
        os.open(os.devnull, os.O_RDONLY) if stream is None else -1
        for stream in (sys.stdin, sys.stdout, sys.stderr)
    ]
    sys.stdin = sys.stdin or os.fdopen(stand_ins[0])
    output = _Guarded(_flushed(sys.stdout or os.fdopen(stand_ins[1], "w")), is_lossy=False)
    errors = _Guarded(_flushed(sys.stderr or os.fdopen(stand_ins[2], "w")), is_lossy=True)
    sys.stdout, sys.stderr = output.as_text(), errors.as_text()
    try:
        yield
    finally:
        output.is_lossy = True  # Or Python would fail on the same text again as it exits.


def write_for_programs() -> None:
    """From here on the output is data, which an escape would corrupt. So a pipe gets UTF-8."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)


def _flushed(stream: TextIO) -> TextIO:
    """Python may have printed as it started."""
    descriptor, encoding = stream.fileno(), stream.encoding
    try:
        stream.flush()
    except OSError:
        with suppress(OSError):
            stream.close()  # This drops that text, and leaves the descriptor open.
        return os.fdopen(descriptor, "w", encoding=encoding, closefd=False)
    return stream
