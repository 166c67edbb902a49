"""The real app on a temporary folder, with one fault planted in each domain's workflow."""

import json
import shutil
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.planted.domains import DOMAINS, Domain
from benchmarks.planted.endpoint import Endpoint, serving
from benchmarks.planted.faults import PLAIN, ROLES, SOUND, Fault
from tests.support.talk import Talk

_EXAMPLES = Path(__file__).parents[2] / "examples"


@dataclass(frozen=True)
class Site:
    """One domain of an installation."""

    talk: Talk
    endpoint: Endpoint
    fault: Fault
    domain: Domain

    @property
    def workflow(self) -> str:
        return "knowledge.ask" if self.fault.shipped else self.domain.key

    @property
    def prefix(self) -> str:
        return "frage:" if self.fault.shipped else self.domain.prefix

    def node(self, name: str) -> str:
        return name if self.fault.shipped else self.domain.nodes.get(name, name)

    async def execute(self, sql: str, *values: object) -> None:
        async with self.talk.app.database.transaction() as writer:
            await writer.execute(sql, *values)


@asynccontextmanager
async def installed(fault: Fault) -> AsyncIterator[Mapping[str, Site]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = _lay_out(folder, fault)
        async with serving(fault.model or PLAIN) as endpoint:
            if fault.model:
                settings["llm"] = {"base_url": endpoint.base_url, "model": "scripted"}
            async with Talk(folder, **settings) as talk:
                if missing := {d.key for d in DOMAINS} - talk.app.services.workflows.keys():
                    raise ValueError(f"{fault.name}: the workflows {missing} were refused")
                yield {domain.key: Site(talk, endpoint, fault, domain) for domain in DOMAINS}


def _lay_out(folder: Path, fault: Fault) -> dict[str, Any]:
    knowledge, workflows = folder / "knowledge", folder / "workflows"
    workflows.mkdir()
    for domain in DOMAINS:
        shutil.copytree(_EXAMPLES / domain.key / "knowledge" / "public", knowledge / domain.key)
        if fault.case == "twice":
            (knowledge / domain.key / "alt.csv").write_text(domain.old_list, encoding="utf-8")
        (workflows / f"{domain.key}.toml").write_text(_file(fault, domain), encoding="utf-8")
    return {
        "knowledge": {"folder": str(knowledge)},
        "workflows": {"folder": str(workflows)},
        "repair": {"background": False},
    }


def _file(fault: Fault, domain: Domain) -> str:
    nodes = {name: {**SOUND.get(name, {}), **fault.changes.get(name, {})} for name in ROLES}
    # A file with a node that nothing leads to is refused.
    reached = [fault.start]
    for name in reached:
        targets = dict.fromkeys(nodes[name].get("transitions", {}).values())
        reached.extend([to for to in targets if to in nodes and to not in reached])
    head = {
        "name": f"{domain.prefix} fragen",
        "rules": [f"{domain.prefix} …"],
        "within": domain.key,
        "start": domain.nodes[fault.start],
        "finish_check": fault.finish_check,
    }
    lines = _pairs(head)
    for name in (name for name in nodes if name in reached):
        node = {"role": ROLES[name], **nodes[name]}
        for when, to in node.pop("transitions", {}).items():
            node[f"transitions.{when}"] = domain.nodes.get(to, to)
        if text := node.pop("instruction", None):
            node["instruction"] = domain.texts[text]
        lines += [f"[nodes.{domain.nodes[name]}]", *_pairs(node)]
    return "\n".join(lines)


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items()]
