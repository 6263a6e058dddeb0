"""The rule files, and the documents that are derived from them.

To regenerate the architecture page's graph, run `python tests/unit/workflow/test_rule_files.py`.
"""

import re
from pathlib import Path

from recproof.models.plugins import set_plugin_workspace
from recproof.planning.config import read_config
from recproof.planning.jobs import RULE_NAMES, get_rule_name
from recproof.planning.planner import Planner
from recproof.workflow import RULES, TEMPLATE

ARCHITECTURE_PAGE = TEMPLATE / "docs/architecture.md"
GRAPH_PATTERN = r"(?s)```mermaid\n.*?```"
RULE_FILES = re.findall(r'include: "(.+)"', Path(RULES).read_text())


def read_rules(file_name):
    source = Path(RULES).with_name(file_name).read_text()
    return dict(re.findall(r"(?m)^(?:rule|checkpoint) (\w+):\n((?:    .*\n)+)", source))


def read_upstream_rules():
    return {
        name: re.findall(r'"(\w+)"', "".join(re.findall(r"from_rules\(([^)]*)\)", body)))
        for file_name in RULE_FILES
        for name, body in read_rules(file_name).items()
    }


def render_graph():
    lines = ["```mermaid", "flowchart LR"]
    for file_name in RULE_FILES:
        nodes = "; ".join(read_rules(file_name))
        lines.append(f'  subgraph {Path(file_name).stem}_smk ["{file_name}"]\n    {nodes}\n  end')
    for name, upstream_rules in read_upstream_rules().items():
        if upstream_rules:
            lines.append(f"  {' & '.join(upstream_rules)} --> {name}")
    return "\n".join([*lines, "```"])


def test_architecture_graph_matches_rules():
    assert re.search(GRAPH_PATTERN, ARCHITECTURE_PAGE.read_text())[0] == render_graph()


def test_snakefile_header_lists_every_rule():
    assert read_upstream_rules().keys() == set(RULE_NAMES)
    header = dict(re.findall(r"(\w+\.smk) +(.*)", (TEMPLATE / "Snakefile").read_text()))
    for file_name in RULE_FILES:
        assert header[file_name] == ", ".join(read_rules(file_name))


def test_every_rule_has_docstring_literal_output_log_and_resources():
    for file_name in RULE_FILES:
        for name, body in read_rules(file_name).items():
            assert body.startswith('    """')
            assert re.search(r'output:\n +"(data|results)/', body)
            assert f'"logs/{name}/' in body
            assert "mem_mb=" in body
            assert set(re.findall(r'inputs\["(\w+)"\]', body)) <= {name}


def test_rules_declare_every_dependency_of_demo_jobs(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    set_plugin_workspace(tmp_path)
    Path("params.yaml").write_text("suite: demo")
    planner = Planner(read_config(TEMPLATE / "workflow", {}, lambda _: None))
    for study in planner.config.studies:
        planner.plan_study(study)
        planner.plan_searches(study)
    upstream_rules = read_upstream_rules()
    for job in planner.jobs.values():
        producers = {get_rule_name(planner.jobs[path]) for path in job.dependencies}
        assert producers <= set(upstream_rules[get_rule_name(job)])


if __name__ == "__main__":
    page = re.sub(GRAPH_PATTERN, render_graph(), ARCHITECTURE_PAGE.read_text())
    ARCHITECTURE_PAGE.write_text(page)
