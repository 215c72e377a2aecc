"""Results as JUnit XML: one test for each trial."""

from xml.etree.ElementTree import Element, SubElement, tostring

from cilab.escaping import printable
from cilab.experiments.results import Results
from cilab.report_files import XML_SIGNATURE


def junit_xml(*runs: Results) -> str:
    root = Element("testsuites")
    for results in runs:
        counts, experiment = results.counts, results.experiment
        suite = SubElement(
            root,
            "testsuite",
            name=experiment.name,
            tests=str(counts.total),
            failures=str(counts.failed),
            errors=str(counts.errors),
            time=f"{sum(results.seconds):.3f}",
        )
        for trial in experiment.trials():
            name = trial.case if experiment.plan.repeats == 1 else f"{trial.case} [{trial.repeat}]"
            test = SubElement(
                suite, "testcase", classname="evals", name=name, time=f"{trial.seconds:.3f}"
            )
            if not trial.passed:
                problem = SubElement(test, "error" if trial.error else "failure")
                problem.set("message", printable(trial.reason))
                problem.text = printable(trial.output[:10_000])
    return XML_SIGNATURE + tostring(root, encoding="unicode")
