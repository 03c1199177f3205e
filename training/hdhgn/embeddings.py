"""Frozen word embeddings for the built-in classes.

Embeddings learnt from the labels memorise the training repositories. These generalise better to new ones. One part
comes from latent semantic analysis of which words share files, and the other from a model of English.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer
from torch import nn

from codedefect.base.arrays import Floats
from codedefect.base.errors import RunError
from codedefect.classify.vocabulary import Vocabulary

from .examples import Example, counts
from .network import Hdhgn, Shape

PRETRAINED = "minishlab/potion-base-32M"
_REVISION = "1e5a03f8eeb2c98b928fbbd846f22f816360919f"
_FILES = "model.safetensors", "tokenizer.json"
_LSA_WIDTH = 128


def pretrained_files(folder: Path | None) -> list[Path]:
    """Return the vectors and the tokenizer of the Model2Vec model in `folder`, or else download the default one."""
    if folder:
        if not all((folder / name).is_file() for name in _FILES):
            raise RunError(f"{folder} needs a Model2Vec model's {' and '.join(_FILES)}")
        return [folder / name for name in _FILES]
    try:
        return [Path(hf_hub_download(PRETRAINED, name, revision=_REVISION)) for name in _FILES]
    except OSError as error:
        raise RunError(f"cannot download {PRETRAINED}; give a copy with --word-vectors") from error


def word_vectors(
    train: Sequence[Example], vocabulary: Vocabulary, spellings: Mapping[int, str], pretrained: Sequence[Path]
) -> Floats:
    """Return [identifiers, width] embeddings. `spellings` has the word behind each hash."""
    words = [spellings.get(code, "") for code in vocabulary.identifiers.tolist()]
    return np.hstack([_lsa_vectors(train, vocabulary), _pretrained_vectors(words, *pretrained)]).astype(np.float32)


def _lsa_vectors(train: Sequence[Example], vocabulary: Vocabulary) -> Floats:
    term_counts = counts([graph.value[graph.is_identifier] for graph, _, _ in train], vocabulary.identifiers)
    svd = TruncatedSVD(min(_LSA_WIDTH + 1, *term_counts.shape), random_state=0)
    # The first component is dropped because it only reflects a word's frequency. Vectors are scaled to about the
    # same length, except that those of rare words stay short.
    vectors = svd.fit(TfidfTransformer().fit_transform(term_counts)).components_[1:].T
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: Floats = vectors / (lengths + np.median(lengths) / 2)
    return scaled


def _pretrained_vectors(words: list[str], vectors_file: Path, tokenizer_file: Path) -> Floats:
    """Return the mean vector of each word's tokens, centred and of unit length."""
    table, tokenizer = load_file(vectors_file)["embeddings"], Tokenizer.from_file(tokenizer_file).compile()
    encoded = tokenizer.encode_batch(words, add_special_tokens=False)
    vectors = np.array([table[word.ids or [0]].mean(0) for word in encoded])
    scaled: Floats = normalize(vectors - vectors.mean(0))
    return scaled


def with_embeddings(vectors: Floats, vocabulary: Vocabulary, classes: int, shape: Shape) -> nn.Module:
    """Return an untrained HDHGN with `vectors` as its frozen identifier embeddings."""
    network = Hdhgn(vocabulary, classes, shape)
    network.embed.identifiers = nn.Embedding.from_pretrained(torch.tensor(vectors / vectors.std()))
    network.embed.project_identifier = nn.Linear(vectors.shape[1], shape.width)
    network.embed.kinds.weight.data *= 0.3
    for name, parameter in network.named_parameters():
        if name.endswith("mean_scale"):  # the mean embedding holds a file's topic, so do not subtract it at first
            nn.init.zeros_(parameter)
    return network
