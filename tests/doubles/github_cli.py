"""This script stands in for the `gh` commands that the workflow uses. Each cache is a file in the folder $CACHES."""

import argparse
import os
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("words", nargs="+")
parser.add_argument("--key", default="")
parser.add_argument("--limit", type=int, default=30)
parser.add_argument("--order", choices=["asc", "desc"], default="desc")
parser.add_argument("--sort", choices=["created_at"])
parser.add_argument("--status", choices=["success"])
for option in ("--ref", "--workflow", "--json", "--jq"):
    parser.add_argument(option)


def main():
    given, caches = parser.parse_args(), Path(os.environ["CACHES"])
    if not (os.environ.get("GH_TOKEN") and "GH_REPO" in os.environ):
        parser.error("The step must set GH_TOKEN and GH_REPO.")
    match given.words:
        case ["cache", "list"]:
            found = sorted(caches.glob(f"{given.key}*"), key=lambda path: path.stat().st_mtime_ns)
            for path in (found if given.order == "asc" else found[::-1])[: given.limit]:
                print(path.name)
        case ["cache", "delete", key]:
            (caches / key).unlink()
        case ["run", "list"]:
            print(os.environ["PASSED_RUN"], end="")
        case _:
            parser.error("The stand-in lacks this command.")


if __name__ == "__main__":
    main()
