"""The keys to mask in a run's outputs, including any that the target sets as it runs.

Asking the environment again after every trial would be a sixth of a quick trial's time.
"""

import os
import sys
from functools import cache
from typing import Any

from cilab.escaping import secrets_in

_keys: list[str] = []


def watch_keys() -> list[str]:
    """Today's keys, in a list that grows whenever another is put in the environment."""
    _listen()
    _keys[:] = secrets_in(os.environ)
    return _keys


@cache
def _listen() -> None:
    sys.addaudithook(_note_setting)


def _note_setting(event: str, details: tuple[Any, ...]) -> None:
    if event == "os.putenv":
        name, value = map(os.fsdecode, details)
        _keys.extend(key for key in secrets_in({name: value}) if key not in _keys)
