"""Open a user's file, and tell what it holds from its content."""

import hashlib
import re
from io import BufferedReader
from pathlib import Path
from typing import Literal

from formantstat.errors import InputError

Kind = Literal["audio", "praat", "text", "spreadsheet", "parquet", "r"]

_SIGNATURES: tuple[tuple[Kind, tuple[bytes, ...]], ...] = (
    ("audio", (b"NIST_1A", b"#!AMR", b"RIFF", b"OggS", b"fLaC")),
    ("parquet", (b"PAR1",)),
    ("spreadsheet", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")),
    ("r", (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"RDX2\n", b"RDX3\n", b"X\n\x00\x00")),
)


def open_input(path: Path) -> BufferedReader:
    """The file opened for reading, or an error that says why it cannot be."""
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the name and the folder.")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Name a file.")
        if path.stat().st_size == 0:
            raise InputError(f"{path} is empty (0 bytes). Copy or export it again.")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file and its rights.") from None


def file_kind(path: Path) -> Kind:
    """What the first bytes say that the file is. Unknown binary files are left to the audio decoder."""
    with open_input(path) as file:
        head = file.read(4096)
    if re.match(rb'.{0,3}(File type = "ooTextFile|ooBinaryFile)', head[:80].replace(b"\0", b""), re.DOTALL):
        return "praat"
    for kind, signatures in _SIGNATURES:
        if head.startswith(signatures):
            return kind
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or not re.search(rb"[\x00-\x08\x0e-\x19]", head):
        return "text"
    return "audio"


def file_sha256(path: Path) -> str:
    """The SHA-256 of the file's bytes."""
    with open_input(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_larger(path: Path, limit: int, what: str) -> None:
    """Stop before reading a file that is past its limit in bytes."""
    if path.stat().st_size > limit:
        raise InputError(f"{path} is larger than the limit of {limit / 1e6:,.0f} MB for {what}. Split it.")
