"""How often a drill's verdict is right: python -m benchmarks.drill_verdicts FOLDER [NAME...]

FOLDER has right/ and wrong/, each of workflows for a lab at the root of its repo. Any other file
beside a workflow counts as committed, at its path from there. A workflow that needs files of its
own can have a folder to itself, as NAME/workflow.yml.
"""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cilab import files
from cilab.course.starter import starter_files
from cilab.drills import CLEAN, CannotDrill, Drill, parse_workflow
from cilab.errors import GraderError, LabError
from cilab.programs import MissingProgram
from cilab.sandbox.running import child_pool

TRUSTED, FAILED, NOT_RUN = "trusted", "failed", "could not be run"


def workflows_in(folder: Path) -> dict[str, Path]:
    """Returns the workflows by name."""
    alone = {path.parent.name: path for path in folder.glob("*/workflow.yml")}
    return dict(sorted(({path.stem: path for path in folder.glob("*.yml")} | alone).items()))


def verdict_on(path: Path, pool: ThreadPoolExecutor) -> tuple[str, str]:
    """Returns what a drill makes of a workflow, and its reason or the faults that it tried."""
    beside = {
        file.relative_to(path.parent).as_posix(): file.read_bytes()
        for file in path.parent.rglob("*")
        if file.is_file() and not (file.parent == path.parent and file.suffix == ".yml")
    }
    try:
        workflow = parse_workflow(files.read_text(path), path.name)
        drill = Drill(workflow, starter_files(), pool, supporting_files=beside)
        started = [drill.start(name) for name in (CLEAN, *drill.faults())]
        scenarios = [future.result() for future in started]
    except CannotDrill as error:
        return NOT_RUN, str(error)
    except (GraderError, MissingProgram):
        raise
    except LabError as error:
        return FAILED, str(error)
    for scenario in scenarios:
        if scenario.problem:
            return FAILED, f"{scenario.name}: {scenario.problem}"
    if len(scenarios) == 1:
        return FAILED, "it runs no check"
    return TRUSTED, " ".join(scenario.name for scenario in scenarios[1:])


def main() -> None:
    folder, *only = sys.argv[1:]
    with child_pool() as pool:
        for kind in ("right", "wrong"):
            counts: Counter[str] = Counter()
            for name, path in workflows_in(Path(folder, kind)).items():
                if name in only or not only:
                    verdict, reason = verdict_on(path, pool)
                    counts[verdict] += 1
                    print(f"{kind}/{name}: {verdict} ({reason})", flush=True)
            tally = ", ".join(f"{counts[one]} {one}" for one in (TRUSTED, FAILED, NOT_RUN))
            print(f"== {kind}: {tally}")


if __name__ == "__main__":
    main()
