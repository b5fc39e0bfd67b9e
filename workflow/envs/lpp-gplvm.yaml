# What jobs need under --software-deployment-method conda: the dependencies in pyproject.toml
# and its `peers` and `single-cell` extras, less Snakemake. The jobs load lpp_gplvm itself from where
# you run it.
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - anndata>=0.11
  - h5py>=3.8
  - jinja2>=3.1.4
  - matplotlib-base>=3.10
  - numba>=0.61.2
  - numpy>=2.2
  - opentsne>=1.0.2
  - pandas>=2.2.3
  - pillow>=11.0
  - pooch>=1.8.2
  - psutil>=6.1
  - pyarrow>=18.0
  - pydantic>=2.11
  - python-calamine>=0.3.1
  - pyyaml>=6.0.2
  - requests>=2.32.2
  - scikit-learn>=1.6
  - scipy>=1.14.1
  - threadpoolctl>=3.7
  - tqdm>=4.66
  - umap-learn>=0.5.7
  - pip
  - pip:
      - pacmap>=0.8
