"""Facts behind a risk that a reader can check in the source or with `git log`, the most telling kind first."""

from collections.abc import Mapping

MOST_REASONS = 4


def counted(number: float, noun: str) -> str:
    plural = "" if number == 1 else "es" if noun.endswith(("x", "ch")) else "s"
    return f"{number:,} {noun}{plural}"


def reasons_for(metrics: Mapping[str, float], history: Mapping[str, int] | None) -> list[str]:
    found = []
    if history:
        if history["fixes_last_year"]:
            found.append(f"{counted(history['fixes_last_year'], 'fix')} in the past year")
        elif history["fixes"]:
            found.append(f"{counted(history['fixes'], 'fix')} in 3 years")
        if history["changes_last_year"] > history["fixes_last_year"]:
            period = "" if history["fixes_last_year"] else " in the past year"  # said once for both
            found.append(counted(history["changes_last_year"], "change") + period)
    if metrics["cyclomatic"] > 5:
        found.append(counted(metrics["cyclomatic"] - 1, "branch"))
    if metrics["lines"] >= 50 or not found:
        found.append(counted(metrics["lines"], "line"))
    if metrics.get("nesting", 0) >= 4:
        found.append(f"nested {metrics['nesting']} deep")
    if history and history["authors"] >= 3:
        found.append(f"{history['authors']} authors in 3 years")
    if metrics.get("parameters", 0) >= 7:
        found.append(counted(metrics["parameters"], "parameter"))
    return found[:MOST_REASONS]
