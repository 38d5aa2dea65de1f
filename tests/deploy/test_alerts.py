"""The alert rules, against made-up series. test_compose.py holds them against real ones."""

import re
from pathlib import Path

import yaml

from .tools import ALERTS, ROOT, run

CASES = Path(__file__).with_name("alerts.yaml")
NAMES = {rule["alert"] for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]}


def test_each_alert_fires_when_it_should_and_only_then() -> None:
    run("promtool", "test", "rules", CASES)
    checks = [
        check for case in yaml.safe_load(CASES.read_text())["tests"] for check in case["alert_rule_test"]
    ]
    assert {check["alertname"] for check in checks if check.get("exp_alerts")} == NAMES
    assert {check["alertname"] for check in checks if not check.get("exp_alerts")} == NAMES


def test_each_alert_has_a_section_in_the_runbook() -> None:
    runbook = (ROOT / "docs/operator/runbook.md").read_text()
    assert set(re.findall(r"^### (Troupe\w+)$", runbook, re.M)) == NAMES
