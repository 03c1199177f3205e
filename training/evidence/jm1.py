"""Repeat the HAG-SDP paper's experiment on NASA's JM1 defect dataset, with and without data leakage.

The leaking version filters, scales and oversamples the data before splitting it into folds.
"""

import csv
import io
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from lightgbm import LGBMClassifier
from scipy.stats import friedmanchisquare, wilcoxon
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from xgboost.sklearn import XGBClassifier

from codedefect.base.arrays import Floats, Mask
from codedefect.base.errors import RunError
from codedefect.base.text import to_utf8
from codedefect.reports.markdown import table

from .jm1_networks import METRICS, Hierarchical, Learner, Plain, convolutional, dense

OURS, SIZE = "HAG-SDP", "Lines alone"
MODELS: dict[str, Callable[[], Any]] = {
    OURS: partial(Learner, Hierarchical),
    "Random forest": partial(RandomForestClassifier, 100, random_state=0),
    "SVM": SVC,
    "XGBoost": partial(XGBClassifier, n_jobs=1, random_state=0),
    "LightGBM": partial(LGBMClassifier, n_jobs=1, random_state=0, verbose=-1),
    "DNN": partial(Learner, dense),
    "CNN": partial(Learner, convolutional),
    "Plain GNN": partial(Learner, Plain),
}
FOLDS, REPEATS = 5, 3
_LABEL = "defects"
_FIGURES = ("Accuracy", "Precision", "Recall", "F1", "MCC", "AUC")
_Modules = tuple[Floats, Mask]


def experiment(path: Path, report: Callable[[str], None]) -> str:
    """Cross-validate all models on the JM1 CSV file at `path`, and return a Markdown table for each version."""
    modules, tables = _read(path), []
    for title, leaks in ("Free of leaks", False), ("Leaking", True):
        figures: dict[str, list[list[float]]] = {name: [] for name in (*MODELS, SIZE)}
        for number, ((values, labels), (held_out, truth)) in enumerate(_folds(modules, leaks), 1):
            for name, build in MODELS.items():
                model = build().fit(values, labels, sample_weight=compute_sample_weight("balanced", labels))
                figures[name].append(_figures(_margins(model, held_out), truth))
            size = METRICS.index("loc")
            figures[SIZE].append(_figures(held_out[:, size] - np.median(values[:, size]), truth))
            report(f"{title}: fold {number}/{FOLDS * REPEATS}")
        tables.append(_table(title, {name: np.array(rows) for name, rows in figures.items()}))
    return "\n\n".join(tables) + "\n"


def _read(path: Path) -> _Modules:
    """Return the modules' metrics and labels, without duplicate rows or rows that have missing values."""
    rows = csv.DictReader(io.StringIO(to_utf8(path.read_bytes()).decode()), restval="")
    if missing := [name for name in (*METRICS, _LABEL) if name not in (rows.fieldnames or ())]:
        raise RunError(f"{path} is not JM1 as PROMISE has it: there is no column {missing[0]}")
    cells = ([*(row[name] for name in METRICS), str(int(row[_LABEL].lower() == "true"))] for row in rows)
    numbers = np.unique(np.array([row for row in cells if not {"", "?"} & set(row)], float), axis=0)
    return numbers[:, :-1], numbers[:, -1] > 0


def _preprocess(values: Floats, labels: Mask) -> tuple[_Modules, MinMaxScaler]:
    """Apply the paper's preprocessing (IQR outlier filter, scaling and SMOTE), and return the data and the scaler.

    A metric whose interquartile range is zero is not filtered.
    """
    low, high = np.quantile(values, [0.25, 0.75], 0)
    is_inside = ((abs(values - (low + high) / 2) <= 2 * (high - low)) | (low == high)).all(1)
    scaler = MinMaxScaler(clip=True).fit(values[is_inside])
    return SMOTE(random_state=0).fit_resample(scaler.transform(values[is_inside]), labels[is_inside]), scaler


def _folds(modules: _Modules, leaks: bool) -> Iterator[tuple[_Modules, _Modules]]:
    """Yield the training and test set of each fold.

    Without `leaks`, preprocessing is fitted on the training set alone, and the test set is only scaled.
    """
    values, labels = _preprocess(*modules)[0] if leaks else modules
    for train, test in RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0).split(values, labels):
        if leaks:
            yield (values[train], labels[train]), (values[test], labels[test])
        else:
            prepared, scaler = _preprocess(values[train], labels[train])
            yield prepared, (scaler.transform(values[test]), labels[test])


def _margins(model: Any, values: Floats) -> Any:
    """Return a model's decision scores, where a score above 0 means defective."""
    return (
        model.decision_function(values) if isinstance(model, SVC | Learner) else model.predict_proba(values)[:, 1] - 0.5
    )


def _figures(margins: Floats, truth: Mask) -> list[float]:
    predicted = margins > 0
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, predicted, average="binary", zero_division=0
    )
    mcc, auc = metrics.matthews_corrcoef(truth, predicted), metrics.roc_auc_score(truth, margins)
    return [metrics.accuracy_score(truth, predicted), precision, recall, f1, mcc, auc]


def _table(title: str, figures: Mapping[str, Floats]) -> str:
    """Format the mean metrics, with significance tests of each model's per-fold AUCs against HAG-SDP's."""
    ours, rows = figures[OURS][:, -1], []
    for name, per_fold in figures.items():
        theirs = per_fold[:, -1]
        delta = np.sign(ours[:, None] - theirs).mean()
        tests = ("", "") if name == OURS else (f"{wilcoxon(ours, theirs).pvalue:.2g}", f"{delta:+.2f}")
        rows.append((name, *(f"{mean:.3f}" for mean in per_fold.mean(0)), *tests))
    friedman = friedmanchisquare(*(per_fold[:, -1] for per_fold in figures.values()))
    headers = title, *_FIGURES, "Wilcoxon's p", "Cliff's delta"
    return f"{table(headers, rows)}\n\nFriedman's test: χ² = {friedman.statistic:.1f}, p = {friedman.pvalue:.1g}."
