"""The `wdro-viz` command."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

LESSON_VARIABLE, CLASSROOM_VARIABLE = "WDRO_VIZ_LESSON", "WDRO_VIZ_CLASSROOM"


def app_path() -> Path:
    """app.py inside an installed wheel, or else beside the package in a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def _checked_lesson(parser: argparse.ArgumentParser, path: Path) -> bytes:
    from wdro_viz.lessons import MAX_BYTES, check_numbers, read_lesson

    try:
        with path.open("rb") as file:
            check_numbers(read_lesson(content := file.read(MAX_BYTES + 1)))
    except (OSError, ValueError) as error:
        parser.exit(2, f"wdro-viz: cannot use {path}: {error}\n")
    return content


def publish(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="wdro-viz publish",
        description="Write the app as a folder that any static host can serve. It needs Node.js.",
    )
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="new, empty, or written by this command before"
    )
    parser.add_argument("--lesson", type=Path, metavar="FILE", help="open on this lesson")
    options = parser.parse_args(arguments)
    from wdro_viz.site.publish import publish

    print("Publishing, which takes about half a minute…", flush=True)
    try:
        publish(options.folder, options.lesson and _checked_lesson(parser, options.lesson))
    except (OSError, ValueError) as error:
        parser.exit(2, f"wdro-viz: cannot publish: {error}\n")
    look = shlex.join(["python3", "-m", "http.server", "-b", "127.0.0.1", "-d", str(options.folder)])
    print(f"The site is in {options.folder}. To see it, run\n  {look}\nand open http://127.0.0.1:8000")


def streamlit_arguments(arguments: Sequence[str] | None = None) -> list[str]:
    parser = argparse.ArgumentParser(
        prog="wdro-viz",
        description="Open the dashboard on Wasserstein distributionally robust learning.",
        epilog="Other options, such as --server.port 8600, go to Streamlit. "
        "wdro-viz publish DIR writes a site that needs no server.",
        allow_abbrev=False,
    )
    parser.add_argument("--lesson", type=Path, metavar="FILE", help="open on this lesson")
    parser.add_argument(
        "--classroom", action="store_true", help="let the local network in, to explore and vote"
    )
    options, passed_on = parser.parse_known_args(arguments)

    if options.lesson:
        _checked_lesson(parser, options.lesson)
        os.environ[LESSON_VARIABLE] = str(options.lesson.resolve())
    ours = []
    if options.classroom:
        from wdro_viz.network import local_addresses

        if not (found := local_addresses()):
            parser.exit(2, "wdro-viz: this computer is on no network. Join one, or leave out --classroom.\n")
        print("Classroom mode: anyone on this network can open the app.")
        if len(found) > 1:
            others = ", ".join(f"{address} ({name})" for address, name in found[1:])
            print(
                f"It is on {found[0][1]}. If the room cannot reach it, add --browser.serverAddress with {others}."
            )
        os.environ[CLASSROOM_VARIABLE] = "1"
        ours = ["--server.address", "0.0.0.0", "--browser.serverAddress", found[0][0]]
    return ["run", str(app_path()), *ours, *passed_on]


def main() -> None:
    if sys.argv[1:2] == ["publish"]:
        return publish(sys.argv[2:])
    arguments = streamlit_arguments()
    from streamlit.web import cli

    return cli.main(arguments, prog_name="wdro-viz")
