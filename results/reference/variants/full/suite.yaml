name: variants
about: How do the published routing algorithms and CNN variants rank?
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
  em:
    about: EM routing
    use: capsnet
    size: compact
    routing: em
    train:
      lr: 0.003
    tuned: true
  self:
    about: Self-routing
    use: capsnet
    size: compact
    routing: self
    train:
      lr: 0.01
    tuned: true
  attention:
    about: Attention routing
    use: capsnet
    size: compact
    routing: attention
    train:
      lr: 0.01
    tuned: true
  inverted-attention:
    about: Inverted attention routing
    use: capsnet
    size: compact
    routing: inverted-attention
    train:
      lr: 0.01
    tuned: true
  graph:
    about: Graph routing
    use: capsnet
    size: compact
    routing: graph
    train:
      lr: 0.01
    tuned: true
  shared:
    about: One set of matrices for all children
    use: capsnet
    size: compact
    shared: true
    kernel: 9
    train:
      lr: 0.03
    tuned: true
  stacked:
    about: Two routed layers
    use: capsnet
    size: compact
    hidden:
    - 16
    train:
      lr: 0.03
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
  cnn-blurpool:
    about: A CNN that blurs before it subsamples
    use: cnn-blurpool
    size: compact
    train:
      lr: 0.03
    tuned: true
  cnn-p4:
    about: A CNN that is invariant to quarter turns
    use: cnn-p4
    size: compact
    train:
      lr: 0.03
    tuned: true
regimes:
  plain:
    augment:
    - use: shift
      level: 2
conditions:
  rotated:
    use: rotate
    levels:
    - 30
    - 60
    - 90
  shifted:
    use: shift
    levels:
    - 4
  swapped:
    use: part-swap
rank:
- under: clean
- under: rotated
- under: shifted
- under: swapped
  metric: swap_auroc
claims:
  dynamic:
    says: Dynamic routing is more accurate than the algorithms that followed it.
    model: capsnet
    beats:
    - em
    - self
    - attention
    - inverted-attention
    - graph
