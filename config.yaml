# The workflow's settings; docs/configuration.md explains every key.
# Edit this file, or put only your changes in another: ./run --configfile mine.yaml
# There, mappings merge with these and lists replace them.

output: results
# Folders to search for the data files before downloading them, after those in LPP_GPLVM_MIRROR.
mirrors: []
download: {timeout: 30, attempts: 3}

# A seed draws the rows and seeds the method. `repeats: n` below takes the first n.
seeds: [0, 1, 2, 3, 4]
scoring:
  k: [1, 3, 5, 9, 15, 25] # voters of the nearest-neighbour classifier
  neighborhood: 10 # neighbours in recall, trustworthiness and continuity
  sample: 2000 # past this many rows, the label-free scores are estimated from a sample
style: {font_size: 8, dpi: 300}

datasets:
  oil: {title: Oil flow, source: oil, train: 1000, test: 1000}
  oil_published:
    {title: "Oil flow, published split", source: oil, published: true, train: 1000, repeats: 1}
  oil_missing: {title: "Oil flow, 30% missing", source: oil, train: 1000, test: 200, hide: 0.3}
  mnist: {title: MNIST, source: mnist, train: 1000, test: 1000}
  digits: {title: Digits, source: digits, train: 1000, development: true}
  orl: {title: ORL faces, source: orl, per_class: 5}
  frey: {title: Frey faces, source: frey, train: 1000}
  fashion:
    {title: Fashion-MNIST, source: fashion, published: true, components: 50, development: true}
  # The open suite's tables, read from a mirror folder; docs/experiments.md says how to make them.
  uci_satellite: {title: Satellite, source: satellite, development: true}
  uci_vehicle: {title: Vehicle, source: vehicle, scale: columns, development: true}
  uci_letters: {title: Letters, source: letters, development: true}
  uci_dna: {title: DNA, source: dna, development: true}
  uci_vowel: {title: Vowel, source: vowel, development: true}
  uci_spam: {title: Spam, source: spam, scale: columns, development: true}
  uci_musk: {title: Musk, source: musk, development: true}
  uci_sonar: {title: Sonar, source: sonar, development: true}
  # Generated data whose right map is obvious.
  shape_square: {title: Square, source: square, development: true}
  shape_circle: {title: Circle, source: circle, development: true}
  shape_gaussian: {title: Gaussian, source: gaussian, development: true}
  shape_noise: {title: Noise in 32-D, source: noise, development: true}
  shape_sheet: {title: Noisy sheet in 50-D, source: sheet, development: true}
  shape_path: {title: Path in 50-D, source: path, development: true}
  shape_tree: {title: Branching tree, source: tree, development: true}
  shape_roll: {title: Swiss roll, source: roll, development: true}
  shape_clusters: {title: Five clusters, source: clusters, development: true}
  # Your own table; then add its name to the `datasets` of the comparison below.
  # wine: {file: wine.csv, label: cultivar}

