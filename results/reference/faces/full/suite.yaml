name: faces
dataset: {use: objects, parts: spaced, count: 12000}
conditions:
  clean:
    measure:
    - {use: inspect}
  scrambled:
    twin: {scrambled: all}
    measure:
    - {use: inspect}
    called: scrambled images
    about: Two parts are swapped
  rotated:
    use: rotate
    levels: [30, 45, 60, 90, 135, 180]
    called: rotated images
seeds: 5
train:
  epochs: 3
  batch_size: 64
  weight_decay: 0.0
  optimizer:
    use: adamw
    betas: [0.9, 0.999]
    eps: 1e-08
  schedule: {use: one-cycle}
  clip: null
  precision: fp32
  fraction: 1.0
  validate_on: clean
  stop_at: null
  workers: 1
models:
  capsnet:
    size: compact
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
    train: {lr: 0.03}
  uniform:
    size: compact
    use: capsnet
    routing: {use: uniform}
    called: the CapsNet with uniform routing
    about: The same capsules with uniform routing
    train: {lr: 0.03}
  cnn:
    size: compact
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
    train: {lr: 0.01}
  cnn-global:
    size: compact
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
    train: {lr: 0.001}
  cnn-margin:
    size: compact
    use: cnn
    loss: margin
    about: The CNN with the capsules' margin loss
    train: {lr: 0.03}
  cnn-bag:
    size: compact
    use: cnn-bag
    called: the bag-of-parts CNN
    about: A CNN that sees only small patches, and not where they are
    train: {lr: 0.03}
  untrained:
    size: compact
    use: capsnet
    called: the untrained CapsNet
    about: The CapsNet before any training
    train: {epochs: 0, lr: 0.003}
first_seed: 100
about: Is a face with its eye and mouth swapped, or upside down, still a face?
showcase: {clean: 0, scrambled: 1, rotated: 180}
regimes:
  different-parts: {}
  same-parts:
    models: [capsnet, uniform, cnn, cnn-global]
    dataset: {parts: same}
    called: where objects share their parts
  scrambles:
    models: [cnn]
    dataset: {negatives: 0.25}
    called: trained to reject scrambles
  rotated:
    models: [cnn]
    augment:
    - {use: rotate, level: 180}
    called: trained with rotations
claims:
  spatial-relations:
    margin: 0.01
    model: capsnet
    beats: [cnn, cnn-global]
    also: [uniform, cnn-margin, cnn-bag]
    says: Capsules notice a scrambled object better than CNNs.
    under: scrambled
    metric: {use: swap_auroc}
    checks:
    - model: cnn-bag
      metric: {use: swap_auroc}
      min: 0.45
      max: 0.55
    - model: cnn-bag
      under: clean
      metric: {use: accuracy}
      min: 0.95
    - model: cnn@scrambles
      metric: {use: swap_auroc}
      min: 0.95
    limit: A score can fall and still be the highest. The claim “spatial-relations-name” asks 
      whether the predicted class changes.
    seeds: [5, 10, 20]
  spatial-relations-name:
    margin: 0.01
    model: capsnet
    beats: [cnn, cnn-global]
    also: [uniform, cnn-margin, cnn-bag]
    says: Capsules call a scrambled face a face less often than CNNs.
    under: scrambled
    metric: {use: old_name_rate}
    checks:
    - model: cnn-bag
      metric: {use: swap_auroc}
      min: 0.45
      max: 0.55
    - model: cnn-bag
      under: clean
      metric: {use: accuracy}
      min: 0.95
    - model: cnn@scrambles
      metric: {use: swap_auroc}
      min: 0.95
    setting: 'Drawings: by the predicted class'
    limit: A scramble holds no part of another class, so its old class may still be the best of the 
      four.
  spatial-relations-bag:
    margin: 0.01
    says: Capsules notice a scramble better than a CNN that is only a bag of parts.
    model: capsnet
    beats: cnn-bag
    under: scrambled
    metric: {use: swap_auroc}
    checks:
    - model: cnn-bag
      metric: {use: swap_auroc}
      min: 0.45
      max: 0.55
    - model: cnn-bag
      under: clean
      metric: {use: accuracy}
      min: 0.95
    - model: cnn@scrambles
      metric: {use: swap_auroc}
      min: 0.95
  rotation:
    margin: 0.01
    says: Capsules are more robust than CNNs to rotations that training never showed.
    model: capsnet
    beats: [cnn, cnn-global, cnn-bag]
    also: [uniform, cnn-margin]
    under: rotated
    checks:
    - {model: cnn@rotated, min: 0.9}
    limit: At 60° and 180° the outline of a face or a boat is that of a house or a car, so a model 
      can score below chance.
    seeds: [5, 10, 20]
  agreement:
    margin: 0.01
    says: Votes agree more on an intact object.
    model: {model: capsnet, under: clean}
    beats: {model: capsnet, under: scrambled}
    metric: {use: vote_spread}
    checks:
    - model: untrained
      under: scrambled
      metric: {use: agreement_auroc}
      min: 0.35
      max: 0.65
    limit: "This agreement is not routing's: votes are cast before any routing. The claim “agreement-routing”
      asks whether routing adds to it."
  agreement-routing:
    margin: 0.01
    says: Agreement tells a scramble better with dynamic routing than with uniform routing.
    model: capsnet
    beats: uniform
    under: scrambled
    metric: {use: agreement_auroc}
    checks:
    - model: untrained
      under: scrambled
      metric: {use: agreement_auroc}
      min: 0.35
      max: 0.65
    setting: 'Drawings: thanks to routing'
  spatial-relations-same:
    margin: 0.01
    model: capsnet@same-parts
    beats: [cnn@same-parts, cnn-global@same-parts]
    also: uniform@same-parts
    says: Where objects share their parts, capsules notice a scramble better.
    under: scrambled
    metric: {use: swap_auroc}
    checks:
    - model: cnn-global@same-parts
      under: clean
      metric: {use: accuracy}
      min: 0.9
  rotation-same:
    margin: 0.01
    model: capsnet@same-parts
    beats: [cnn@same-parts, cnn-global@same-parts]
    also: uniform@same-parts
    says: Where objects share their parts, capsules are more robust to rotations.
    under: rotated
    checks:
    - model: cnn-global@same-parts
      under: clean
      metric: {use: accuracy}
      min: 0.9
