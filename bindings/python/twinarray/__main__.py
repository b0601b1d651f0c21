"""Runs a Python script, and prints which of its lines moved data or fell back to NumPy."""

import argparse
import runpy
import sys
from pathlib import Path

from ._errors import FormatError
from ._report import print_report, save_report, time_transfers


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m twinarray", description=__doc__)
    parser.add_argument(
        "-o", "--output", type=Path, help="save the report as .txt, .json or .html instead"
    )
    parser.add_argument("script", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the script's own")
    options = parser.parse_args()
    if not options.script.exists():
        parser.error(f"there is no file {options.script}")
    output = options.output and options.output.resolve()  # The script may change folder.
    if output and output.suffix not in (".txt", ".json", ".html"):
        parser.error(f"the report is saved as .txt, .json or .html, not as {output.name}")
    if output and not output.parent.is_dir():
        parser.error(f"there is no folder {output.parent}")

    sys.argv = [str(options.script), *options.arguments]
    sys.path[0] = str(options.script.resolve().parent)
    time_transfers()
    try:
        runpy.run_path(str(options.script), run_name="__main__")
    finally:
        if not output:
            print_report()
        else:
            try:
                save_report(output)
            except FormatError as cause:
                print_report()
                sys.exit(str(cause))


if __name__ == "__main__":
    main()