# `estimator` names any scikit-learn transformer, such as mine.Mine from a file mine.py here.
methods:
  pca:
    title: PCA
    color: "#b9ac70"
    estimator: sklearn.decomposition.PCA
    params: {n_components: 2}
  ppca:
    title: Probabilistic PCA
    color: "#a96b59"
    estimator: lpp_gplvm.PPCA
    params: {n_components: 2}
  kernel_pca:
    title: Kernel PCA
    color: "#94a4a2"
    estimator: sklearn.decomposition.KernelPCA
    params: {n_components: 2, kernel: rbf}
    choose_gamma: true
  lpp:
    title: LPP
    color: "#717581"
    estimator: lpp_gplvm.LPP
    params: {n_components: 2}
  back_constrained:
    title: Back-constrained GP-LVM
    color: "#832db6"
    estimator: lpp_gplvm.BackConstrainedGPLVM
    params: {n_components: 2}
  gplvm:
    title: GP-LVM
    color: "#3f90da"
    estimator: lpp_gplvm.GPLVM
    params: {n_components: 2, init: pca, denoise: false}
  bayesian_gplvm:
    title: Bayesian GP-LVM
    color: "#3f8f7a"
    estimator: lpp_gplvm.BayesianGPLVM
    params: {n_components: 2}
  gplvm_lpp:
    title: GP-LVM, LPP start
    color: "#92dadd"
    estimator: lpp_gplvm.GPLVM
    params: {n_components: 2, init: lpp, denoise: false}
  gplvm_graph:
    title: GP-LVM, graph start
    color: "#e76300"
    estimator: lpp_gplvm.GPLVM
    params: {n_components: 2, init: graph, denoise: true}
  paper:
    title: LPP-GPLVM (paper)
    color: "#ffa90e"
    estimator: lpp_gplvm.LPPGPLVM
    params: {prior: ratio}
  lpp_gplvm:
    title: LPP-GPLVM (default)
    color: "#bd1f01"
    estimator: lpp_gplvm.LPPGPLVM

  # Controls: the two models above with one term switched off. Give them any change to those.
  paper_control:
    title: LPP-GPLVM (paper), no prior
    color: "#92dadd"
    estimator: lpp_gplvm.LPPGPLVM
    params: {prior: ratio, prior_weight: 0}
  default_control:
    title: LPP-GPLVM (default), no prior
    color: "#e76300"
    estimator: lpp_gplvm.LPPGPLVM
    params: {prior_weight: 0}
  prior_alone:
    title: LPP-GPLVM (default), no likelihood
    color: "#717581"
    estimator: lpp_gplvm.LPPGPLVM
    params: {prior_weight: 1000000}

  # Peers, at their defaults. They need the extra lpp-gplvm[peers]. PaCMAP keeps its index
  # only so that it can place new rows.
  umap: {title: UMAP, color: "#832db6", estimator: umap.UMAP}
  tsne: {title: openTSNE, color: "#ffa90e", estimator: openTSNE.sklearn.TSNE}
  pacmap: {title: PaCMAP, color: "#3f90da", estimator: pacmap.PaCMAP, params: {save_tree: true}}
  umap_denoised:
    title: UMAP, denoised input
    color: "#a96b59"
    estimator: umap.UMAP
    before: [lpp_gplvm.Denoiser]
  tsne_denoised:
    title: openTSNE, denoised input
    color: "#b9ac70"
    estimator: openTSNE.sklearn.TSNE
    before: [lpp_gplvm.Denoiser]
  umap_imputed:
    title: KNNImputer, then UMAP
    color: "#832db6"
    estimator: umap.UMAP
    before: [sklearn.impute.KNNImputer]

