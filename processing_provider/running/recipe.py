"""How a layer was made. The project keeps it, so that the Routes panel can make it another way."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from qgis.core import QgsMapLayer

PROPERTY = "trajlab/recipe"


@dataclass(frozen=True)
class Recipe:
    """`inputs` are parameters. `levels` has the outputs of each level of detail tried so far."""

    algorithm: str = ""
    title: str = ""
    model: str = ""
    inputs: dict[str, Any] = field(default_factory=dict)
    levels: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, layer: QgsMapLayer) -> "Recipe":
        """An empty one for a layer that was opened from its file."""
        stored = json.loads(layer.customProperty(PROPERTY) or "{}")
        return cls(**{name: stored[name] for name in stored.keys() & cls.__annotations__.keys()})

    def attach_to(self, layer: QgsMapLayer) -> None:
        layer.setCustomProperty(PROPERTY, json.dumps(asdict(self)))
