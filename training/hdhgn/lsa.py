"""Frozen identifier embeddings for HDHGN, from latent semantic analysis of which identifiers share files.

Embeddings learnt from the labels memorise the training repositories. These generalise better to new ones.
"""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from torch import nn

from codedefect.classify.vocabulary import Vocabulary

from .examples import Example, counts
from .network import Hdhgn, Shape

_WIDTH = 192


def with_lsa_embeddings(train: Sequence[Example], vocabulary: Vocabulary, classes: int, shape: Shape) -> nn.Module:
    """Return an untrained HDHGN whose identifier embeddings are computed from `train` and frozen."""
    term_counts = counts([graph.value[graph.is_identifier] for graph, _, _ in train], vocabulary.identifiers)
    svd = TruncatedSVD(min(_WIDTH + 1, *term_counts.shape), random_state=0)
    vectors = svd.fit(TfidfTransformer(sublinear_tf=True).fit_transform(term_counts)).components_[1:].T
    # The first component is dropped because it only reflects a word's frequency. Vectors are scaled to about the
    # same length, except that those of rare words stay short.
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors *= vectors.shape[1] ** 0.5 / (lengths + np.median(lengths) / 2)

    network = Hdhgn(vocabulary, classes, shape)
    network.embed.identifiers = nn.Embedding.from_pretrained(torch.tensor(vectors, dtype=torch.float32).contiguous())
    network.embed.project_identifier = nn.Linear(vectors.shape[1], shape.width)
    network.embed.kinds.weight.data *= 0.3
    for name, parameter in network.named_parameters():
        if name.endswith("mean_scale"):  # the mean embedding holds a file's topic, so do not subtract it at first
            nn.init.zeros_(parameter)
    return network
