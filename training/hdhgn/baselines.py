"""The baselines for HDHGN: GCN and GIN over the syntax tree's ordinary edges, and linear models over counts."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.nn.functional import elu
from torch_geometric.nn import GCNConv, GINConv

from codedefect.base.arrays import Floats, Ints
from codedefect.classify.hypergraph import Hypergraph
from codedefect.classify.vocabulary import Vocabulary

from .examples import Example, counts
from .network import Embed, Norm, Output, ReadOut, Shape

_PENALTIES = (0.1, 0.5, 2.5)


def _gin(width: int) -> nn.Module:
    layer: nn.Module = GINConv(
        nn.Sequential(nn.Linear(width, width), nn.ELU(), nn.Linear(width, width)), train_eps=True
    )
    return layer


CONVOLUTIONS: dict[str, Callable[[int], nn.Module]] = {"GCN": lambda width: GCNConv(width, width), "GIN": _gin}


class PairwiseNetwork(nn.Module):
    """HDHGN with its hypergraph convolution replaced by one of CONVOLUTIONS, over parent-child edges."""

    def __init__(self, name: str, vocabulary: Vocabulary, classes: int, shape: Shape) -> None:
        super().__init__()
        self.embed = Embed(vocabulary, shape)
        self.layers = nn.ModuleList(CONVOLUTIONS[name](shape.width) for _ in range(shape.layers))
        self.norms = nn.ModuleList(Norm(shape.width) for _ in range(shape.layers))
        self.read_out = ReadOut(classes, shape)

    def forward(self, batch: Mapping[str, Tensor]) -> Output:
        upward = torch.stack([batch["tail"], batch["head"][batch["tail_edge"]]])
        edge_index = torch.cat([upward, upward.flip(0)], 1)
        x = self.embed(batch["value"])
        for layer, norm in zip(self.layers, self.norms, strict=True):
            x = x + elu(norm(layer(x, edge_index), batch["graph"], batch["nodes"][:, None]))
        output: Output = self.read_out(x, batch["graph"], batch["nodes"].size(0))
        return output


def tokens(graph: Hypergraph) -> Ints:
    """Return the values of a graph's nodes, as features for `linear_scores`."""
    return graph.value


def nodes_and_edges(graph: Hypergraph) -> Ints:
    """Return the node values, and a hash of (parent's value, field, child's value) for each edge, as features."""
    value = graph.value.astype(np.int64)
    fields = value[graph.head] * 1_000_003 + graph.edge_type
    return np.append(value, fields[graph.tail_edge] * 1_009 + value[1:])


def linear_scores(
    features: Callable[[Hypergraph], Ints],
    train: Sequence[Example],
    validation: Sequence[Example],
    asked: Sequence[Example],
    classes: int,
) -> Floats:
    """Train a linear SVM on TF-IDF features, and return its scores for `asked` as [examples, classes].

    The penalty `C` is the one that does best on `validation`.
    """
    seen, held_out, unseen = ([features(example.graph) for example in part] for part in (train, validation, asked))
    known = np.unique(np.concatenate(seen))
    tfidf = TfidfTransformer(sublinear_tf=True).fit(counts(seen, known))
    seen, held_out, unseen = (tfidf.transform(counts(part, known)) for part in (seen, held_out, unseen))
    models = (LinearSVC(C=C, tol=0.1, random_state=0).fit(seen, [each.label for each in train]) for C in _PENALTIES)
    best = max(models, key=lambda model: model.score(held_out, [example.label for example in validation]))
    margins = best.decision_function(unseen)
    scores = np.full((len(asked), classes), -np.inf)
    scores[:, best.classes_] = margins if margins.ndim == 2 else np.stack([-margins, margins], 1)
    return scores
