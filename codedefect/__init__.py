"""A linter that tells a team where its next bugs will be."""

import os
from typing import TYPE_CHECKING

from codedefect.errors import RunError

if TYPE_CHECKING:
    from codedefect.results import Scan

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
) -> "Scan":
    """Scan a file or folder as `codedefect scan` does, and return the records that its reports render.

    Raises `RunError` where the command would exit with 2. With more than one job it starts processes, so the calling
    script then needs `if __name__ == "__main__"`.
    """
    from pathlib import Path

    from codedefect.cache import default_path
    from codedefect.checks.baseline import read_baseline
    from codedefect.config import load_config
    from codedefect.files.project import locate
    from codedefect.scanner import MOST_CLASSIFIED, Scanner

    if jobs < 1:
        raise RunError(f"jobs is {jobs}; use 1 or more")
    project = locate([Path(path)])
    settings = load_config(project, None if config is None else Path(config))
    baseline = settings.baseline_in(project.root)
    scanner = Scanner(
        project,
        settings,
        baseline=read_baseline(baseline) if baseline.exists() else None,
        weights=None if weights is None else Path(weights),
        use_history=history,
        most_classified=MOST_CLASSIFIED if classify else 0,
        cache=default_path() if cache else None,
        jobs=jobs,
    )
    result = scanner.scan()
    for error in result.errors + (
        scanner.unchecked(result, project.targets == project.named_files) if settings.fail_on else []
    ):
        raise RunError(error)
    return result
