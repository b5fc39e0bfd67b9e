# The report's captions, in reStructuredText. Each follows its experiment's title and description.
summary: >-
  The seed draws the rows, and all methods get the same ones. Errors are leave-one-out label errors
  of the nearest neighbour in the map. Recall is the share of a row's nearest neighbours in the data
  that stay so in the map. Fit times leave out imports and compiling.
maps: >-
  The training rows of the first seed, coloured by labels that no method saw. Grey shows the
  decoder's standard deviation, on each panel's own scale.
accuracy: >-
  Median accuracy of the k-nearest-neighbour classifier in each map, for training rows left out in
  turn and for held-out rows placed by ``transform``. The axis is stretched towards 1.
convergence: >-
  The objective and its likelihood term at each optimiser step, for the first seed, with the time
  that all steps took. Where a prior's weight follows a schedule, the objective jumps between stages.
dots: Each dot is a seed, and the bar is their median.
sweep: Markers are medians over seeds, and vertical lines span the seeds.
coverage: >-
  The share of held-out values inside the decoder's central intervals, after each row is placed in
  the map and decoded. On the dotted line the intervals are exactly right.
manifold: >-
  The decoder's mean on a grid over the first seed's map. The small panel shows where the training
  rows lie; far from them the decoder returns to the mean image and grows unsure.
local_structure: >-
  Differences on the same rows, as the mean over seeds with its 95% interval. Neighbour recall
  against LPP and against the GP-LVM from the same start decides the verdict.
cost: >-
  Differences from the GP-LVM with kernel back constraints on the same rows, as the mean over seeds
  with its 95% interval. The optimiser's time decides the verdict on cost, and neighbour recall the
  one on the manifold. Fit time adds the start, the graph and the back constraints' width search.
new_samples: >-
  Held-out rows placed by each model, as mean differences over seeds with 95% intervals. Held-out
  recall, the share of a new row's nearest training rows that are also its nearest in the map,
  decides the verdicts.
verdicts: Computed from the paired differences in the three claims' own tables.
targets: Each target is judged on the median over seeds, against rivals on the same rows.
single: >-
  The predictive mean through ten points, with the Gaussian kernel of width σ and noise precision β.
  The bands span two standard deviations of the function and of a new observation.
panel: >-
  The same points under other settings. A higher β pulls the mean through the points, and a narrower
  kernel lets it fall back to zero between them.
learned: >-
  The Gaussian kernel and the four-parameter kernel θ₀ exp(−θ₁(x − x′)²/2) + θ₂ + θ₃xx′, each at the
  best marginal likelihood found with ten restarts.
likelihood: >-
  The log marginal likelihood of the ten points under the Gaussian kernel. Circles mark the settings
  of the other figures.
parameters: Every fit in the regression figures, with its log marginal likelihood.
figure1: >-
  Redrawn on synthetic data. PCA takes the direction of most spread, and LPP the one that keeps
  neighbours together.
