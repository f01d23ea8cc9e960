name: robustness
about: Do capsules cope better than pooled CNNs with rotation, shifts and misplaced parts?
dataset:
  use: mnist
  canvas: 40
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
    tuned: true
  uniform:
    about: The same capsules with equal couplings
    use: capsnet
    size: compact
    routing: uniform
    train:
      lr: 0.01
    tuned: true
  cnn:
    about: A CNN with max pooling and a dense head
    use: cnn
    size: compact
    train:
      lr: 0.01
    tuned: true
  cnn-global:
    about: A CNN that pools over the whole image
    use: cnn-global
    size: compact
    train:
      lr: 0.01
    tuned: true
  cnn-margin:
    about: The CNN with the capsules' margin loss
    use: cnn
    size: compact
    loss: margin
    train:
      lr: 0.01
    tuned: true
regimes:
  plain:
    augment:
    - use: shift
      level: 2
  rotated:
    models:
    - capsnet
    - cnn
    - cnn-global
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
  shifted:
    models:
    - capsnet
    - cnn
    - cnn-global
    augment:
    - use: shift
      level: 6
  swapped:
    models:
    - capsnet
    - cnn
    - cnn-global
    augment:
    - use: shift
      level: 2
    - use: part-swap
      level: 3
conditions:
  rotated:
    use: rotate
    levels:
    - 15
    - 30
    - 45
    - 60
    - 90
    - 135
    - 180
  rotated-back:
    use: rotate
    back: true
    levels:
    - 45
    about: Turned and turned back to show the blur
  shifted:
    use: shift
    levels:
    - 2
    - 3
    - 4
    - 6
  swapped:
    use: part-swap
    levels:
    - 1
    - 2
    - 3
    about: Cut into four tiles that trade places
claims:
  spatial-relations:
    says: Capsules notice better when parts trade places.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - uniform
    - cnn-margin
    under: swapped
    metric: swap_auroc
  rotation:
    says: Capsules cope better with turns that training never showed.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - uniform
    under: rotated
  translation:
    says: Capsules cope better with shifts that training never showed.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - uniform
    under: shifted
    levels:
    - 3
    - 4
    - 6
  spatial-relations-taught:
    says: Taught with some swaps, capsules notice new ones better.
    model: capsnet@swapped
    beats:
    - cnn@swapped
    - cnn-global@swapped
    under: swapped
    metric: swap_auroc
  rotation-taught:
    says: Taught with turns of up to 45°, capsules cope better with larger ones.
    model: capsnet@rotated
    beats:
    - cnn@rotated
    - cnn-global@rotated
    under: rotated
    levels:
    - 60
    - 90
    - 135
    - 180
  translation-taught:
    says: Taught with shifts of up to 6 pixels, capsules cope better with them.
    model: capsnet@shifted
    beats:
    - cnn@shifted
    - cnn-global@shifted
    under: shifted
