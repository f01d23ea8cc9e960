name: robustness
dataset:
  use: mnist
  canvas: 40
seeds: 5
train:
  epochs: 3
  batch_size: 64
models:
  capsnet:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
  uniform:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    routing: uniform
    called: the CapsNet without routing
    about: The same capsules with equal couplings
  cnn:
    size: compact
    train:
      lr: 0.01
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
  cnn-global:
    size: compact
    train:
      lr: 0.01
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
  cnn-margin:
    size: compact
    train:
      lr: 0.003
    use: cnn
    loss: margin
    about: The CNN with the capsules' margin loss
  cnn-bag:
    size: compact
    train:
      lr: 0.01
    use: cnn-bag
    called: the bag-of-parts CNN
    about: A CNN that sees only small patches, and not where they are
claims:
  spatial-relations:
    margin: 0.01
    says: Capsules notice better than CNNs when parts trade places.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also:
    - uniform
    - cnn-margin
    under: swapped
    metric: swap_auroc
    seeds:
    - 5
    - 10
    - 20
    - 40
  rotation:
    margin: 0.01
    says: Capsules cope better than CNNs with turns that training never showed.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also: uniform
    under: rotated
    seeds:
    - 5
    - 10
    - 20
    - 40
  translation:
    margin: 0.01
    says: Capsules cope better than CNNs with shifts that training never showed.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also: uniform
    under: shifted
    levels:
    - 3
    - 4
    - 6
    seeds:
    - 5
    - 10
    - 20
    - 40
  spatial-relations-bag:
    margin: 0.01
    says: Capsules notice swaps better than a CNN that is only a bag of parts, as the article 
      pictures it.
    model: capsnet
    beats: cnn-bag
    under: swapped
    metric: swap_auroc
  spatial-relations-taught:
    margin: 0.01
    says: Taught with some swaps, capsules notice new ones better.
    model: capsnet@swapped
    beats:
    - cnn@swapped
    - cnn-global@swapped
    under: swapped
    metric: swap_auroc
  rotation-taught:
    margin: 0.01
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
    margin: 0.01
    says: Taught with shifts of up to 6 pixels, capsules cope better with them.
    model: capsnet@shifted
    beats:
    - cnn@shifted
    - cnn-global@shifted
    under: shifted
about: Do capsules cope better than pooled CNNs with rotation, shifts and misplaced parts?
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
    called: trained with turns
  shifted:
    models:
    - capsnet
    - cnn
    - cnn-global
    augment:
    - use: shift
      level: 6
    called: trained with shifts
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
    called: trained with swaps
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
    called: turned images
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
    called: images with swapped parts
    about: Cut into four tiles that trade places
first_seed: 100
