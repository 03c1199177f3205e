"""The command line. Commands import the scanner only when they run, so that `--help` and completion start at once."""

import click

from codedefect import __version__
from codedefect.cli.backtest import backtest
from codedefect.cli.baseline import baseline
from codedefect.cli.classify import classify
from codedefect.cli.console import Program
from codedefect.cli.explain import explain
from codedefect.cli.hook import hook
from codedefect.cli.mcp import mcp
from codedefect.cli.metrics import metrics
from codedefect.cli.rules import rules
from codedefect.cli.scan import scan
from codedefect.cli.trend import trend


@click.group(cls=Program, commands=[scan, explain, trend, backtest, metrics, classify, baseline, rules, hook, mcp])
@click.version_option(__version__, prog_name="codedefect", message="%(prog)s %(version)s")
def main() -> None:
    """Find where a repository's next bugs will be."""
