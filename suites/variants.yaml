name: variants
about: How do the built-in routings, capsule networks and CNNs rank?
extends: digits  # capsnet, uniform, cnn and cnn-global, in parents/digits.yaml

# capsnet-oracle is left out: without overlapping digits it is a plain capsnet.
models:
  em: {use: capsnet, routing: em, train: {lr: 0.003}, about: EM routing}
  self: {use: capsnet, routing: self, about: Self-routing}
  attention: {use: capsnet, routing: attention, about: Attention routing}
  inverted-attention: {use: capsnet, routing: inverted-attention, about: Inverted attention routing}
  graph: {use: capsnet, routing: graph, about: Graph routing}
  shuffled: {use: capsnet, routing: shuffled, about: Dynamic routing's couplings given to the wrong children}
  static: {use: capsnet, routing: static, about: Learned couplings that are the same for every image}
  class-mean: {use: capsnet, routing: class-mean, about: Dynamic routing with couplings that all children share}
  shared: {use: capsnet, shared: true, kernel: 9, train: {lr: 0.03}, about: One set of matrices for all children}
  stacked: {use: capsnet, hidden: [16], train: {lr: 0.03}, about: Two routed layers}
  capsnet-equivariant: {use: capsnet-equivariant, about: Capsules whose filters and matrices are shared over eight rotations}
  efficient-capsnet: {use: efficient-capsnet, about: Efficient-CapsNet}
  matrix-capsules: {use: matrix-capsules, train: {lr: 0.03}, about: Matrix capsules with EM routing}
  cnn-bag: {use: cnn-bag, train: {lr: 0.03}, about: A CNN that sees only small patches}
  cnn-blurpool: {use: cnn-blurpool, train: {lr: 0.03}, about: A CNN that blurs before it subsamples}
  cnn-p4: {use: cnn-p4, train: {lr: 0.03}, called: the p4 CNN, about: A CNN that is invariant to 90° rotations}
  cnn-equivariant: {use: cnn-equivariant, about: A CNN whose filters are shared over eight rotations}
  cnn-pose: {use: cnn-pose, about: The CNN trained to regress the pose as well}
  resnet: {use: resnet, backbone: {use: resnet, depth: 8}, about: A small residual network}

regimes:
  plain: {augment: [{use: shift, level: 2}]}

conditions:
  rotated: {use: rotate, levels: [30, 45, 60, 90], called: rotated images}
  shifted: {use: shift, levels: [4]}
  swapped: {use: part-swap}

rank: [{under: clean}, {under: rotated}, {under: shifted}, {under: swapped, metric: swap_auroc}]

claims:
  dynamic:
    says: Dynamic routing is more accurate than the algorithms that followed it.
    model: capsnet
    beats: [em, self, attention, inverted-attention, graph]
    margin: 0.001  # the paper's own gain from routing
  rotation-p4:
    says: A CNN with symmetry under 90° rotations is more robust to 90° rotations.
    <<: &control {model: cnn-p4, beats: [capsnet, cnn], under: rotated, margin: 0.01}  # as for `rotation`
    checks: &invariant [{model: cnn-p4, levels: [90], min: 0.6}]
    levels: [90]
    limit: It is the positive control, and holds by construction.
  rotation-p4-between:
    says: It is also more robust at 45°, where its symmetry is no help.
    <<: *control
    levels: [45]
    checks: *invariant

profiles:
  # The learning rates above are for the compact models.
  smoke: {models: {"*": {train: {lr: 0.01}}, resnet: {backbone: {width: 4}}}}
  paper: {models: {"*": {train: {lr: 0.001}}}}
