"""Show that two checkouts give a user the same results, by their commands alone.

    python benchmarks/same_outputs.py run CHECKOUT OUT [--only search]
    python benchmarks/same_outputs.py compare OUT_A OUT_B

`run` works in OUT/work/<scenario>, and copies what a user would see after each stage to
OUT/kept/<scenario>. `compare` prints how those copies differ, and then exits with 1. Run both
checkouts on one machine and in one environment: others round differently.
"""

import argparse
import shutil
import sys
import time
from pathlib import Path

from same_outputs_differences import differences
from same_outputs_scenarios import SCENARIOS, User

CORPORA = Path(__file__).resolve().parents[2] / "shared/corpora"


def run(checkout: Path, out: Path, corpora: Path, names: list[str]) -> None:
    """Go through some scenarios, each from an empty folder."""
    for name in names:
        work, kept = out / "work" / name, out / "kept" / name
        for folder in (work, kept):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        start = time.monotonic()
        user = User(checkout, work, kept)
        user.check_code()
        SCENARIOS[name](user, corpora)
        print(f"{name}: {time.monotonic() - start:.0f} s", flush=True)


def compare(first: Path, second: Path, names: list[str], tolerance: float) -> int:
    """Print the differences, and return how many there are."""
    count = 0
    for name in names:
        for line in differences(first / "kept" / name, second / "kept" / name, tolerance):
            print(f"{name}/{line}")
            count += 1
    print(f"{count} differences in {', '.join(names)}")
    return count


def main() -> None:
    """Run or compare."""
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    running, comparing = commands.add_parser("run"), commands.add_parser("compare")
    running.add_argument("checkout", type=Path)
    running.add_argument("out", type=Path)
    running.add_argument("--corpora", type=Path, default=CORPORA, help="holds dcase2016 and esc10")
    comparing.add_argument("outs", type=Path, nargs=2)
    comparing.add_argument("--tolerance", type=float, default=0, help="between two numbers")
    for command in (running, comparing):
        command.add_argument("--only", choices=SCENARIOS, action="append", help="may be repeated")
    options = parser.parse_args()

    names = options.only or list(SCENARIOS)
    if options.command == "run":
        run(options.checkout.resolve(), options.out.resolve(), options.corpora, names)
    elif compare(options.outs[0], options.outs[1], names, options.tolerance):
        sys.exit(1)


if __name__ == "__main__":
    main()
