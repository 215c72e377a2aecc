"""Packs the starter into a wheel, and compiles an editable install as pip does any other.

Where Python may not write bytecode, as in the sandbox and many containers, every start would
otherwise compile the package again, which doubles the time of a small run.
"""

import compileall
import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root)
        if version == "editable":
            compileall.compile_dir(checkout / "cilab", quiet=2)
        elif self.target_name == "wheel":
            manifest = runpy.run_path(str(checkout / "cilab/course/manifest.py"))
            self._scratch = tempfile.TemporaryDirectory()
            packed = Path(self._scratch.name, "starter.zip")
            packed.write_bytes(manifest["zipped"](manifest["read_checkout"](checkout)))
            build_data["force_include"][str(packed)] = f"cilab/{manifest['PACKED']}"
