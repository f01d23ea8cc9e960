name: attacks
dataset:
  use: mnist
  canvas: 40
  test_size: 1000
seeds: 5
train:
  epochs: 3
  batch_size: 64
models:
  capsnet:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
  uniform:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    routing: uniform
    called: the CapsNet without routing
    about: The same capsules with equal couplings
  cnn:
    size: compact
    train:
      lr: 0.01
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
  cnn-global:
    size: compact
    train:
      lr: 0.01
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
claims:
  attacks:
    model: capsnet
    beats: &id001
    - cnn
    - cnn-global
    also: uniform
    margin: 0.01
    says: Capsules resist an attack better than CNNs.
    under: attacked
    levels:
    - 0.025
    - 0.05
    - 0.1
    limit: No model was trained to resist. A stronger attack can only lower every score.
  attacks-fgsm:
    model: capsnet
    beats: *id001
    also: uniform
    margin: 0.01
    says: Capsules resist a single step better than CNNs.
    under: fgsm
    limit: A single step is a weak attack, and a lead under it alone is no robustness.
  noise:
    model: capsnet
    beats: *id001
    also: uniform
    margin: 0.01
    says: Capsules cope better than CNNs with noise.
    under: noisy
about: Do capsules resist adversarial attacks, and plain noise, better than CNNs?
regimes:
  plain:
    augment:
    - use: shift
      level: 2
conditions:
  attacked:
    use: pgd
    through: both
    steps: 20
    levels:
    - 0.025
    - 0.05
    - 0.1
    - 0.5
    called: attacked images
  pgd:
    use: pgd
    steps: 20
    levels:
    - 0.025
    - 0.05
    - 0.1
    about: The attack on the scores alone
  votes:
    use: vote-attack
    steps: 20
    levels:
    - 0.025
    - 0.05
    - 0.1
    about: The attack on the votes alone
  fgsm:
    use: fgsm
    levels:
    - 0.025
    - 0.05
    - 0.1
    about: A single step
  transferred:
    use: pgd
    transfer: true
    steps: 20
    levels:
    - 0.025
    - 0.05
    - 0.1
    about: An attack on another seed
  noisy:
    use: noise
    levels:
    - 0.1
    - 0.2
    - 0.4
    called: noisy images
first_seed: 100
