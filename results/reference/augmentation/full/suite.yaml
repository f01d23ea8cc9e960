name: augmentation
about: Do CNNs have to buy, with data and compute, a robustness that capsules get for free?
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
regimes:
  plain:
    augment:
    - use: shift
      level: 2
  plain-short:
    augment:
    - use: shift
      level: 2
    train:
      epochs: 1
  plain-long:
    augment:
    - use: shift
      level: 2
    train:
      epochs: 6
  plain-scarce:
    augment:
    - use: shift
      level: 2
    train:
      fraction: 0.1
  rotated:
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
  rotated-short:
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
    train:
      epochs: 1
  rotated-long:
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
    train:
      epochs: 6
  rotated-scarce:
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
    train:
      fraction: 0.1
conditions:
  rotated:
    use: rotate
    levels:
    - 15
    - 30
    - 45
claims:
  augmentation:
    says: Augmentation buys a CNN robustness to turns.
    model: cnn@rotated
    beats: cnn
    under: rotated
  augmentation-compute:
    says: More compute on augmented data buys a CNN more.
    model: cnn@rotated-long
    beats: cnn@rotated-short
    under: rotated
  augmentation-data:
    says: More data buys an augmented CNN more, at the same compute.
    model: cnn@rotated
    beats: cnn@rotated-scarce
    under: rotated
  augmentation-not-needed:
    says: Capsules need no augmentation to beat a CNN that had it.
    model: capsnet
    beats:
    - cnn@rotated
    - cnn-global@rotated
    under: rotated
  augmentation-scarce:
    says: With a tenth of the data and no turns in training, capsules cope better with turns.
    model: capsnet@plain-scarce
    beats:
    - cnn@plain-scarce
    - cnn-global@plain-scarce
    under: rotated
