"""Write a site's files, and touch no others."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_RECORD = ".wdro-viz.json"  # the files that publishing wrote


def written_in(folder: Path) -> set[str]:
    """The files of an earlier publishing. A folder that holds anything else, and none of these, is refused."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a new or empty folder.")
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        listed = json.loads((folder / _RECORD).read_bytes())["written by wdro-viz publish"]
        return {name for name in listed if (folder / name).resolve().is_relative_to(folder.resolve())}
    if any(folder.glob("*")):
        raise ValueError(f"{folder} holds files that wdro-viz did not write. Name a new or empty folder.")
    return set()


def _record(folder: Path, names: set[str]) -> None:
    (folder / _RECORD).write_text(
        json.dumps({"written by wdro-viz publish": sorted(names)}), encoding="utf-8"
    )


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace the last publishing with this one. What was added since, such as a CNAME, stays."""
    before = written_in(folder)
    if others := [name for name in files if name not in before and (folder / name).exists()]:
        raise ValueError(
            f"{folder / others[0]} was not written by wdro-viz. Move it away, and publish again."
        )
    folder.mkdir(parents=True, exist_ok=True)
    _record(folder, before | files.keys())  # first, so that a run that is cut short can be repeated
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in before - files.keys():
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # it is not empty yet
                (folder / parent).rmdir()
    _record(folder, set(files))
