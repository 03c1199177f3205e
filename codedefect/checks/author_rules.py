"""Check the rules on risky code that nobody knows any more, or that one person alone knows."""

from collections.abc import Iterator, Mapping

import numpy as np

from codedefect.base.wording import listed
from codedefect.checks.findings import make_finding
from codedefect.history.index import HistoryIndex
from codedefect.records.authors import Editors
from codedefect.records.rules import RISK_WITH_ONE_AUTHOR, RISK_WITHOUT_AUTHORS
from codedefect.records.scan import Finding, ScoredFile
from codedefect.workspace.config import Config

_ACTIVE_AUTHORS = {RISK_WITHOUT_AUTHORS: 0, RISK_WITH_ONE_AUTHOR: 1}
_MAX_NAMES = 3


def author_findings(
    files: Mapping[str, ScoredFile], editors: Editors, index: HistoryIndex, config: Config
) -> Iterator[Finding]:
    """Yield the findings. A project with one active person gets none, since there is nobody to share the code with."""
    if sum(person.is_active for person in index.people.values()) < 2:
        return
    for path, file in files.items():
        for rule in (rule for rule in config.rules_for(path) if rule.metric in _ACTIVE_AUTHORS):
            for number in np.flatnonzero(rule.excess(file.units.rows["risk"]) > 0).tolist():
                if (number == 0) == (rule.scope == "file") and (authors := file.authors(number, editors[path])):
                    active = [person.name for person, _ in authors if person.is_active]
                    if len(active) == _ACTIVE_AUTHORS[rule.metric]:
                        unit, names = file.units[number], active or [person.name for person, _ in authors]
                        yield make_finding(rule, unit, unit.risk, authors=listed(names, _MAX_NAMES))
