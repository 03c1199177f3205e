"""The `codedefect rules` command, which lists the rules or explains one."""

import textwrap
from pathlib import Path

import click

from codedefect.cli import console
from codedefect.cli.options import complete_rule, config_option
from codedefect.cli.output import write
from codedefect.reports import printable


@click.command(short_help="List the rules, or explain one.")
@click.argument("rule_id", metavar="[ID]", required=False, shell_complete=complete_rule)
@click.option("--format", "format_name", type=click.Choice(["text", "markdown"]), default="text", show_default=True)
@config_option
def rules(rule_id: str | None, format_name: str, config: Path | None) -> None:
    """List the rules as this project has set them, or explain one."""
    from codedefect.base.validation import require_known
    from codedefect.reports.rule_help import help_text, rules_page, trigger
    from codedefect.workspace.config_files import load_config
    from codedefect.workspace.project import find_project

    settings = load_config(find_project([]), config)
    if rule_id:
        require_known(rule_id, settings.rules, "rule", "rules")
    chosen = [rule for rule in settings.rules.values() if rule_id in (None, rule.id)]
    if format_name == "markdown":
        write(rules_page(chosen))
    elif rule_id:
        paragraphs = [f"{rule_id}: {chosen[0].name}", *help_text(chosen[0]).split("\n\n")]
        width = min(console.view_for().width, 100)
        write("\n\n".join(textwrap.fill(printable(text), width) for text in paragraphs) + "\n")
    else:
        width = max(len(rule.id) for rule in chosen)
        for rule in chosen:
            state = "off" if rule.id not in settings.selected else "blocks" if rule.blocks else "advises"
            write(f"{rule.id:{width}}  {rule.level:7}  {state:7}  {trigger(rule)}\n")
