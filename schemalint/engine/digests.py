"""The one hash function of the cache and the fingerprints."""

from __future__ import annotations

# The same function as in `hashlib`, which takes 5 ms to load OpenSSL.
from _blake2 import blake2b

from schemalint.model.span import InputError
from schemalint.sources import Sources


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()


def digest_of(path: str, sources: Sources) -> str:
    """Of a file's content, or else the reason why it has none."""
    try:
        return digest(sources.read(path))
    except InputError as error:
        return error.problem.message
