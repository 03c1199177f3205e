"""The list of all code metrics and their properties. `source/metrics.py` and `workers/measurer.py` compute them."""

from typing import NamedTuple


class Metric(NamedTuple):
    """The name of a code metric, its precision, and where it is available."""

    name: str
    decimals: int = 0
    in_scan: bool = True  # False: only `codedefect metrics` computes it
    for_files: bool = True  # False: only functions have it
    from_lizard: bool = False  # True: also available for languages that lizard parses, which have no grammar
    from_lines: bool = False  # True: also available for files that are read as plain lines
    is_sum: bool = False  # True: a sum over statements, so splitting a function shares it out among the parts
    low_is_worse: bool = False


METRICS = (
    Metric("lines", from_lizard=True, from_lines=True, is_sum=True),
    Metric("comment_lines", from_lizard=True, from_lines=True, is_sum=True),
    Metric("blank_lines", from_lizard=True, from_lines=True, is_sum=True),
    Metric("cyclomatic", from_lizard=True, is_sum=True),
    Metric("cognitive", is_sum=True),
    Metric("nesting"),
    Metric("maintainability", decimals=2, from_lizard=True, low_is_worse=True),
    Metric("parameters", for_files=False, from_lizard=True),
    Metric("required_parameters", for_files=False),
    Metric("halstead_distinct_operators"),
    Metric("halstead_distinct_operands"),
    Metric("halstead_operators", is_sum=True),
    Metric("halstead_operands", is_sum=True),
    Metric("halstead_vocabulary", from_lizard=True),
    Metric("halstead_length", from_lizard=True, is_sum=True),
    Metric("halstead_estimated_length", decimals=2),
    Metric("halstead_volume", decimals=2, from_lizard=True),
    Metric("halstead_difficulty", decimals=2),
    Metric("halstead_effort", decimals=2),
    Metric("halstead_time", decimals=2),
    Metric("halstead_bugs", decimals=2, from_lizard=True),
    Metric("total_lines", in_scan=False, from_lizard=True, from_lines=True),
    Metric("code_and_comment_lines", in_scan=False, from_lizard=True),
    Metric("branch_count", in_scan=False),
    Metric("essential", in_scan=False),
    Metric("design", in_scan=False),
    Metric("halstead_level", decimals=4, in_scan=False, low_is_worse=True),
    Metric("halstead_content", decimals=2, in_scan=False),
)
DECIMALS = {metric.name: metric.decimals for metric in METRICS}
ALL_METRICS = tuple(DECIMALS)
SCAN_METRICS = tuple(metric.name for metric in METRICS if metric.in_scan)
FUNCTION_METRICS = tuple(metric.name for metric in METRICS if not metric.for_files)
SUMMED_METRICS = tuple(metric.name for metric in METRICS if metric.is_sum)
LOW_IS_WORSE = tuple(metric.name for metric in METRICS if metric.low_is_worse)
LIZARD_METRICS = tuple(metric.name for metric in METRICS if metric.from_lizard)
LINE_METRICS = tuple(metric.name for metric in METRICS if metric.from_lines)

HISTORY_METRICS = ("changes", "fixes", "changes_last_year", "fixes_last_year", "authors")
"""The counts from git's history that each file and function has."""