# Each experiment is a target of its own: ./run ablation
# `together` makes all of a method's fits in one job, where starting up would take longer than they.
experiments:
  demo:
    title: Demonstration
    datasets: [digits]
    methods: [pca, lpp, gplvm, paper, lpp_gplvm]
    train: 400
    test: 200
    repeats: 2
    figures: [maps, accuracy, convergence]
    page: lpp_gplvm
  comparison:
    title: Comparison of methods
    datasets: [oil, oil_published, mnist, digits]
    methods:
      [pca, ppca, kernel_pca, lpp, back_constrained, gplvm, paper_control, paper, default_control,
       lpp_gplvm]
    figures: [maps, accuracy, convergence]
    page: lpp_gplvm

  peers:
    title: Beside UMAP and openTSNE
    datasets: [oil, mnist, digits]
    methods: [gplvm, lpp_gplvm, umap, tsne]
    together: true
    figures: [maps, dots]
    measures: [errors, held_out_accuracy, recall, continuity, area, global, seconds]
  peers_denoised:
    title: Beside the peers on our denoised input
    datasets: [mnist]
    methods: [lpp_gplvm, umap_denoised, tsne_denoised]
    together: true
    figures: [dots]
    measures: [errors, held_out_accuracy, recall, continuity, area, global]
  published:
    title: Oil flow's published split
    description: The rows are fixed, so only the method's seed varies.
    datasets: [oil_published]
    methods: [lpp_gplvm]
    together: true
    repeats: 5
    figures: [dots]
    measures: [errors, held_out_accuracy, recall]

  open_suite:
    title: The open suite
    description: Up to 1000 distinct rows of each table.
    datasets: &open_suite
      [oil, mnist, digits, uci_satellite, uci_vehicle, uci_letters, uci_dna, uci_vowel, uci_spam,
       uci_musk, uci_sonar]
    methods: [lpp_gplvm, tsne, umap, pacmap]
    together: true
    test: 0
    repeats: 3
    against: tsne
    measures: [accuracy, accuracy_10, recall_1, recall_3, recall_10, recall_30, recall_100, area, global]
    figures: [recall, gallery]
  shapes:
    title: Shapes whose right map is obvious
    datasets:
      [shape_square, shape_circle, shape_gaussian, shape_noise, shape_sheet, shape_path, shape_tree,
       shape_roll, shape_clusters]
    methods: [lpp_gplvm, tsne, umap]
    together: true
    test: 0
    repeats: 2
    measures: [widest_gap, area, global]
    figures: [gallery]
  likelihood_area:
    title: What the likelihood adds on smooth surfaces
    datasets: [shape_square, shape_gaussian, shape_sheet, shape_roll]
    methods: [prior_alone, lpp_gplvm]
    together: true
    test: 0
    repeats: 2
    against: prior_alone
    measures: [area, recall_1, global, widest_gap]
    figures: [gallery]
  likelihood_decoding:
    title: What the likelihood adds to the decoder
    description: The error of held-out rows, placed and decoded.
    kind: decoding
    datasets: *open_suite
    methods: [prior_alone, lpp_gplvm]
    together: true
    test: 500
    repeats: 1
    against: prior_alone
    measures: [unexplained]
  calibration:
    title: Calibration of the error bars
    description: Up to 500 held-out rows; for fills and places, 30% of their values are hidden.
    kind: calibration
    datasets: *open_suite
    methods: [lpp_gplvm]
    together: true
    test: 500
    repeats: 2
    gaps: 0.3
    measures:
      [coverage_50, coverage_80, coverage_90, coverage_95, coverage_99, coverage_90_min,
       coverage_90_max, width_90]
    figures: [calibration]

  few_faces:
    title: Few samples in many dimensions, faces
    datasets: [orl]
    methods: [lpp, gplvm, paper, lpp_gplvm]
    together: true
    repeats: 2
    sweep: {parameter: per_class, values: [2, 4, 6, 8], title: Training images a person}
    measures: [held_out_accuracy, recall]
    figures: [sweep]
  few_digits:
    title: Few samples in many dimensions, digits
    datasets: [mnist]
    methods: [lpp, gplvm, paper, lpp_gplvm]
    together: true
    repeats: 2
    sweep: {parameter: train, values: [50, 100, 200, 500, 1000], title: Training rows}
    measures: [held_out_accuracy, recall]
    figures: [sweep]
  dimension:
    title: Latent dimension
    description: 500 training rows.
    datasets: [mnist]
    methods: [pca, lpp, gplvm, paper, lpp_gplvm]
    together: true
    train: 500
    repeats: 2
    sweep: {parameter: n_components, values: [2, 3, 5, 10], title: Latent dimensions}
    measures: [accuracy, held_out_accuracy, recall]
    figures: [sweep]
  prior_weight:
    title: Sensitivity to the prior's weight
    description: 500 training rows.
    datasets: [oil, mnist]
    methods: [paper, lpp_gplvm]
    together: true
    train: 500
    repeats: 2
    sweep: {parameter: prior_weight, values: [0.1, 1, 10], title: Multiple of the default weight}
    measures: [accuracy, continuity, area]
    figures: [sweep]
  neighbors:
    title: Sensitivity to the number of neighbours
    description: 500 training rows.
    datasets: [oil, mnist]
    methods: [paper, lpp_gplvm]
    together: true
    train: 500
    repeats: 2
    sweep:
      {parameter: n_neighbors, values: [5, 30, auto], title: Neighbours in the graph, categorical: true}
    measures: [accuracy, continuity, area]
    figures: [sweep]
  ablation:
    title: Start against prior
    description: 500 training rows, and no denoising, so that all models get the same input.
    datasets: [oil, mnist]
    methods: [gplvm, paper, lpp_gplvm]
    together: true
    train: 500
    repeats: 2
    params: {denoise: false}
    sweep: {parameter: init, values: [pca, lpp, graph], title: Start, categorical: true}
    measures: [accuracy, continuity, area]
    figures: [sweep]

  manifold:
    title: The decoded manifold
    description: Errors are those of held-out rows, placed and decoded, in grey levels.
    kind: decoding
    datasets: [mnist, frey]
    methods: [lpp_gplvm]
    repeats: 1
    measures: [mae, rmse]
    figures: [manifold]
    page: lpp_gplvm
  coverage:
    title: Coverage of the decoder's intervals
    kind: decoding
    datasets: [oil, frey]
    methods: [gplvm, lpp_gplvm]
    repeats: 2
    measures: [coverage_50, coverage_80, coverage_90, coverage_95, coverage_99]
    figures: [coverage]
  imputation:
    title: Imputation
    description: >-
      Half of each held-out frame's pixels are hidden; errors are in grey levels. Each baseline's
      setting is chosen on the training rows.
    kind: imputation
    datasets: [frey]
    methods: [lpp_gplvm]
    repeats: 2
    gaps: 0.5
    measures: [mae, rmse, coverage_90]
    figures: [dots]
  missing:
    title: Training with missing values
    description: Recall and the data-space row use the complete rows, which no method saw.
    datasets: [oil_missing]
    methods: [gplvm, lpp_gplvm, umap_imputed]
    together: true
    repeats: 3
    measures: [errors, held_out_accuracy, recall]
    figures: [maps, dots]
  novelty:
    title: Novelty
    description: One digit is left out of 500 training rows, and then sought among held-out rows.
    kind: novelty
    datasets: [mnist]
    methods: [lpp_gplvm]
    together: true
    train: 500
    repeats: 1
    sweep:
      parameter: without
      values: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
      title: Digit left out
      categorical: true
    measures: [roc_area]
    figures: [sweep]

  scaling:
    title: Time and memory against the number of rows
    description: 50 principal components, one thread for every method. Memory is the whole process's.
    datasets: [fashion]
    methods: [lpp_gplvm, umap, tsne]
    repeats: 1
    sweep: {parameter: train, values: [2000, 10000, 60000], title: Training rows}
    measures: [seconds, peak_mb, accuracy, recall, area, global]
    figures: [sweep, maps]

