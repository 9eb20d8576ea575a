"""Facts as bytes. The format is typed and runs no code, since an index can come with a checkout."""

import zlib
from functools import cache
from typing import Any

from msgspec import msgpack

from indexer.languages import language_of_source
from indexer.languages.interface import Language

# Compressing takes three times as long as encoding, and small Facts gain the least from it.
_MAX_UNCOMPRESSED = 48 * 1024
_ZLIB_START = b"x"  # No MessagePack map or array starts so.

_encode = msgpack.Encoder().encode


def encode(facts: object | None) -> bytes:
    packed = _encode(facts)
    return zlib.compress(packed, 1) if len(packed) > _MAX_UNCOMPRESSED else packed


def decode(path: str, encoded: bytes) -> Any:
    return _decoder(language_of_source(path)).decode(_packed(encoded))


def decode_declarations(language: Language, encoded: bytes) -> Any:
    return msgpack.decode(_packed(encoded), type=language.analysis().declarations_type | None)


def _packed(encoded: bytes) -> bytes:
    return zlib.decompress(encoded) if encoded.startswith(_ZLIB_START) else encoded


@cache
def _decoder(language: Language) -> msgpack.Decoder[Any]:
    return msgpack.Decoder(language.analysis().facts_type | None)
