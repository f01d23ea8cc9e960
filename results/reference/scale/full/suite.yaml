name: scale
dataset: {use: mnist, test_size: 5000}
conditions:
  clean: {}
  rotated:
    use: rotate
    levels: [30, 60]
    called: rotated images
  swapped: {use: part-swap, called: images with swapped parts}
about: Do the capsules' differences grow with size and with training, up to the paper's own network?
seeds: 3
train:
  batch_size: 64
  weight_decay: 0.0
  optimizer:
    use: adamw
    betas: [0.9, 0.999]
    eps: 1e-08
  schedule: {use: one-cycle}
  clip: null
  precision: tf32
  fraction: 1.0
  validate_on: clean
  stop_at: null
  workers: 1
models:
  capsnet-tiny:
    use: capsnet
    size: tiny
    called: the tiny CapsNet
    train: {epochs: 1, lr: 0.081}
  uniform-tiny:
    use: capsnet
    size: tiny
    routing: {use: uniform}
    called: the same with uniform routing
    train: {epochs: 1, lr: 0.081}
  cnn-tiny:
    use: cnn
    size: tiny
    called: the tiny CNN
    train: {epochs: 1, lr: 0.027}
  capsnet-compact:
    use: capsnet
    size: compact
    called: the compact CapsNet
    train: {epochs: 1, lr: 0.027}
  uniform-compact:
    use: capsnet
    size: compact
    routing: {use: uniform}
    called: the same with uniform routing
    train: {epochs: 1, lr: 0.027}
  cnn-compact:
    use: cnn
    size: compact
    called: the compact CNN
    train: {lr: 0.009}
  capsnet-paper:
    use: capsnet
    size: paper
    called: the paper-size CapsNet
    train: {epochs: 1, lr: 0.003}
  uniform-paper:
    use: capsnet
    size: paper
    routing: {use: uniform}
    called: the same with uniform routing
    train: {epochs: 1, lr: 0.009}
  cnn-paper:
    use: cnn
    size: paper
    called: the paper-size CNN
    train: {epochs: 1, lr: 0.001}
regimes:
  long:
    augment:
    - {use: shift, level: 2}
    recipes:
      cnn-compact: {epochs: 1}
  short:
    augment:
    - {use: shift, level: 2}
    called: trained for a tenth of the steps
    dataset: {train_size: 5500}
    recipes:
      cnn-compact: {epochs: 1}
  rotated:
    models: [cnn-compact]
    augment:
    - {use: rotate, level: 60}
    called: trained with rotations
    recipes:
      cnn-compact: {epochs: 3}
  swapped:
    models: [cnn-compact]
    augment:
    - {use: part-swap}
    called: trained with swaps
    recipes:
      cnn-compact: {epochs: 3}
