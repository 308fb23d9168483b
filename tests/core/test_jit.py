import os
import subprocess
import sys

KERNELS = """
from trajlab.core.jit import kernel
from rule import STEP, cell

@kernel
def run(x):
    return cell(x) + STEP
"""
RULE = """
from trajlab.core.jit import inlined
STEP = 1

@inlined
def cell(x):
    return x * {}
"""
SAYING = """
from trajlab.core.jit import announce_compiling
from trajlab.core.progress import Progress
with announce_compiling(Progress(log=lambda level, text: print(text.split()[0]))):
    {}
"""


def output(code, **options):
    command = [sys.executable, "-B", "-c", SAYING.format(code)]
    return subprocess.check_output(command, text=True, **options).split()


def test_an_edit_to_inlined_code_leaves_no_stale_kernel(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    for factor, expected in (2, ["Compiling", "21"]), (2, ["21"]), (3, ["Compiling", "31"]):
        (tmp_path / "rule.py").write_text(RULE.format(factor))
        assert output("import kernels; print(kernels.run(10))", cwd=tmp_path) == expected


COMPARE = (
    "import numpy as np; from trajlab.core.similarity.search import SearchIndex; "
    "tracks = np.random.default_rng(0).normal(0, 100, ({}, 30, 2)); "
    "print(*SearchIndex(tracks, measure='dtw').nearest(tracks[:1], 3)[1][0].round(3))"
)


def test_a_later_run_compiles_nothing_whatever_its_data():
    output(COMPARE.format(4))
    assert "Compiling" not in output(COMPARE.format(300))


def test_a_processor_without_wide_vectors_gives_the_same_result():
    plain = output(COMPARE.format(60), env={**os.environ, "NUMBA_CPU_NAME": "generic"})
    assert plain[-3:] == output(COMPARE.format(60))[-3:]
