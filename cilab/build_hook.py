"""Compiles an editable install, as pip does any other.

Where Python may not write bytecode, as in the sandbox and many containers, every start would
otherwise compile the package again, which doubles the time of a small run.
"""

import compileall
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileEditable(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            compileall.compile_dir(Path(self.root, "cilab"), quiet=2)
