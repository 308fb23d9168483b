name: trajlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis=3.44
  - python=3.12
  # Older builds and libsqlite both claim one library file.
  - sqlite>=3.50
  - numpy
  - numba<0.69
  - scipy
  - scikit-learn>=1.3
  - shapely>=2
  - pyproj
  - pandas>=2
  - geopandas>=1
  - pyogrio
  - pyarrow
  - lxml
  - matplotlib-base
  - psutil
  # Optional: the SCHEDULER parameter.
  - distributed
  # Development.
  - pytest
  - pytest-xdist
  - hypothesis
  - ruff
  - mypy
  - bandit
  - pip
  - pip:
      - tzfpy
