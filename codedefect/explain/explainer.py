"""Score one file as a scan does, and keep what a scan throws away."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from codedefect.errors import RunError
from codedefect.explain.attention import attended_links, attended_statements
from codedefect.explain.peers import percentiles
from codedefect.explain.record import Effect, Explanation
from codedefect.explain.target import unit_at
from codedefect.files.find import find_files
from codedefect.history.changes import Change
from codedefect.history.index import Index
from codedefect.history.partners import partners_of
from codedefect.results import Skipped
from codedefect.scanner import Scanner
from codedefect.scoring.model import Model
from codedefect.scoring.scorer import Reading
from codedefect.scoring.units import risks_of, variants_of
from codedefect.unit import SIGNALS

_LEAST_TOGETHER, _MOST_PARTNERS = 3, 5
_WITHOUT_HISTORY = "complexity", "code"


def explain(scanner: Scanner, wanted: str) -> Explanation:
    """The scanner's project names one file. `wanted` is a line or a function's name in it, or empty for all of it."""
    (path,) = scanner.project.named_files
    found = find_files(scanner.project, scanner.config)
    if path in found.skipped:
        raise RunError(f"cannot explain {path}: {found.skipped[path]}")
    history = scanner.history_at(scanner.head())
    (task,) = scanner.tasks(found, history)
    with closing(scanner.scorer(history)()) as scorer:
        (reading,) = scorer.readings([task], scorer.sources([task]))
    if isinstance(reading, Skipped):
        raise RunError(f"cannot explain {path}: {reading.reason}")
    file = scorer.scored(task, reading)
    number = unit_at(list(file.units), wanted)
    partners = partners_of([path], history.index, _LEAST_TOGETHER)[path] if history.index else {}
    whole = replace(scanner, project=scanner.project.whole())
    return Explanation(
        unit=file.units[number],
        file=file,
        source=reading.source.decode(),
        history=history.state,
        effects=_effects(reading, number, scorer.model),
        fixes=_fixes(reading, number, history.index) if history.index else [],
        percentiles=percentiles(file.units[number], whole),
        statements=attended_statements(reading, number),
        links=attended_links(reading, number),
        partners=dict(sorted(partners.items(), key=lambda item: -item[1].together)[:_MOST_PARTNERS]),
    )


def _effects(reading: Reading, unit: int, model: Model) -> list[Effect]:
    scales = model.scales(reading.trace is not None)
    touches = variants_of(reading.facts, reading.prediction, scales)
    factors, risks = touches[unit, 0] / touches[unit, 1:], risks_of(touches, scales)[unit, 1:]
    effects = map(Effect, SIGNALS, factors.tolist(), risks.tolist())
    known = (effect for effect in effects if reading.trace or effect.signal in _WITHOUT_HISTORY)
    return sorted(known, key=lambda effect: -effect.factor)


def _fixes(reading: Reading, unit: int, index: Index) -> list[Change]:
    trace, graph = reading.trace, reading.facts.graph
    assert trace
    if unit:
        numbers = trace.change[graph.unit[graph.line_owner[trace.line]] == unit]
    else:
        numbers = np.append(trace.change, np.array(trace.unplaced, np.intp))
    changes = (index.changes[number] for number in sorted(set(numbers.tolist())))
    return sorted((change for change in changes if change.is_fix), key=lambda change: -change.time)
