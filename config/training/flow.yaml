# The shipped centroid network. For the paper's own, set for example centroids: {backbone: fcn, form: dbmo}.
centroids: {backbone: shared}

flow:
  steps: 4000
  batch: 16
  optimiser: soap
  learning_rate: 0.003
  sources:
    - {path: shanghaitech_b, held_out: 0.08}
    - {path: visdrone, held_out: 0.06}
