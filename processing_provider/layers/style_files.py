"""Saves a layer's style where QGIS looks for it, and over no other file's."""

import glob
from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from ...core.errors import TrajLabError
from ...core.io.writers.formats import files_of, format_of

OWN_STYLE = "TrajLab"
MARK = "trajlab/style"
NOT_LAYERS = (".qml", ".qmd", ".qgz", ".qgs", ".html", ".htm", ".txt")


def save_style(
    layer: QgsVectorLayer,
    staged: Path,
    path: Path,
    planned: list[Path],
    pages: list[Path],
    say: Callable[[str], None],
) -> None:
    """`planned` are the layers of this run, and `pages` its other files."""
    if format_of(path).is_database:
        save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)  # V2 came in 3.44
        styles = layer.styleManager()
        usual, names = styles.currentStyle(), styles.styles()
        for name in names:
            styles.setCurrentStyle(name)
            save(OWN_STYLE if name == usual else name, "", name == usual, "")
        if layer.listStylesInDatabase()[0] < len(names):
            raise TrajLabError(f"Could not write the style into {path}. Is the disk full?")
    elif owner := _other_owner(path, planned, pages):
        say(f"No style is saved for {path.name}, because it would share it with {owner.name}.")
    else:
        layer.setCustomProperty(MARK, True)
        style = QDomDocument()
        layer.exportNamedStyle(style)
        staged.with_suffix(".qml").write_bytes(style.toByteArray(2).data())


def _other_owner(path: Path, planned: list[Path], pages: list[Path]) -> Path | None:
    """QGIS applies `name.qml` to every layer called `name`, whatever its format."""
    style = path.with_suffix(".qml")
    ours = {each.name.lower() for each in (*files_of(path), *pages)}
    for other in sorted({*path.parent.glob(f"{glob.escape(path.stem)}.*"), *planned}):
        is_layer = other.suffix.lower() not in NOT_LAYERS and other.name.lower() not in ours
        if is_layer and other.with_suffix(".qml") == style:
            return other
    is_users = style.exists() and not path.exists() and MARK.encode() not in style.read_bytes()
    return style if is_users else None
