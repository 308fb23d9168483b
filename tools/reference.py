"""Writes docs/algorithms.md from the algorithms' own help."""

from ..processing_provider.parameters.kinds import Parameter
from ..processing_provider.provider import ALGORITHMS
from ..processing_provider.running.algorithm import GROUPS, Described
from .package import ROOT

PAGE = ROOT / "docs" / "algorithms.md"
INTRODUCTION = """# Algorithms

Generated from the algorithms' help by `./run python -m trajlab.tools.reference`.

Only the input and `OUTPUT` are required. Lengths are ground metres and times are seconds. A number
left empty is chosen from the data: the log gives its value, and it comes back as an output of the
same name. [Layers](layers.md) lists the fields of the results.
"""
SHARED_BY = 3  # algorithms, for a parameter to be described once, at the end


def reference() -> str:
    everywhere = [parameter for algorithm in ALGORITHMS for parameter in algorithm.PARAMETERS]
    keys = list(map(_key, everywhere))
    shared = {_key(each): each for each in everywhere if keys.count(_key(each)) >= SHARED_BY}
    parts = [INTRODUCTION]
    for group, title in GROUPS.items():
        parts.append(f"## {title.lstrip('0123456789 ')}\n")
        parts += [_entry(each(), set(shared)) for each in ALGORITHMS if group == each.GROUP]
    return "\n".join([*parts, "## Shared parameters\n", _table(list(shared.values()))])


def _key(parameter: Parameter) -> tuple[str, str]:
    return parameter.name, parameter.help


def _entry(algorithm: Described, shared: set[tuple[str, str]]) -> str:
    parts = [f"### {algorithm.TITLE}: `trajlab:{algorithm.ID}`\n"]
    parts += [f"{paragraph}\n" for paragraph in algorithm.shortHelpString().splitlines()]
    if own := [each for each in algorithm.PARAMETERS if _key(each) not in shared]:
        parts.append(_table(own))
    if common := [f"`{each.name}`" for each in algorithm.PARAMETERS if _key(each) in shared]:
        parts.append(f"[Shared parameters](#shared-parameters): {', '.join(common)}.\n")
    if numbers := [f"`{name}`" for name in algorithm.NUMBERS]:
        parts.append(f"Numbers returned: {', '.join(numbers)}.\n")
    return "\n".join(parts)


def _table(parameters: list[Parameter]) -> str:
    rows = ["| Parameter | Label | Default | Meaning |", "|---|---|---|---|"]
    for each in parameters:
        default = each.definition().defaultValue()
        shown = (
            ""
            if default is None
            else str(default).replace("True", "true").replace("False", "false")
        )
        rows.append(f"| `{each.name}` | {each.label} | {shown} | {each.help} |")
    return "\n".join(rows) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
