"""The steps of an eval, for a script such as evals/run_evals.py."""

from cilab.cli import run_and_exit
from cilab.cli.eval import read_options, report, run_trials
from cilab.experiments.suite import load_suite
from cilab.experiments.targets import load_target

__all__ = ["load_suite", "load_target", "read_options", "report", "run_and_exit", "run_trials"]
