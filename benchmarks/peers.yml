# The peers have an environment of their own because aeon holds numba back.
name: trajlab-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - aeon
      - dtaidistance
      - traj-dist-rs>=1.0.0rc5
      - movingpandas
      - trackintel
      - scikit-learn
      - fastmm
      - pyvalhalla
      - osmium
      - fitdecode
      - fitfast
      - pynmea2
      - pynmeagps
