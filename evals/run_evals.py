"""Scores the cases into a pass rate. For the options: python evals/run_evals.py --help"""

from pathlib import Path

from cilab.evals import load_suite, load_target, read_options, report, run_and_exit, run_trials

LAB = Path(__file__).resolve().parent.parent


def main() -> None:
    options = read_options(LAB)

    # Each case is an input, and the properties that any good output has.
    suite = load_suite(options.cases, LAB)

    # The function under test: summarise(), unless --target names another.
    target = load_target(options.target, LAB, options.prompt)

    # A trial is one call, then the case's checks. One that crashes is an error, never a pass.
    results = run_trials(suite, target, options)

    # A low rate is a measurement, not a failure. Only `cilab gate` turns a rate red.
    report(results, options)


if __name__ == "__main__":
    run_and_exit(main)
