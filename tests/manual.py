"""Runs the examples of a manual's page in a folder that holds `trips`."""

import re
import subprocess

from trajlab.tools.package import ROOT


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def run_python(text):
    """The names that the examples leave."""
    names = {}
    for block in blocks(text, "python"):
        exec(compile(block, "example", "exec"), names)
    return names


def run_commands(text):
    """Blocks marked `sh` install or serve, and are not run."""
    script = "".join(blocks(text, "bash")).replace("./run process", "qgis_process")
    script = script.replace("./run ", f"'{ROOT}/run' ")
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
