"""A linter that tells a team where its next bugs will be."""

import os
from typing import TYPE_CHECKING

from codedefect.base.errors import RunError

if TYPE_CHECKING:
    from codedefect.records.scan import Scan

__version__ = "0.1.0"
__all__ = ["RunError", "scan"]

# onnxruntime reads this once, as it loads. Without it, it stores a device id and uploads usage data. It is set here
# because every command, worker and training run imports this package first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def scan(
    path: str | os.PathLike[str] = ".",
    *,
    history: bool = True,
    classify: bool = True,
    cache: bool = True,
    config: str | os.PathLike[str] | None = None,
    weights: str | os.PathLike[str] | None = None,
    jobs: int = 1,
) -> "Scan":  # noqa: UP037 (`inspect.signature` must work although the name is imported late)
    """Scan a file or folder as `codedefect scan` does, and return the records that its reports render.

    Raises `RunError` where the command would exit with 2. With more than one job it starts processes, so the calling
    script then needs `if __name__ == "__main__"`.
    """
    from pathlib import Path

    from codedefect.pipelines.annotating import CLASSIFIED_FILES, Annotations
    from codedefect.pipelines.completeness import run_errors
    from codedefect.pipelines.open_project import open_project
    from codedefect.pipelines.scan import scan_project
    from codedefect.workspace.project import find_project

    if jobs < 1:
        raise RunError(f"jobs is {jobs}; use 1 or more")
    opened = open_project(
        find_project([Path(path)]),
        config_file=None if config is None else Path(config),
        weights=None if weights is None else Path(weights),
        use_history=history,
        use_cache=cache,
        jobs=jobs,
    )
    result = scan_project(opened, Annotations(classified_files=CLASSIFIED_FILES if classify else 0))
    if errors := run_errors(opened, result, is_gate=bool(opened.config.fail_on)):
        raise RunError(errors[0])
    return result
