"""The published actions for which a drill has a stand-in: their versions and their inputs."""

import re

import msgspec

from cilab.drills.protocol import CannotDrill
from cilab.errors import LabError
from cilab.escaping import one_line


class Action(msgspec.Struct, kw_only=True):
    command: str  # what the drill runs in its place
    newest: dict[int, int]  # for each major version that works, its last known minor version
    inputs: str = ""  # those that the stand-in reads. The others make no difference to it...
    lacks: str = ""  # ...except for these, which it cannot imitate
    last_short_tag: int = 99  # later major versions have no tag such as v8, only v8.0.0
    minds_version: bool = False  # whether the stand-in is told the major version
    commits: dict[str, int] = {}  # of known releases, with their major versions


_CACHE = Action(
    command="drill cache", newest={3: 5, 4: 3, 5: 1, 6: 1}, inputs="path key fail-on-cache-miss"
)
_GITLEAKS = Action(
    command="drill gitleaks",
    newest={3: 0},  # v2 needs a Node.js that GitHub's runners no longer have
    commits={"e0c47f4f8be36e29cdc102c57e68cb5cbf0e8d1e": 3},
)
_RUFF = Action(
    command="drill ruff", newest={1: 1, 2: 0, 3: 6, 4: 1}, inputs="args src", last_short_tag=3
)
ACTIONS = {
    "actions/checkout": Action(
        command="drill-checkout",
        newest={1: 2, 2: 7, 3: 6, 4: 4, 5: 1, 6: 1, 7: 0},
        inputs="repository ref token path fetch-depth",
        lacks="sparse-checkout ssh-key",
        commits={
            "11bd71901bbe5b1630ceea73d27597364c9af683": 4,
            "34e114876b0b11c390a56381ad16ebd13914f8d5": 4,
            "692973e3d937129bcbf40652eb9f2f61becf3332": 4,
            "b4ffde65f46336ab88eb53be808477a3936bae11": 4,
            "08c6903cd8c0fde910a37f88322edcfb5dd907a8": 5,
            "de0fac2e4500dabe0009e67214ff5f5447ce83dd": 6,
            "3d3c42e5aac5ba805825da76410c181273ba90b1": 7,
        },
    ),
    "actions/setup-python": Action(
        command="drill-setup-python",
        newest={1: 2, 2: 3, 3: 1, 4: 9, 5: 6, 6: 3, 7: 0},
        inputs="python-version python-version-file cache cache-dependency-path",
        lacks="pip-install update-environment",
        commits={
            "0b93645e9fea7318ecaed2b359559ac225c90a2b": 5,
            "42375524e23c412d93fb67b49958b491fce71c38": 5,
            "a26af69be951a213d495a4c3e4e4022e16d87065": 5,
            "a309ff8b426b58ec0e2a45f0f869d46889d02405": 6,
            "e797f83bcb11b83ae66e0230d6156d7c80228e7c": 6,
            "5fda3b95a4ea91299a34e894583c3862153e4b97": 7,
        },
    ),
    "actions/cache": msgspec.structs.replace(
        _CACHE, commits={"55cc8345863c7cc4c66a329aec7e433d2d1c52a9": 6}
    ),
    "actions/cache/restore": _CACHE,
    "actions/cache/save": _CACHE,
    "actions/upload-artifact": Action(
        command="drill upload-artifact",
        newest={4: 6, 5: 0, 6: 0, 7: 0},
        inputs="name path if-no-files-found overwrite include-hidden-files",
        commits={
            "ea165f8d65b6e75b540449e92b4886f43607fa02": 4,
            "043fb46d1a93c77aae656e7c1c64a875d1fc6a0a": 7,
        },
    ),
    "actions/download-artifact": Action(
        command="drill download-artifact",
        newest={4: 3, 5: 0, 6: 0, 7: 0, 8: 0},
        inputs="name path pattern merge-multiple",
        lacks="run-id artifact-ids",
        commits={"3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c": 8},
    ),
    "actions/github-script": Action(
        command="drill github-script",
        newest={5: 2, 6: 4, 7: 1, 8: 0, 9: 0},
        inputs="script github-token result-encoding",
    ),
    "astral-sh/setup-uv": Action(
        command="drill setup-uv",
        newest={1: 0, 2: 1, 3: 2, 4: 2, 5: 4, 6: 8, 7: 6, 8: 3, 9: 0, 10: 3},
        inputs="python-version activate-environment",
        last_short_tag=7,
        minds_version=True,
        commits={"20cfd1bf945f4377ade1205e4dbc17946fc9a30d": 10},
    ),
    "astral-sh/ruff-action": _RUFF,
    "chartboost/ruff-action": msgspec.structs.replace(_RUFF, newest={1: 0}),
    "gitleaks/gitleaks-action": _GITLEAKS,
    "zricethezav/gitleaks-action": _GITLEAKS,
    "codecov/codecov-action": Action(
        command="drill codecov", newest={3: 1, 4: 6, 5: 5}, inputs="fail_ci_if_error"
    ),
    "marocchino/sticky-pull-request-comment": Action(
        command="drill sticky-comment",
        newest={2: 9, 3: 0},
        inputs="message path number delete hide only_update github_token",
        lacks="ignore_empty",
    ),
    "thollander/actions-comment-pull-request": Action(
        command="drill comment-pull-request",
        newest={2: 5, 3: 0},
        inputs="message filepath file-path pr_number pr-number",
        lacks="create_if_not_exists create-if-not-exists",
        minds_version=True,
    ),
    "mshick/add-pr-comment": Action(
        command="drill add-pr-comment",
        newest={2: 8},
        inputs="message message-path issue repo-token",
        lacks="update-only",
    ),
    "peter-evans/create-or-update-comment": Action(
        command="drill create-or-update-comment",
        newest={3: 1, 4: 0, 5: 0},
        inputs="body body-path body-file issue-number comment-id token",
    ),
    "peter-evans/find-comment": Action(
        command="drill find-comment",
        newest={2: 4, 3: 1, 4: 0},
        inputs="issue-number body-includes token",
    ),
}


