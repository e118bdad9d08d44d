"""From a file's bytes to text, and which syntax the text is in."""

import re
from pathlib import PurePosixPath
from typing import Literal

from scorer.problems import Refusal

Syntax = Literal["records", "xml", "delimited"]

_BY_SUFFIX: dict[str, Syntax] = {".json": "records", ".jsonl": "records", ".ndjson": "records", ".xml": "xml"}
_JSON = re.compile(r'\s*+(\{\s*+"|\[[ \n]*+(["\[{\d-]|null))')
_PYTHON = re.compile(r"\s*+[^\n\"']*+'|\[[^\n]*?\]\t")  # single quotes, or a list as a first cell
_XML = re.compile(r"\s*+(<\?xml|<[\w!][^\t\n>]*+>\s*+<)")
_SAVE_AGAIN = "Save it again as UTF-8: 'CSV UTF-8' in a spreadsheet, encoding='utf-8' in Python."


def decode(data: bytes) -> str:
    """The text, with every line ending in \\n. U+0085 and U+2028 do not end a line."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        byte = error.object[error.start]
        raise Refusal("not-utf8", f"Byte 0x{byte:02X} is not UTF-8. {_SAVE_AGAIN}", line) from None
    if b"\r" in data:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if b"\0" in data:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Refusal("not-utf8", f"Found a zero byte, which UTF-8 text does not have. {_SAVE_AGAIN}", line)
    if not text or text.isspace():
        raise Refusal("empty-file", "The file is empty. Check that the export finished, and write it again.")
    return text


def _is_python(text: str) -> bool:
    return bool(_PYTHON.match(text[:10_000]))


def syntax_of(name: str, text: str) -> Syntax:
    sniffed: Syntax = (
        "records"
        if _JSON.match(text) and not _is_python(text)
        else "xml"
        if _XML.match(text)
        else "delimited"
    )
    return _BY_SUFFIX.get(PurePosixPath(name).suffix.lower(), sniffed)