claims:
  spatial-relations:
    under: swapped
    metric: {use: swap_auroc}
    margin: 0.01
    says: Capsules notice better than a CNN when parts are swapped.
    checks:
    - {model: cnn-compact@swapped, min: 0.75}
    limit: The only rival is the CNN with a dense head.
    model: capsnet-paper
    beats: cnn-paper
    setting: The paper's size
  spatial-relations-paper-short:
    under: swapped
    metric: {use: swap_auroc}
    margin: 0.01
    says: Capsules notice better than a CNN when parts are swapped.
    checks:
    - {model: cnn-compact@swapped, min: 0.75}
    limit: The only rival is the CNN with a dense head.
    model: capsnet-paper@short
    beats: cnn-paper@short
  spatial-relations-compact:
    under: swapped
    metric: {use: swap_auroc}
    margin: 0.01
    says: Capsules notice better than a CNN when parts are swapped.
    checks:
    - {model: cnn-compact@swapped, min: 0.75}
    limit: The only rival is the CNN with a dense head.
    model: capsnet-compact
    beats: cnn-compact
  spatial-relations-compact-short:
    under: swapped
    metric: {use: swap_auroc}
    margin: 0.01
    says: Capsules notice better than a CNN when parts are swapped.
    checks:
    - {model: cnn-compact@swapped, min: 0.75}
    limit: The only rival is the CNN with a dense head.
    model: capsnet-compact@short
    beats: cnn-compact@short
  spatial-relations-tiny:
    under: swapped
    metric: {use: swap_auroc}
    margin: 0.01
    says: Capsules notice better than a CNN when parts are swapped.
    checks:
    - {model: cnn-compact@swapped, min: 0.75}
    limit: The only rival is the CNN with a dense head.
    model: capsnet-tiny
    beats: cnn-tiny
  spatial-relations-tiny-short:
    under: swapped
    metric: {use: swap_auroc}
    margin: 0.01
    says: Capsules notice better than a CNN when parts are swapped.
    checks:
    - {model: cnn-compact@swapped, min: 0.75}
    limit: The only rival is the CNN with a dense head.
    model: capsnet-tiny@short
    beats: cnn-tiny@short
  rotation:
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    says: Capsules are more robust than a CNN to rotations.
    checks:
    - {model: cnn-compact@rotated, min: 0.6}
    model: capsnet-paper
    beats: cnn-paper
    setting: The paper's size
  rotation-paper-short:
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    says: Capsules are more robust than a CNN to rotations.
    checks:
    - {model: cnn-compact@rotated, min: 0.6}
    model: capsnet-paper@short
    beats: cnn-paper@short
  rotation-compact:
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    says: Capsules are more robust than a CNN to rotations.
    checks:
    - {model: cnn-compact@rotated, min: 0.6}
    model: capsnet-compact
    beats: cnn-compact
  rotation-compact-short:
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    says: Capsules are more robust than a CNN to rotations.
    checks:
    - {model: cnn-compact@rotated, min: 0.6}
    model: capsnet-compact@short
    beats: cnn-compact@short
  rotation-tiny:
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    says: Capsules are more robust than a CNN to rotations.
    checks:
    - {model: cnn-compact@rotated, min: 0.6}
    model: capsnet-tiny
    beats: cnn-tiny
  rotation-tiny-short:
    under: rotated
    margin: 0.01
    limit: The only rival is the CNN with a dense head.
    says: Capsules are more robust than a CNN to rotations.
    checks:
    - {model: cnn-compact@rotated, min: 0.6}
    model: capsnet-tiny@short
    beats: cnn-tiny@short
  routing: {says: Routing is more accurate than uniform routing., margin: 0.001, limit: 'There are no
      shuffled couplings here, so a lead would not show that agreement is its cause.', model: 
      capsnet-paper, beats: uniform-paper, setting: The paper's size}
  routing-paper-short: {says: Routing is more accurate than uniform routing., margin: 0.001, limit: 'There
      are no shuffled couplings here, so a lead would not show that agreement is its cause.', model: 
      capsnet-paper@short, beats: uniform-paper@short}
  routing-compact: {says: Routing is more accurate than uniform routing., margin: 0.001, limit: 'There
      are no shuffled couplings here, so a lead would not show that agreement is its cause.', model: 
      capsnet-compact, beats: uniform-compact}
  routing-compact-short: {says: Routing is more accurate than uniform routing., margin: 0.001, limit: 'There
      are no shuffled couplings here, so a lead would not show that agreement is its cause.', model: 
      capsnet-compact@short, beats: uniform-compact@short}
  routing-tiny: {says: Routing is more accurate than uniform routing., margin: 0.001, limit: 'There are
      no shuffled couplings here, so a lead would not show that agreement is its cause.', model: 
      capsnet-tiny, beats: uniform-tiny}
  routing-tiny-short: {says: Routing is more accurate than uniform routing., margin: 0.001, limit: 'There
      are no shuffled couplings here, so a lead would not show that agreement is its cause.', model: 
      capsnet-tiny@short, beats: uniform-tiny@short}
first_seed: 100
