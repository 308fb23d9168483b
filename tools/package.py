"""Builds the zip that QGIS installs. Publishing on plugins.qgis.org needs all five options."""

import argparse
import configparser
import io
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = (
    "*.py",
    "LICENSE",
    "README.md",
    "CHANGELOG.md",
    "core/**/*.py",
    "core/*.pyi",
    "gui/**/*.py",
    "processing_provider/**/*.py",
    "icons/*.svg",
    "models/*.model3",
    "docs/**/*.md",
    "docs/**/*.png",
)
PUBLISHING = {
    "author": "the publisher's name",
    "email": "their address",
    "homepage": "URL of the manual",
    "repository": "URL of the source",
    "tracker": "URL for bug reports",
}


def build(folder: Path, publishing: dict[str, str]) -> Path:
    metadata = configparser.ConfigParser(interpolation=None)
    metadata.optionxform = str  # type: ignore[assignment, method-assign]
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    # QGIS reads the file with interpolation, to which a lone % is an error.
    metadata["general"].update({key: value.replace("%", "%%") for key, value in publishing.items()})
    text = io.StringIO()
    metadata.write(text, space_around_delimiters=False)

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"trajlab-{metadata['general']['version']}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_entry("metadata.txt"), text.getvalue())
        for file in sorted(file for pattern in SHIPPED for file in ROOT.glob(pattern)):
            archive.writestr(_entry(file.relative_to(ROOT).as_posix()), file.read_bytes())
    return path


def _entry(name: str) -> zipfile.ZipInfo:
    """Readable by all and undated, so that the same source gives the same zip."""
    entry = zipfile.ZipInfo(f"trajlab/{name}")
    entry.external_attr, entry.compress_type = 0o100644 << 16, zipfile.ZIP_DEFLATED
    return entry


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run package", description=__doc__)
    for key, meaning in PUBLISHING.items():
        parser.add_argument(f"--{key}", help=meaning)
    given = {key: value for key, value in vars(parser.parse_args()).items() if value}
    path = build(ROOT / "dist", given)
    print(f"{path} ({path.stat().st_size / 1e6:.1f} MB)")
    if lacking := [f"--{key}" for key in PUBLISHING if key not in given]:
        print(f"It installs as it is. To publish it, build it again with {', '.join(lacking)}.")


if __name__ == "__main__":
    main()
