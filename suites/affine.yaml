name: affine
about: >-
  Trained on digits that are only moved, which model is the most robust to affine transformations, at equal clean accuracy?
  The published figures are on affNIST. Ours are on a set that is generated to be like it.
extends: digits
train: {epochs: 16, stop_at: 0.95}

models:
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
  transformed:
    models: [cnn]
    # affNIST's ranges, as far as they are known. A shear of 11.3° is one of 0.2.
    augment: [&ranges {use: affine, angle: 20, scale: 0.2, each_axis: true, shear: 11.3, shift: free}]
    called: trained on affine images

conditions:
  affine: {<<: *ranges, called: affine images}
  centred: {<<: *ranges, shift: 0, about: The same without the shift}

claims:
  "*":
    under: affine
    margin: 0.01  # one image in a hundred; the paper's lead is thirteen
    limit: The test set is generated from affNIST's ranges, as recalled. It is not affNIST.
  affine:
    says: At equal clean accuracy, capsules are more robust than CNNs to affine transformations.
    model: capsnet
    beats: [cnn, cnn-global, cnn-large-kernel]
    also: [uniform, shared-uniform]
    checks:
      - &learnable {model: cnn@transformed, min: 0.8}
      - &equal {model: capsnet, minus: cnn, under: clean, min: -2%, max: 2%}
      - {<<: *equal, minus: cnn-global}
      - {<<: *equal, minus: cnn-large-kernel}
  affine-pooled:
    says: They are more robust than the paper's kind of CNN, with max pooling and a dense head.
    model: capsnet
    beats: cnn
    checks: [*learnable, *equal]
    setting: "Digits: against the paper's kind"

published:
  - {label: "CapsNet, on affNIST", value: 0.79, under: affine, source: &sabour "Sabour, Frosst and Hinton 2017"}
  - {label: "CNN with max pooling, on affNIST", value: 0.66, under: affine, source: *sabour}
  - {label: "Uniform routing, on affNIST", value: 0.818, under: affine, source: &gu "Gu, Tresp and Hu 2021"}
  - {label: "One shared matrix and no routing, on affNIST", value: 0.932, under: affine, source: *gu}
  - {label: "Two 9×9 convolutions with global pooling, on affNIST", value: 0.941, under: affine, source: *gu}

profiles:
  smoke:
    train: {epochs: 8, stop_at: 0.5}
    models: {"*": {train: {lr: 0.01}}}
  full: {seeds: 3, train: {epochs: 6, stop_at: 0.985}}
  paper:
    train: {epochs: 30, stop_at: 0.992}
    models: {"*": {train: {lr: 0.001}}}
  # The paper's own comparison at its own size, in minutes on a GPU.
  headline:
    dataset: {use: mnist}
    seeds: 3
    first_seed: 100
    train: {epochs: 12, batch_size: 128, precision: bf16, stop_at: 0.992}
    models:
      "*": {size: paper, train: {lr: 0.002}}
      <<: {uniform: null, cnn-global: null, shared-uniform: null, cnn-large-kernel: null}
    claims: {affine: null, affine-pooled: {setting: "The paper's size: against the paper's kind"}}
