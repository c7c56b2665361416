"""Run by compile.mjs inside Pyodide: turn each archive of sources into one of bytecode, without docstrings."""

import marshal
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_HEADER = MAGIC_NUMBER + bytes(12)  # no source lies beside it, so no date or hash is compared

if __name__ == "__main__":
    for path in Path("/folder").glob("*.sources"):
        with ZipFile(path) as sources, ZipFile(path.with_suffix(".zip"), "w") as compiled:
            for name in sources.namelist():
                content = sources.read(name)
                if name.endswith(".py"):
                    code = compile(content, name, "exec", dont_inherit=True, optimize=2)
                    name, content = f"{name}c", _HEADER + marshal.dumps(code)
                compiled.writestr(
                    ZipInfo(name), content, ZIP_DEFLATED, 9
                )  # undated, so that it comes out the same
