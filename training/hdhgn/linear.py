"""A linear model over the words of a hypergraph. For the built-in classes, its chances are averaged with HDHGN's.

The two make different mistakes, so their mean is right more often than either.
"""

from collections.abc import Mapping

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.nn.functional import normalize

from codedefect.base.arrays import Floats

from ..sums import sum_by
from .examples import counts, origin_weights
from .fit import Task
from .network import Output

_PENALTY = 0.1
_MARGIN_SCALE = 5  # turns margins into rough log odds
_ABSENT = -50  # the log odds of a class that has no training file


class WordScores(nn.Module):
    """Scores each class by a weighted sum of a graph's TF-IDF vector. It takes the same batches as `Hdhgn`."""

    def __init__(self, idf: Floats, weight: Floats, bias: Floats) -> None:
        super().__init__()
        self.idf, self.weight, self.bias = (
            nn.Parameter(torch.tensor(array, dtype=torch.float32).contiguous(), requires_grad=False)
            for array in (idf, weight, bias)
        )

    def forward(self, batch: Mapping[str, Tensor]) -> Output:
        value, graphs, values = batch["value"], batch["nodes"].size(0), len(self.idf)
        idf = self.idf.index_select(0, value)
        tfidf = sum_by(idf, batch["graph"] * values + value, graphs * values).view(graphs, values)
        return Output(normalize(tfidf) @ self.weight + self.bias, torch.zeros_like(idf))


def fit_word_scores(task: Task) -> WordScores:
    """Fit a linear SVM on the TF-IDF of the words. Node kinds and unknown words get no weight."""
    known = task.vocabulary.identifiers[1:]
    term_counts = counts([graph.value[graph.is_identifier] for graph, _, _ in task.train], known)
    tfidf = TfidfTransformer().fit(term_counts)
    svm = LinearSVC(C=_PENALTY, tol=0.1, dual=True, random_state=0)
    svm.fit(tfidf.transform(term_counts), [example.label for example in task.train], origin_weights(task.train))
    scale = _MARGIN_SCALE * (np.array([-1, 1]) if len(svm.classes_) == 2 else 1)  # two classes share one margin

    ignored = len(task.vocabulary.kinds) + 1
    weight, bias = np.zeros((ignored + len(known), task.classes)), np.full(task.classes, _ABSENT, float)
    weight[ignored:, svm.classes_], bias[svm.classes_] = svm.coef_.T * scale, svm.intercept_ * scale
    return WordScores(np.append(np.zeros(ignored), tfidf.idf_), weight, bias)


class Averaged(nn.Module):
    """The mean of the chances of HDHGN and the linear model, with HDHGN's attention."""

    def __init__(self, network: nn.Module, linear: WordScores) -> None:
        super().__init__()
        self.network, self.linear = network, linear

    def forward(self, batch: Mapping[str, Tensor]) -> Output:
        logits, attention = self.network(batch)
        return Output(((logits.softmax(1) + self.linear(batch).logits.softmax(1)) / 2).log(), attention)
