# The interpreter for VLNMON_HABITAT_PYTHON: conda env create -f environment.yml
name: vlnmon-habitat
channels: [conda-forge, aihabitat]
dependencies:
  - python=3.9
  - habitat-sim=0.3.3
  - headless
  - pip
  - pip:
      - habitat-lab==0.3.320250127
      - fastdtw==0.3.4
