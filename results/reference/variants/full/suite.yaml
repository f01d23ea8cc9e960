name: variants
dataset: {use: mnist, canvas: 40}
conditions:
  clean: {}
  rotated:
    use: rotate
    levels: [30, 45, 60, 90]
    called: rotated images
  shifted:
    use: shift
    levels: [4]
  swapped: {use: part-swap}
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
    train: {lr: 0.003}
  uniform:
    size: compact
    use: capsnet
    routing: {use: uniform}
    called: the CapsNet with uniform routing
    about: The same capsules with uniform routing
    train: {lr: 0.01}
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
    train: {lr: 0.01}
  em:
    size: compact
    use: capsnet
    routing: {use: em}
    about: EM routing
    train: {lr: 0.01}
  self:
    size: compact
    use: capsnet
    routing: {use: self}
    about: Self-routing
    train: {lr: 0.01}
  attention:
    size: compact
    use: capsnet
    routing: {use: attention}
    about: Attention routing
    train: {lr: 0.01}
  inverted-attention:
    size: compact
    use: capsnet
    routing: {use: inverted-attention}
    about: Inverted attention routing
    train: {lr: 0.03}
  graph:
    size: compact
    use: capsnet
    routing: {use: graph}
    about: Graph routing
    train: {lr: 0.01}
  shuffled:
    size: compact
    use: capsnet
    routing: {use: shuffled}
    about: Dynamic routing's couplings given to the wrong children
    train: {lr: 0.03}
  static:
    size: compact
    use: capsnet
    routing: {use: static}
    about: Learned couplings that are the same for every image
    train: {lr: 0.01}
  class-mean:
    size: compact
    use: capsnet
    routing: {use: class-mean}
    about: Dynamic routing with couplings that all children share
    train: {lr: 0.01}
  shared:
    size: compact
    use: capsnet
    shared: true
    kernel: 9
    about: One set of matrices for all children
    train: {lr: 0.01}
  stacked:
    size: compact
    use: capsnet
    hidden: [16]
    about: Two routed layers
    train: {lr: 0.01}
  capsnet-equivariant:
    size: compact
    use: capsnet-equivariant
    about: Capsules whose filters and matrices are shared over eight rotations
    train: {lr: 0.03}
  efficient-capsnet:
    size: compact
    use: efficient-capsnet
    about: Efficient-CapsNet
    train: {lr: 0.03}
  matrix-capsules:
    size: compact
    use: matrix-capsules
    about: Matrix capsules with EM routing
    train: {lr: 0.03}
  cnn-bag:
    size: compact
    use: cnn-bag
    about: A CNN that sees only small patches
    train: {lr: 0.03}
  cnn-blurpool:
    size: compact
    use: cnn-blurpool
    about: A CNN that blurs before it subsamples
    train: {lr: 0.003}
  cnn-p4:
    size: compact
    use: cnn-p4
    called: the p4 CNN
    about: A CNN that is invariant to 90° rotations
    train: {lr: 0.01}
  cnn-equivariant:
    size: compact
    use: cnn-equivariant
    about: A CNN whose filters are shared over eight rotations
    train: {lr: 0.03}
  cnn-pose:
    size: compact
    use: cnn-pose
    about: The CNN trained to regress the pose as well
    train: {lr: 0.01}
  resnet:
    size: compact
    use: resnet
    backbone: {use: resnet, depth: 8}
    about: A small residual network
    train: {lr: 0.01}
first_seed: 100
about: How do the built-in routings, capsule networks and CNNs rank?
rank:
- {under: clean}
- {under: rotated}
- {under: shifted}
- under: swapped
  metric: {use: swap_auroc}
regimes:
  plain:
    augment:
    - {use: shift, level: 2}
claims:
  dynamic:
    says: Dynamic routing is more accurate than the algorithms that followed it.
    model: capsnet
    beats: [em, self, attention, inverted-attention, graph]
    margin: 0.001
  rotation-p4:
    model: cnn-p4
    beats: [capsnet, cnn]
    under: rotated
    margin: 0.01
    says: A CNN with symmetry under 90° rotations is more robust to 90° rotations.
    checks:
    - model: cnn-p4
      levels: [90]
      min: 0.6
    levels: [90]
    limit: It is the positive control, and holds by construction.
  rotation-p4-between:
    model: cnn-p4
    beats: [capsnet, cnn]
    under: rotated
    margin: 0.01
    says: It is also more robust at 45°, where its symmetry is no help.
    levels: [45]
    checks:
    - model: cnn-p4
      levels: [90]
      min: 0.6
