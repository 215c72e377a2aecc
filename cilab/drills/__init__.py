"""Runs a workflow for real, on act, once clean and once under each fault.

The names below are the public ones. Each is imported when it is first used, because every
process inside a drill imports this package too.
"""

TYPE_CHECKING = False  # importing typing would cost each of those processes more than the rest
if TYPE_CHECKING:
    from cilab.drills.drill import Drill as Drill
    from cilab.drills.faults import DRILL_FAULTS as DRILL_FAULTS
    from cilab.drills.judging import CLEAN as CLEAN
    from cilab.drills.judging import GREEN as GREEN
    from cilab.drills.judging import RED as RED
    from cilab.drills.judging import Scenario as Scenario
    from cilab.drills.names import CHECKS as CHECKS
    from cilab.drills.names import EVALS as EVALS
    from cilab.drills.names import LINT as LINT
    from cilab.drills.names import REVIEW as REVIEW
    from cilab.drills.names import SECRETS as SECRETS
    from cilab.drills.names import TESTS as TESTS
    from cilab.drills.protocol import CannotDrill as CannotDrill
    from cilab.drills.supporting import SUPPORTING_FOLDERS as SUPPORTING_FOLDERS
    from cilab.drills.supporting import is_supporting_file as is_supporting_file
    from cilab.drills.workflows import Workflow as Workflow
    from cilab.drills.workflows import parse_workflow as parse_workflow
else:
    _NAMES_BY_MODULE = {
        "drill": ["Drill"],
        "faults": ["DRILL_FAULTS"],
        "judging": ["CLEAN", "GREEN", "RED", "Scenario"],
        "names": ["CHECKS", "EVALS", "LINT", "REVIEW", "SECRETS", "TESTS"],
        "protocol": ["CannotDrill"],
        "supporting": ["SUPPORTING_FOLDERS", "is_supporting_file"],
        "workflows": ["Workflow", "parse_workflow"],
    }

    def __getattr__(name: str) -> object:
        import importlib

        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
