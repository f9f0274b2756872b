# In this folder: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: hingelab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - click
  - filelock
  - ipython
  - ipywidgets
  - jinja2
  - jupyterlab
  - libseccomp # Linux only, as grading is: delete this line on macOS and Windows
  - markdown-it-py
  - matplotlib-base
  - msgpack-python
  - nbgrader>=0.9.5,<0.10
  - numpy
  - pillow
  - pooch
  - psutil
  - pytest
  - tabulate
  - tomli
  - tqdm
  - pip
  - pip:
      # hingelab itself, and the rest of what it needs
      - --editable .[staff]
