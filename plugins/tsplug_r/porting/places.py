"""Finds a call in the text of the script. R knows only the statements that are running, and those span lines."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tsplug_r.porting.records import Record

PIPE = r"(?:%>%|\|>)"
ASSIGNED = re.compile(r"\s*([\w.]+)\s*(?:<<?-|=(?!=))(.*)", re.DOTALL)
NOISE = re.compile(r"[\s\"']")  # what R's deparser may write differently


class Place(NamedTuple):
    file: str  # empty for the script itself
    line: int  # 0 if it is not known
    source: str  # the text of that line
    target: str = ""  # the variable that gets the result

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.file else str(self.line or "?")


class Places:
    def __init__(self, script: Path, source: bytes) -> None:
        self._folder = script.absolute().parent
        self._lines = {"": _lines_of(source)}
        self._found: dict[tuple[object, ...], Place] = {}

    def of(self, record: Record) -> Place:
        key = record["name"][0], record["written"][0], tuple(record.get("files", ())), bytes(record.get("spans", b""))
        if key not in self._found:
            spans = record["spans"].astype(int).reshape(-1, 2).tolist() if "spans" in record else []
            self._found[key] = self._search(*key[:2], list(zip(key[2], spans, strict=True)))
        return self._found[key]

    def _search(self, function: str, written: str, statements: list[tuple[str, list[int]]]) -> Place:
        """The innermost mention that reads like the call, else the innermost mention, else the innermost statement."""
        mention = re.compile(rf"(?<![\w.$]){re.escape(function)}(?![\w.])")
        arguments = NOISE.sub("", written.partition("(")[2])
        mentions = []
        for file, (first, last) in statements:
            code = "\n".join(line.partition("#")[0] for line in self._text(file)[first - 1 : last])
            for found in mention.finditer(code):
                before, after = code[: found.start()], code[found.end() :]
                place = self._place(file, first + before.count("\n"))._replace(target=_target(before, after))
                mentions.append((not NOISE.sub("", after).startswith(f"({arguments}"), place))
        if mentions:
            return min(mentions, key=lambda each: each[0])[1]
        return self._place(statements[0][0], statements[0][1][0]) if statements else Place("", 0, written)

    def _place(self, file: str, line: int) -> Place:
        source = "".join(self._text(file)[line - 1 : line]).strip()
        return Place(file and os.path.relpath(file, self._folder), line, source)

    def _text(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = []
            with suppress(OSError):  # the script may have removed a file that it sourced
                self._lines[file] = _lines_of(Path(file).expanduser().read_bytes())
        return self._lines[file]


def _lines_of(source: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in source.splitlines()]


def _target(before: str, after: str) -> str:
    """The variable that is assigned the call itself, or the pipe that the call ends."""
    if not (assigned := ASSIGNED.fullmatch(before)) or re.search(PIPE, after):
        return ""
    return assigned[1] if re.fullmatch(rf"(.*{PIPE})?\s*(\w+::)?", assigned[2], re.DOTALL) else ""