# Who is compared with whom in the verdicts. A control is the same model without the prior.
claims:
  datasets: [oil, mnist]
  seed_multiple: 2 # `seeds`, and as many again
  reconstruction: {method: paper, control: paper_control}
  extension: {method: lpp_gplvm, control: default_control}
  linear: lpp
  plain: gplvm
  back_constrained: back_constrained

# The target `targets` judges lpp_gplvm by these: by its median over seeds on each data set of the
# experiment, `by` its mean on each, or by the mean `pooled` over all.
goals:
  - {experiment: open_suite, measure: area, at_least: tsne, margin: 0.03, by: pooled}
  - {experiment: open_suite, measure: area, above: tsne, by: mean}
  - {experiment: open_suite, measure: global, at_least: tsne, margin: 0.05, by: pooled}
  - {experiment: open_suite, measure: recall_1, at_least: tsne, margin: -0.005, by: pooled}
  - {experiment: open_suite, measure: recall_3, at_least: tsne, margin: -0.005, by: pooled}
  - {experiment: open_suite, measure: recall_10, at_least: tsne, margin: -0.005, by: pooled}
  - {experiment: open_suite, measure: recall_30, at_least: tsne, margin: -0.005, by: pooled}
  - {experiment: open_suite, measure: recall_100, at_least: tsne, margin: -0.005, by: pooled}
  - {experiment: open_suite, measure: accuracy, at_least: tsne, margin: -0.005, by: pooled}
  - {experiment: open_suite, measure: accuracy_10, at_least: tsne, margin: -0.005, by: pooled}
  - experiment: shapes
    measure: widest_gap
    below: 0.13
    by: mean
    datasets:
      [shape_square, shape_circle, shape_gaussian, shape_noise, shape_sheet, shape_path, shape_tree,
       shape_roll]
  - {experiment: peers, measure: continuity, above: gplvm}
  - {experiment: peers, measure: held_out_accuracy, at_least: data_space, margin: -0.01}
  - {experiment: placement, measure: batch_shift, at_most: 0.000001}
  - {experiment: coverage, measure: coverage_90, at_least: 0.85, at_most: 0.95}
  - {experiment: imputation, measure: mae, below: [column_means, knn_imputer, ppca_imputer, gaussian]}
  - {experiment: missing, measure: errors, below: umap_imputed}

# Pairs of (β, σ).
regression:
  single: [25, 0.1]
  panel: [[100, 0.1], [4, 0.1], [25, 0.3], [25, 0.03]]

suites:
  default: [comparison, claims, regression, projection]
  demo: [demo, regression]
  everything:
    [comparison, claims, regression, projection, peers, peers_denoised, published, few_faces,
     few_digits, dimension, prior_weight, neighbors, ablation, open_suite, shapes, likelihood_area,
     likelihood_decoding, calibration, manifold, coverage, imputation, missing, novelty, targets,
     relevance, dynamics, generation, kernel_choice]

# What the target `reference` copies, and what `redraw` and `check` read.
reference:
  folder: results/reference
  include: [everything, scaling]
  figures:
    - comparison/maps-oil_published
    - comparison/maps-mnist
    - comparison/accuracy
    - peers/maps-mnist
    - local_structure/differences
    - open_suite/recall
    - shapes/gallery
    - calibration/calibration
    - relevance/relevances
    - dynamics/loops
    - imputation/dots
    - scaling/sweep
    - regression/single
    - regression/panel
    - projection/figure1
check: {experiment: comparison, deviations: 3, floor: 0.01}
