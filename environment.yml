# micromamba create -f environment.yml, from the root of the checkout
name: weaksound
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - make
  - pip:
      - --constraint constraints.txt
      - --editable .
