"""The checking stage of a scan: filter the findings, and combine them with the scores into one `Scan`."""

from collections.abc import Sequence

from codedefect.checks.allowances import Allowances
from codedefect.checks.baseline import Baseline
from codedefect.checks.filtering import filter_findings, misspelt_ignores, with_risk_rules_advisory
from codedefect.pipelines.completeness import config_warnings
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles, risk_model
from codedefect.records.scan import Finding, Scan, Touched, failure_errors, sorted_skips
from codedefect.workspace.config_files import unread_configs


def assemble_scan(
    opened: OpenProject,
    scored: ScoredFiles,
    findings: Sequence[Finding],
    baseline: Baseline | None,
    accepted: Allowances,
    inherited: Allowances | None = None,
    touched: list[Touched] | None = None,
) -> Scan:
    """Build the `Scan`, hiding findings that are ignored, accepted by the baseline or older than the change.

    `accepted` has the baseline's allowances. `inherited` and `touched` apply only to a scan of a change. They hold the
    allowances from the code before it, and the units that it touched.
    """
    config, files, weights = opened.config, scored.files, risk_model(opened).checksum
    if baseline and baseline.weights != weights:
        findings = with_risk_rules_advisory(findings)
    kept, hidden = filter_findings(findings, accepted, inherited or {})
    with_ignores = [file.units[0] for file in files.values() if file.units.text.ignored_rules]
    skipped = sorted_skips(scored.skipped)
    changes = scored.history.index.changes if scored.history.index else []
    return Scan(
        history=scored.history.state,
        weights=weights,
        files=list(files.values()),
        skipped=skipped,
        rules=[rule for rule in config.rules.values() if rule.id in config.selected],
        findings=kept,
        hidden=hidden,
        touched=touched,
        notes=[
            *unread_configs(opened.root, files, config),
            *config_warnings(opened, scored.skipped),
            *misspelt_ignores(with_ignores, config.rules),
        ],
        errors=failure_errors(skipped),
        fixes={number: change.as_fix() for number, change in enumerate(changes) if change.is_fix},
        coverage=scored.coverage,
        editors=scored.editors(),
    )
