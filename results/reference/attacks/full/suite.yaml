name: attacks
dataset: {use: mnist, canvas: 40, test_size: 1000}
conditions:
  clean: {}
  attacked:
    use: pgd
    through: both
    steps: 20
    levels: [0.025, 0.05, 0.1, 0.5]
    called: attacked images
  pgd:
    use: pgd
    steps: 20
    levels: [0.025, 0.05, 0.1]
    about: The attack on the scores alone
  votes:
    use: vote-attack
    steps: 20
    levels: [0.025, 0.05, 0.1]
    about: The attack on the votes alone
  fgsm:
    use: fgsm
    levels: [0.025, 0.05, 0.1]
    about: A single step
  transferred:
    use: pgd
    transfer: true
    steps: 20
    levels: [0.025, 0.05, 0.1]
    about: An attack on another seed
  noisy:
    use: noise
    levels: [0.1, 0.2, 0.4]
    called: noisy images
seeds: 5
train:
  epochs: 3
  batch_size: 64
  lr: 0.01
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
  capsnet: {size: compact, use: capsnet, called: the CapsNet, about: Capsules with dynamic routing}
  uniform:
    size: compact
    use: capsnet
    routing: {use: uniform}
    called: the CapsNet with uniform routing
    about: The same capsules with uniform routing
  cnn: {size: compact, use: cnn, called: the CNN, about: A CNN with max pooling and a dense head}
  cnn-global: {size: compact, use: cnn-global, called: the globally pooled CNN, about: A CNN that 
      pools over the whole image}
first_seed: 100
about: Do capsules resist adversarial attacks, and plain noise, better than CNNs?
regimes:
  plain:
    augment:
    - {use: shift, level: 2}
  noisy:
    models: [cnn]
    augment:
    - {use: shift, level: 2}
    - {use: noise, level: 0.4}
    called: trained with noise
claims:
  attacks:
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    margin: 0.01
    says: Capsules resist an attack better than CNNs.
    under: attacked
    levels: [0.025, 0.05, 0.1]
    checks:
    - model: capsnet
      under: attacked
      levels: [0.5]
      max: 0.01
    - model: cnn
      under: attacked
      levels: [0.5]
      max: 0.01
    limit: No model was trained to resist. A stronger attack can only lower every score.
  attacks-fgsm:
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    margin: 0.01
    says: Capsules resist a single step better than CNNs.
    under: fgsm
    checks:
    - model: cnn
      levels: [0.1]
      max: 0.9
    limit: A single step is a weak attack, and a lead under it alone is no robustness.
  noise:
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    margin: 0.01
    says: Capsules are more robust than CNNs to noise.
    under: noisy
    checks:
    - {model: cnn@noisy, min: 0.6}
