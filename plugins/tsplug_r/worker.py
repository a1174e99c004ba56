"""The child process that hosts R. It runs under R's own Python, so it imports only rpy2 and the standard library.

A request is (code, variables) and a reply is (result, printed text), both pickled built-in types.
An R value is None or (type, values, attributes), with the numbers as raw bytes.
"""

import os
import pickle
import queue
import shutil
import threading
from pathlib import Path
from typing import Any, BinaryIO

from rpy2 import rinterface as r
from rpy2.rinterface_lib import callbacks, embedded

NUMBERS: dict[str, Any] = {
    "double": (r.FloatSexpVector, "d"),
    "integer": (r.IntSexpVector, "i"),
    "logical": (r.BoolSexpVector, "i"),
}
NUMBER_TYPES = {r.RTYPES.REALSXP: "double", r.RTYPES.INTSXP: "integer", r.RTYPES.LGLSXP: "logical"}


def into_r(value: Any) -> Any:
    if value is None:
        return r.NULL
    kind, values, attributes = value
    if kind == "list":
        vector = r.ListSexpVector([into_r(each) for each in values])
    elif kind == "character":
        vector = r.StrSexpVector([r.NA_Character if each is None else each for each in values])
    else:
        vector_class, layout = NUMBERS[kind]
        vector = vector_class.from_memoryview(memoryview(values).cast(layout)) if values else vector_class([])
    for name, attribute in sorted(attributes.items(), key=lambda item: item[0] != "dim"):  # R checks the rest by it
        # Not as a slot: only this marks a classed vector as an object, so that `[` and `+` find its methods.
        vector = r.baseenv["attr<-"](vector, name, into_r(attribute))
    return vector


def out_of_r(vector: Any) -> Any:
    """Functions, calls and environments become None."""
    values: Any
    if vector.typeof == r.RTYPES.VECSXP:
        kind, values = "list", [out_of_r(each) for each in vector]
    elif vector.typeof == r.RTYPES.STRSXP:
        kind, values = "character", [None if each is r.NA_Character else each for each in vector]
    elif vector.typeof in NUMBER_TYPES:
        kind, values = NUMBER_TYPES[vector.typeof], vector.memoryview().tobytes("A") if len(vector) else b""
    else:
        return None
    return kind, values, {name: out_of_r(vector.do_slot(name)) for name in vector.list_attrs()}


def read_until_closed(pipe: BinaryIO, requests: queue.SimpleQueue[Any], scratch: str) -> None:
    """End the process when the parent closes the pipe or dies, even while R computes."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def serve(pipe: BinaryIO, replies: BinaryIO) -> None:
    printed: list[str] = []
    callbacks.consolewrite_print = printed.append
    callbacks.consoleread = lambda prompt: "\n"
    embedded.set_initoptions(("tsplug", "--quiet", "--no-save", "--no-restore", "--no-init-file"))
    r.initr(interactive=False)
    for script in sorted(Path(__file__).with_name("R").glob("*.R")):
        r.evalr(script.read_text(encoding="utf-8"))
    evaluate = r.globalenv["evaluate"]
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    scratch = r.baseenv["tempdir"]()[0]
    threading.Thread(target=read_until_closed, args=(pipe, requests, scratch), daemon=True).start()
    while True:
        code, variables = requests.get()
        try:
            result = out_of_r(evaluate(r.StrSexpVector([code]), into_r(variables)))
        except (UnicodeError, RecursionError, embedded.RRuntimeError) as error:
            result = out_of_r(r.globalenv["failure"](r.StrSexpVector([f"a value cannot be converted: {error}"])))
        pickle.dump((result, "".join(printed)), replies, protocol=4)
        replies.flush()
        printed.clear()


if __name__ == "__main__":
    # R and the programs that it starts must neither read the requests nor print into the replies.
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    serve(*pipes)
