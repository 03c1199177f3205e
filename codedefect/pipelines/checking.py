"""The checking stage of a scan: filter the findings, and combine them with the scores into one `Scan`."""

from collections.abc import Sequence

from codedefect.checks.baseline import Baseline, accepted_findings
from codedefect.checks.earlier import EarlierFindings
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
    before_change: Sequence[EarlierFindings] = (),
    touched: list[Touched] | None = None,
) -> Scan:
    """Build the `Scan`, hiding findings that are ignored, accepted by the baseline or older than the change.

    `before_change` and `touched` apply only to a scan of a change. They hold the findings that each parent revision
    already had, and the units that the change touched.
    """
    config, files, weights = opened.config, scored.files, risk_model(opened).checksum
    accepted = accepted_findings(baseline, files, opened.project) if baseline else None
    if baseline and baseline.weights != weights:
        findings = with_risk_rules_advisory(findings)
    kept, hidden = filter_findings(findings, accepted, before_change, touched)
    with_ignores = [file.units[0] for file in files.values() if file.units.text.ignored_rules]
    skipped = sorted_skips(scored.skipped)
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
    )