def look_up(uses: str) -> tuple[Action, int]:
    """Returns the action that a `uses:` names, and its major version.

    Raises a plain LabError if GitHub would not find it, and CannotDrill if we cannot tell.
    """
    name, _, version = uses.partition("@")
    shown = one_line(name, 80)
    if name.lower() in ACTIONS:
        action = ACTIONS[name.lower()]
        return action, _major_version(name.lower(), action, version)

    import difflib

    if meant := difflib.get_close_matches(name.lower(), ACTIONS, n=1, cutoff=0.9):
        raise LabError(f"GitHub has no action called {shown}. Did you mean {meant[0]}?")
    if not (name.startswith("docker://") or (version and "/" in name)):
        raise LabError(f'"uses: {shown}" should be owner/name@version, like actions/checkout@v7.')
    raise CannotDrill(
        f"it uses {shown}, for which a drill has no stand-in. Run the tool itself, in a `run:` step"
    )


def _major_version(name: str, action: Action, version: str) -> int:
    latest = max(action.newest)
    advice = f"Use {name}@v{min(latest, action.last_short_tag)}"
    if version in action.commits:
        return action.commits[version]
    if version == "main" and name.startswith("actions/"):
        return latest

    tag = re.fullmatch(r"v(\d{1,3})(?:\.(\d{1,3})\.\d)?", version)
    if tag and int(tag[1]) in action.newest:
        major = int(tag[1])
        if tag[2] is None and major <= action.last_short_tag:
            return major
        if tag[2] and int(tag[2]) <= action.newest[major]:
            return major
    if tag and int(tag[1]) < min(action.newest) and name.startswith("actions/"):
        raise LabError(f"{name}@{version} no longer works on GitHub. {advice}.")
    if tag or re.fullmatch(r"[0-9a-f]{40}|main|master|v\d+\.[\d.]+|releases/.*", version):
        raise CannotDrill(f"a drill cannot tell whether {name} has a version {version}. {advice}")
    if not version:
        raise LabError(f'"uses: {name}" needs a version. {advice}.')
    raise LabError(f'{name} has no version "{one_line(version, 50)}". {advice}.')
