name: affine
about: >-
  Trained on digits that are only moved, who copes with affine ones, at equal clean accuracy?
  The published figures are on affNIST. Ours are not: they are on a milder, generated set.
extends: digits
train: {epochs: 16, stop_at: 0.95}

models:
  "*": {tuned: false}
  shared-uniform:
    use: capsnet
    routing: uniform
    shared: true
    kernel: 9
    train: {lr: 0.03}
    about: One set of matrices and no routing
  cnn-large-kernel:
    use: cnn-global
    design: large-kernel
    called: the CNN with large kernels
    about: Two large convolutions and global average pooling

regimes:
  placed: {augment: [{use: shift, level: 6}]}

conditions:
  affine: {use: affine, angle: 20, scale: 0.2, shear: 12, shift: 5, called: affine images}
  scale: {use: scale, levels: [0.2, 0.4, 0.6]}
  shear: {use: shear, levels: [15, 30, 45]}
  noise: {use: noise, levels: [0.1, 0.2, 0.4]}
  occlude: {use: occlude, levels: [4, 8, 12]}

claims:
  affine:
    says: At equal clean accuracy, capsules cope better with affine digits.
    model: capsnet
    beats: [cnn, cnn-global, cnn-large-kernel]
    also: [uniform, shared-uniform]
    under: affine

published:
  - {label: "CapsNet, on affNIST", value: 0.79, under: affine, source: &sabour "Sabour, Frosst and Hinton 2017"}
  - {label: "CNN with max pooling, on affNIST", value: 0.66, under: affine, source: *sabour}
  - {label: "Uniform routing, on affNIST", value: 0.818, under: affine, source: &gu "Gu, Tresp and Hu 2021"}
  - {label: "One shared matrix and no routing, on affNIST", value: 0.932, under: affine, source: *gu}
  - {label: "Two 9×9 convolutions with global pooling, on affNIST", value: 0.941, under: affine, source: *gu}

profiles:
  smoke: {train: {epochs: 8, stop_at: 0.5}}
  full: {train: {epochs: 6, stop_at: 0.985}}
  paper: {train: {stop_at: 0.992}}
