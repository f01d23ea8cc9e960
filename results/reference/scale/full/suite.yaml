name: scale
about: Do the capsules' differences grow with size and with training, up to the paper's own network?
dataset:
  use: mnist
  test_size: 5000
seeds: 3
train:
  batch_size: 64
  lr: 0.003
  precision: tf32
models:
  capsnet-tiny:
    use: capsnet
    size: tiny
    called: the tiny CapsNet
    train:
      lr: 0.081
  uniform-tiny:
    use: capsnet
    size: tiny
    routing: uniform
    called: the same without routing
    train:
      lr: 0.081
  cnn-tiny:
    use: cnn
    size: tiny
    called: the tiny CNN
    train:
      lr: 0.027
  capsnet-compact:
    use: capsnet
    size: compact
    called: the compact CapsNet
    train:
      lr: 0.027
  uniform-compact:
    use: capsnet
    size: compact
    routing: uniform
    called: the same without routing
    train:
      lr: 0.027
  cnn-compact:
    use: cnn
    size: compact
    called: the compact CNN
    train:
      lr: 0.009
  capsnet-paper:
    use: capsnet
    size: paper
    called: the paper-size CapsNet
    train:
      lr: 0.003
  uniform-paper:
    use: capsnet
    size: paper
    routing: uniform
    called: the same without routing
    train:
      lr: 0.009
  cnn-paper:
    use: cnn
    size: paper
    called: the paper-size CNN
    train:
      lr: 0.001
regimes:
  long:
    augment:
    - use: shift
      level: 2
    train:
      epochs: 1
  short:
    augment:
    - use: shift
      level: 2
    train:
      epochs: 1
    called: trained for a tenth of the steps
    dataset:
      train_size: 5500
conditions:
  rotated:
    use: rotate
    levels:
    - 30
    - 60
    called: turned images
  swapped:
    use: part-swap
    called: images with swapped parts
anchors:
- The paper's size
- under: swapped
  metric: swap_auroc
  margin: 0.01
  says: Capsules notice better than a CNN when parts trade places.
  limit: The only rival is the CNN with a dense head.
- says: Capsules cope better than a CNN with turns.
  under: rotated
  margin: 0.01
  limit: The only rival is the CNN with a dense head.
- says: Routing is more accurate than equal couplings.
  margin: 0.001
  limit: There are no shuffled couplings here, so a lead would not show that agreement is its cause.
claims:
  spatial-relations:
    under: swapped
    metric: swap_auroc
    margin: 0.01
    says: Capsules notice better than a CNN when parts trade places.
    limit: The only rival is the CNN with a dense head.
    model: capsnet-paper
    beats: cnn-paper
    setting: The paper's size
  spatial-relations-paper-short:
    under: swapped
    metric: swap_auroc
    margin: 0.01
    says: Capsules notice better than a CNN when parts trade places.
    limit: The only rival is the CNN with a dense head.
    model: capsnet-paper@short
    beats: cnn-paper@short
  spatial-relations-compact:
    under: swapped
    metric: swap_auroc
    margin: 0.01
    says: Capsules notice better than a CNN when parts trade places.
    limit: The only rival is the CNN with a dense head.
    model: capsnet-compact
    beats: cnn-compact
  spatial-relations-compact-short:
    under: swapped
    metric: swap_auroc
    margin: 0.01
    says: Capsules notice better than a CNN when parts trade places.
    limit: The only rival is the CNN with a dense head.
    model: capsnet-compact@short
    beats: cnn-compact@short
  spatial-relations-tiny:
    under: swapped
    metric: swap_auroc
    margin: 0.01
    says: Capsules notice better than a CNN when parts trade places.
    limit: The only rival is the CNN with a dense head.
    model: capsnet-tiny
    beats: cnn-tiny
  spatial-relations-tiny-short:
    under: swapped
    metric: swap_auroc
    margin: 0.01
    says: Capsules notice better than a CNN when parts trade places.
    limit: The only rival is the CNN with a dense head.
    model: capsnet-tiny@short
    beats: cnn-tiny@short
  rotation:
    says: Capsules cope better than a CNN with turns.
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    model: capsnet-paper
    beats: cnn-paper
    setting: The paper's size
  rotation-paper-short:
    says: Capsules cope better than a CNN with turns.
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    model: capsnet-paper@short
    beats: cnn-paper@short
  rotation-compact:
    says: Capsules cope better than a CNN with turns.
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    model: capsnet-compact
    beats: cnn-compact
  rotation-compact-short:
    says: Capsules cope better than a CNN with turns.
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    model: capsnet-compact@short
    beats: cnn-compact@short
  rotation-tiny:
    says: Capsules cope better than a CNN with turns.
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    model: capsnet-tiny
    beats: cnn-tiny
  rotation-tiny-short:
    says: Capsules cope better than a CNN with turns.
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    model: capsnet-tiny@short
    beats: cnn-tiny@short
  routing:
    says: Routing is more accurate than equal couplings.
    margin: 0.001
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its 
      cause.
    model: capsnet-paper
    beats: uniform-paper
    setting: The paper's size
  routing-paper-short:
    says: Routing is more accurate than equal couplings.
    margin: 0.001
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its 
      cause.
    model: capsnet-paper@short
    beats: uniform-paper@short
  routing-compact:
    says: Routing is more accurate than equal couplings.
    margin: 0.001
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its 
      cause.
    model: capsnet-compact
    beats: uniform-compact
  routing-compact-short:
    says: Routing is more accurate than equal couplings.
    margin: 0.001
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its 
      cause.
    model: capsnet-compact@short
    beats: uniform-compact@short
  routing-tiny:
    says: Routing is more accurate than equal couplings.
    margin: 0.001
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its 
      cause.
    model: capsnet-tiny
    beats: uniform-tiny
  routing-tiny-short:
    says: Routing is more accurate than equal couplings.
    margin: 0.001
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its 
      cause.
    model: capsnet-tiny@short
    beats: uniform-tiny@short
first_seed: 100
