name: faces
about: Is a face with its eye and mouth swapped, or upside down, still a face?
dataset:
  use: objects
  count: 24000
seeds: 5
train:
  epochs: 3
  batch_size: 64
models:
  capsnet:
    about: Capsules with dynamic routing
    use: capsnet
    size: compact
    train:
      lr: 0.01
  uniform:
    about: The same capsules with equal couplings
    use: capsnet
    size: compact
    routing: uniform
    train:
      lr: 0.01
  cnn:
    about: A CNN with max pooling and a dense head
    use: cnn
    size: compact
    train:
      lr: 0.01
  cnn-global:
    about: A CNN that pools over the whole image
    use: cnn-global
    size: compact
    train:
      lr: 0.01
  cnn-margin:
    about: The CNN with the capsules' margin loss
    use: cnn
    size: compact
    loss: margin
    train:
      lr: 0.01
regimes:
  different-parts:
    dataset:
      parts: different
  same-parts:
    dataset:
      parts: same
conditions:
  scrambled:
    twin:
      scrambled: true
    about: Two parts trade places
  rotated:
    use: rotate
    levels:
    - 30
    - 60
    - 90
    - 135
    - 180
showcase:
  clean: 0
  scrambled: 1
  rotated: 180
claims:
  spatial-relations-different:
    says: Where objects differ in their parts, capsules notice a scramble better.
    model: capsnet@different-parts
    beats:
    - cnn@different-parts
    - cnn-global@different-parts
    - uniform@different-parts
    - cnn-margin@different-parts
    under: scrambled
    metric: swap_auroc
  rotation-different:
    says: Where objects differ in their parts, capsules cope better with large turns.
    model: capsnet@different-parts
    beats:
    - cnn@different-parts
    - cnn-global@different-parts
    - uniform@different-parts
    under: rotated
    levels:
    - 60
    - 90
    - 135
    - 180
  agreement-different:
    says: Where objects differ in their parts, votes agree more on an intact one.
    model:
      model: capsnet@different-parts
      under: clean
    beats:
      model: capsnet@different-parts
      under: scrambled
    metric: vote_spread
  spatial-relations-same:
    says: Where objects share their parts, capsules notice a scramble better.
    model: capsnet@same-parts
    beats:
    - cnn@same-parts
    - cnn-global@same-parts
    - uniform@same-parts
    - cnn-margin@same-parts
    under: scrambled
    metric: swap_auroc
  rotation-same:
    says: Where objects share their parts, capsules cope better with large turns.
    model: capsnet@same-parts
    beats:
    - cnn@same-parts
    - cnn-global@same-parts
    - uniform@same-parts
    under: rotated
    levels:
    - 60
    - 90
    - 135
    - 180
  agreement-same:
    says: Where objects share their parts, votes agree more on an intact one.
    model:
      model: capsnet@same-parts
      under: clean
    beats:
      model: capsnet@same-parts
      under: scrambled
    metric: vote_spread
