"""How points and times are found in the input. Light enough to import while QGIS starts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """A field left as None is guessed where that is safe."""

    id_field: str | None = None
    time_field: str | None = None
    order_field: str | None = None
    x_field: str | None = None
    y_field: str | None = None
    crs: str | None = None
    time_format: str | None = None
    time_zone: str = "UTC"
