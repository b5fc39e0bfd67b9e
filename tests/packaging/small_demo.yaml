seeds: [0]
experiments:
  demo: {train: 100, test: 30, methods: [pca, lpp_gplvm]}
methods:
  lpp_gplvm: {params: {max_iter: 20}}
