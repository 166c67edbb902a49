"""A workflow as a Mermaid flowchart."""

from skills.workflows.graph import END, OUTCOMES, Node, Workflow


def mermaid(workflow: Workflow) -> str:
    # Ids of its own: Mermaid reserves "end", among other words.
    ids = {name: f"n{number}" for number, name in enumerate(workflow.nodes, 1)} | {END: "stop"}
    lines = [f'begin(["{workflow.key} v{workflow.version}"]) --> {ids[workflow.start]}']
    for name, node in workflow.nodes.items():
        lines.append(f'{ids[name]}["{_label(name, node)}"]')
        for edge, transition in node.transitions.items():
            label = edge if edge == transition.when else f"{edge}: {transition.when}"
            lines.append(f'{ids[name]} -->|"{label}"| {ids[transition.to]}')
        if ending := [outcome for outcome in OUTCOMES[node.role] if not node.way_on(outcome)[0]]:
            lines.append(f'{ids[name]} -.->|"{", ".join(ending)}"| stop')
    return "\n    ".join(("flowchart TD", *lines, 'stop(["end"])'))


def _label(name: str, node: Node) -> str:
    optional = [tool for tool in node.tools if tool not in node.required]
    tools = [*(f"{tool} (required)" for tool in node.required), *optional]
    return "<br>".join((f"{name} ({node.role})", *tools)).replace("*", "every skill")
