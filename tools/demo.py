"""Finds the routes in the sample, or in your file or folder, and writes a map of them."""

import argparse
import sys
from pathlib import Path

from qgis.core import QgsProcessingException, QgsProcessingFeedback

from ..core.simulation.city import simulate_city
from .headless import start_qgis


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run demo", description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, help="GPS file, layer or folder")
    parser.add_argument(
        "settings", nargs="*", metavar="NAME=VALUE", help="parameters of findroutes"
    )
    parser.add_argument(
        "--into", type=Path, default=Path("demo-output"), help="folder for the results"
    )
    arguments = parser.parse_args()
    if arguments.path and not arguments.path.exists():
        parser.error(f"{arguments.path} does not exist")

    folder = arguments.into.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    path = arguments.path or simulate_city().write_gpx(folder / "simulated-trips")[0].parent
    package = folder / "routes.gpkg"
    files = {"PROJECT": "routes.qgz", "PICTURE": "routes.png", "REPORT": "report.html"}
    tables = {"OUTPUT": "trips", "ROUTES": "routes", "STOPS": "stops"}
    parameters = {
        "FOLDER" if path.is_dir() else "INPUT": str(path.resolve()),
        **{name: str(folder / file) for name, file in files.items()},
        **{name: f"{package}|layername={table}" for name, table in tables.items()},
        **dict(setting.split("=", 1) for setting in arguments.settings),
    }
    run(parameters)
    print(f"\nLayers:  {package}")
    for name in files:
        print(f"{name.capitalize() + ':':8} {parameters[name]}")


def run(parameters: dict[str, str]) -> None:
    start_qgis()
    import processing

    try:
        processing.run("trajlab:findroutes", parameters, feedback=_Console())
    except QgsProcessingException as error:
        sys.exit(str(error))


class _Console(QgsProcessingFeedback):
    def pushInfo(self, text: str) -> None:
        if not text.startswith("Results:"):
            print(text)

    def pushWarning(self, text: str) -> None:
        print(f"Warning: {text}")


if __name__ == "__main__":
    main()
