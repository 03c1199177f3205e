"""Build the help text of rules from their definitions, for `codedefect rules`, SARIF and docs/rules.md."""

from collections.abc import Iterable

from codedefect.base.wording import amount
from codedefect.records.rules import Rule

_PAGE_TOP = """\
# Rules

<!-- Written by `codedefect rules --format markdown > docs/rules.md`. Edit the files in rules/ instead. -->

[Configuration](configuration.md) says how to select rules, change their limits, silence them and add your own.
"""


def trigger(rule: Rule) -> str:
    """Return a sentence that says when the rule reports a finding."""
    if rule.is_about_copies and not rule.limit:
        where = "" if rule.full_scan else " A full scan reports them only if the rule is selected by name."
        return f"Finds lines of copied code that are probably wrong.{where}"
    if rule.limit is None:
        return f"Finds a {rule.scope} whose risk is in the high band."
    return (
        f"Finds a {rule.scope} with `{rule.metric}` {'above' if rule.below is None else 'below'} {amount(rule.limit)}."
    )


def paragraphs(rule: Rule) -> list[tuple[str, str]]:
    """Return the titles and texts of a rule's help. The first has no title."""
    effect = "can fail a run under `--fail-on`" if rule.blocks else "only advises"
    worse = f" Clearly worse means by more than {amount(rule.effective_margin)}." if rule.blocks and rule.limit else ""
    parts = [("Why it matters", rule.why), ("What to do", rule.advice), ("False alarms", rule.false_alarms)]
    return [
        ("", f"{trigger(rule)} Its level is {rule.level}, and it {effect}.{worse}"),
        *(part for part in parts if part[1]),
    ]


def help_text(rule: Rule) -> str:
    return "\n\n".join(f"{title}: {text}" if title else text for title, text in paragraphs(rule))


def help_markdown(rule: Rule) -> str:
    return "\n\n".join(f"**{title}.** {text}" if title else text for title, text in paragraphs(rule))


def rules_page(rules: Iterable[Rule]) -> str:
    """Return the Markdown page that documents the rules."""
    return "\n".join([_PAGE_TOP, *(f"## {rule.id}\n\n{help_markdown(rule)}\n" for rule in rules)])
