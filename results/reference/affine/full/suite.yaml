name: affine
about: >-
  Trained on digits that are only moved, who copes with affine ones, at equal clean accuracy?
  The published figures are on affNIST. Ours are not: they are on a milder, generated set.
dataset:
  use: mnist
  canvas: 40
seeds: 5
train:
  epochs: 6
  batch_size: 64
  stop_at: 0.985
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
  shared-uniform:
    about: One set of matrices and no routing
    use: capsnet
    size: compact
    routing: uniform
    shared: true
    kernel: 9
    train:
      lr: 0.03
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
  cnn-large-kernel:
    about: Two large convolutions and global average pooling
    use: cnn-global
    size: compact
    design: large-kernel
    train:
      lr: 0.01
regimes:
  placed:
    augment:
    - use: shift
      level: 6
conditions:
  affine:
    use: affine
    angle: 20
    scale: 0.2
    shear: 12
    shift: 5
  scale:
    use: scale
    levels:
    - 0.2
    - 0.4
    - 0.6
  shear:
    use: shear
    levels:
    - 15
    - 30
    - 45
  noise:
    use: noise
    levels:
    - 0.1
    - 0.2
    - 0.4
  occlude:
    use: occlude
    levels:
    - 4
    - 8
    - 12
claims:
  affine:
    says: At equal clean accuracy, capsules cope better with affine digits.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - cnn-large-kernel
    - uniform
    - shared-uniform
    under: affine
published:
- label: CapsNet, on affNIST
  value: 0.79
  under: affine
  source: Sabour, Frosst and Hinton 2017
- label: CNN with max pooling, on affNIST
  value: 0.66
  under: affine
  source: Sabour, Frosst and Hinton 2017
- label: Uniform routing, on affNIST
  value: 0.818
  under: affine
  source: Gu, Tresp and Hu 2021
- label: One shared matrix and no routing, on affNIST
  value: 0.932
  under: affine
  source: Gu, Tresp and Hu 2021
- label: Two 9×9 convolutions with global pooling, on affNIST
  value: 0.941
  under: affine
  source: Gu, Tresp and Hu 2021
