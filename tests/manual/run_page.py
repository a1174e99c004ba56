"""Runs a page's `python` blocks, and the `$ tsplug` lines of its `console` blocks, in order.

An expression whose comment is a Python literal must have that value.
"""

import ast
import re
import subprocess
import sys
import types
from pathlib import Path


def run_python(code, page, namespace):
    lines = code.splitlines()
    for statement in ast.parse(code).body:
        if not isinstance(statement, ast.Expr):
            exec(compile(ast.Module([statement], []), page, "exec"), namespace)
            continue
        value = eval(compile(ast.Expression(statement.value), page, "eval"), namespace)
        line = lines[statement.end_lineno - 1]
        try:
            promised = ast.literal_eval(line[statement.end_col_offset :].partition("#")[2].strip())
        except SyntaxError, ValueError:
            continue
        assert value == promised, f"{line} gave {value!r}"


def main(page):
    module = sys.modules["page"] = types.ModuleType("page")  # a dataclass looks its module up
    blocks = re.findall(r"^```(python|console)\n(.*?)^```", Path(page).read_text(encoding="utf-8"), re.M | re.S)
    for language, code in blocks:
        if language == "python":
            run_python(code, page, vars(module))
        else:
            for command in re.findall(r"^\$ (tsplug .*)", code.replace("\\\n", " "), re.M):
                subprocess.run(command, shell=True, check=True)


if __name__ == "__main__":
    main(sys.argv[1])
