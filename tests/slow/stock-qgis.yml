# The oldest QGIS that TrajLab supports, as an installer leaves it: without numba, scikit-learn,
# geopandas or pyarrow.
name: trajlab-stock
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis=3.40
  - pip
  - pytest
  - pytest-xdist
  - hypothesis
  - bandit
  - distributed
