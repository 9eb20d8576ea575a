"""Answer `initialize` before the SDK is imported, which alone takes about a second.

The SDK then reads the same request, so that it knows the session, and its equal reply is dropped.
Any other opening is left to it. A test compares the two replies for each version.
"""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

NAME = "indexer"
INSTRUCTIONS = """\
The call graph of a Python workspace, with each call resolved to its definitions. It is always \
current: every answer includes all saved files.
A `symbol` is a name (`Cart.total`), a dotted name, `path:name`, `path:line`, a `chunk_id`, or an \
outside name (`subprocess.run`). A call's confidence is certain, probable (derived from types or \
flow) or possible (a guess by name, hidden unless `min_confidence` asks).
Before concluding that nothing calls a symbol, read `hidden` and `notices`. Where a notice names a \
flag, such as --min-confidence, pass the argument of that name. Pass `next_offset` as `offset` for \
the next page.\
"""
VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_CAPABILITIES = {
    "prompts": {"listChanged": False},
    "resources": {"listChanged": False, "subscribe": False},
    "tools": {"listChanged": False},
}


@contextmanager
def greeted() -> Iterator[None]:
    """Greet the client. Inside the block, the standard streams are as if that had not happened."""
    stdin, stdout = sys.stdin, sys.stdout
    opening = stdin.buffer.readline()
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Replayed(opening, stdin.buffer)))
    if reply := reply_to(opening):
        stdout.buffer.write(json.dumps(reply).encode() + b"\n")
        stdout.buffer.flush()
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_WithoutReply(reply["id"], stdout.buffer)))
    try:
        yield
    finally:
        sys.stdin, sys.stdout = stdin, stdout


def reply_to(opening: bytes) -> dict[str, Any] | None:
    try:
        request = json.loads(opening.decode())
    except (ValueError, RecursionError):
        return None
    match request:
        case {
            "jsonrpc": "2.0",
            "id": int() | str() as number,
            "method": "initialize",
            "params": {
                "protocolVersion": version,
                "capabilities": {},
                "clientInfo": {"name": str(), "version": str()},
            },
        } if version in VERSIONS:
            result = {
                "protocolVersion": version,
                "capabilities": _CAPABILITIES,
                "serverInfo": {"name": NAME, "version": ""},
                "instructions": INSTRUCTIONS,
            }
            return {"jsonrpc": "2.0", "id": number, "result": result}
    return None


class _Replayed(io.RawIOBase):
    def __init__(self, first_line: bytes, rest: BinaryIO) -> None:
        self._line = io.BytesIO(first_line)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._line.read(len(buffer)) or self._rest.readline(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _WithoutReply(io.RawIOBase):
    def __init__(self, number: int | str, wire: BinaryIO) -> None:
        self._awaited: int | str | None = number
        self._wire = wire
        self._unfinished = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        *lines, self._unfinished = (self._unfinished + bytes(data)).split(b"\n")
        for line in lines:
            if self._awaited is not None and json.loads(line).get("id") == self._awaited:
                self._awaited = None
            else:
                self._wire.write(line + b"\n")
        self._wire.flush()
        return len(data)
