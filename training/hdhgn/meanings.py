"""Fixed embeddings of identifiers, from the files that they occur in together (latent semantic analysis).

Embeddings that are learnt from labels memorise the training repositories. These carry over better to new ones.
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


def with_meanings(train: Sequence[Example], vocabulary: Vocabulary, classes: int, shape: Shape) -> nn.Module:
    found = counts([graph.value[graph.is_identifier] for graph, _, _ in train], vocabulary.identifiers)
    analysis = TruncatedSVD(min(_WIDTH + 1, *found.shape), random_state=0)
    vectors = analysis.fit(TfidfTransformer(sublinear_tf=True).fit_transform(found)).components_[1:].T
    # The first component is only how common a word is. The rest are scaled alike, but a rare word stays faint.
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors *= vectors.shape[1] ** 0.5 / (lengths + np.median(lengths) / 2)

    network = Hdhgn(vocabulary, classes, shape)
    network.embed.identifiers = nn.Embedding.from_pretrained(torch.tensor(vectors, dtype=torch.float32).contiguous())
    network.embed.project_identifier = nn.Linear(vectors.shape[1], shape.width)
    network.embed.kinds.weight.data *= 0.3
    for name, parameter in network.named_parameters():
        if name.endswith("mean_scale"):  # a file's mean word is its subject, so GraphNorm starts by keeping it
            nn.init.zeros_(parameter)
    return network
