"""Times every job beside its peer, in CPU time, and prints Markdown tables. Needs Linux or macOS."""

import argparse
import compileall
import sys
import tempfile
from pathlib import Path

import neuralyst_xl
from benchmarks.speed import commands, targets
from benchmarks.speed.table import print_table

GROUPS = ("targets", "commands", "growth")


def choose(names, group, asked):
    """Groups pick among the tables, and jobs among their rows. Naming none of either picks all."""
    groups, jobs = set(asked) & set(GROUPS), set(asked) - set(GROUPS)
    return [name for name in names if group in (groups or GROUPS) and name in (jobs or names)]


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    choices = [*GROUPS, *targets.JOBS, *commands.JOBS]
    parser.add_argument(
        "--only", nargs="+", choices=choices, default=(), metavar="JOB", help=", ".join(choices)
    )
    parser.add_argument("--rows", type=int, help="in place of each job's usual size")
    parser.add_argument("--folder", type=Path, help="where to keep the inputs, for the next run")
    asked = parser.parse_args()
    compileall.compile_dir(Path(neuralyst_xl.__file__).parent, quiet=1)  # As an install does.
    with tempfile.TemporaryDirectory() as temporary:
        folder = (asked.folder or Path(temporary)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        usual = asked.rows or commands.USUAL_ROWS
        are_met = [
            print_table(targets.measure(folder, choose(targets.JOBS, "targets", asked.only), asked.rows)),
            print_table(commands.measure(folder, choose(commands.JOBS, "commands", asked.only), usual)),
            print_table(commands.measure_growth(folder, choose(commands.JOBS, "growth", asked.only), usual)),
        ]
    sys.exit(0 if all(are_met) else "Some targets are missed.")


if __name__ == "__main__":
    main()
