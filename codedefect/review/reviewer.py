"""Put a change's review together from the code that it added, one file at a time."""

from collections.abc import Sequence

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.base.wording import shortened
from codedefect.history.index import HistoryIndex
from codedefect.records.review import Review, Spot
from codedefect.review.line_features import AddedCode
from codedefect.review.line_inputs import line_inputs, reading_effort
from codedefect.review.model import ReviewModel
from codedefect.review.reasons import FileFacts, file_facts, spot_reasons, verdict_reasons
from codedefect.review.spots import stretches
from codedefect.review.verdict import line_sums
from codedefect.review.written import ChangeSize

_MAX_QUOTED = 160  # characters


class Reviewer:
    """Keeps only sums and spots, since the features of a very large change would not fit in memory together."""

    def __init__(self, model: ReviewModel, size: ChangeSize, history: HistoryIndex | None) -> None:
        self._model, self._size, self._history = model, size, history
        self._sums: list[Floats] = []
        self._facts: list[FileFacts] = []
        self._spots: list[Spot] = []  # with rates that are relative to each other for densities
        self._total_rate = 0.0

    def add(self, code: AddedCode) -> None:
        text, units = code.features.source.text.split(b"\n"), code.units
        rates, effort = self._model.rates(line_inputs(code.table, units, self._size)), reading_effort(code.table)
        for part in stretches(code.numbers, units, rates / effort):
            densest = part.start + int(rates[part].argmax())
            line = text[code.lines[densest]].strip().decode(errors="replace")
            spot = Spot(
                path=code.file.entry.path,
                start_line=int(code.numbers[part.start]),
                end_line=int(code.numbers[part.stop - 1]),
                function=code.features.code.text.names[units[densest]],
                density=float(rates[part].sum() / effort[part].sum()),
                reasons=spot_reasons(code, part, densest, self._history),
                densest_line=int(code.numbers[densest]),
                text=shortened(line, _MAX_QUOTED),
            )
            self._spots.append(spot)
        self._sums.append(line_sums(code.table))
        self._facts.append(file_facts(code, self._history))
        self._total_rate += float(rates.sum())

    def review(self, recent: Sequence[ChangeSize]) -> Review | None:
        """Return the review, or None if no code was added. `recent` has the changes to rank it among."""
        if not self._sums:
            return None
        risk, percentile = self._model.verdict.judge(self._size, np.sum(self._sums, 0), recent)
        scale = -np.log1p(-risk) / self._total_rate  # so that the lines' expected fixes add up to the change's
        spots = [spot._replace(density=float(f"{spot.density * scale:.6g}")) for spot in self._spots]
        spots.sort(key=lambda spot: (-spot.density, spot.path, spot.start_line))
        return Review(risk, percentile, verdict_reasons(self._facts, self._size.has_tests, self._history), spots)
