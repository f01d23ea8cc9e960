name: augmentation
about: Do CNNs have to buy, with data and compute, a robustness that capsules get for free?
dataset: {use: mnist-5k, canvas: 40}
seeds: 5
train: {epochs: 6, batch_size: 64}

models:
  capsnet:
    about: Capsules with dynamic routing
    use: capsnet
    size: compact
    train: {lr: 0.01}
    tuned: true
  cnn:
    about: A CNN with max pooling and a dense head
    use: cnn
    size: compact
    train: {lr: 0.01}
    tuned: true
  cnn-global:
    about: A CNN that pools over the whole image
    use: cnn-global
    size: compact
    train: {lr: 0.01}
    tuned: true

regimes:
  plain:
    augment: &plain [{use: shift, level: 2}]
  plain-short: {augment: *plain, train: {epochs: 2}}
  plain-long: {augment: *plain, train: {epochs: 12}}
  plain-scarce: {augment: *plain, train: {fraction: 0.1}}
  rotated:
    augment: &rotated [{use: rotate, level: 45}, {use: shift, level: 2}]
  rotated-short: {augment: *rotated, train: {epochs: 2}}
  rotated-long: {augment: *rotated, train: {epochs: 12}}
  rotated-scarce: {augment: *rotated, train: {fraction: 0.1}}

conditions:
  rotated: {use: rotate, levels: [15, 30, 45]}

claims:
  augmentation:
    says: Augmentation buys a CNN robustness to turns.
    model: cnn@rotated
    beats: cnn
    under: rotated
  augmentation-compute:
    says: More compute on augmented data buys a CNN more.
    model: cnn@rotated-long
    beats: cnn@rotated-short
    under: rotated
  augmentation-data:
    says: More data buys an augmented CNN more, at the same compute.
    model: cnn@rotated
    beats: cnn@rotated-scarce
    under: rotated
  augmentation-not-needed:
    says: Capsules need no augmentation to beat a CNN that had it.
    model: capsnet
    beats: [cnn@rotated, cnn-global@rotated]
    under: rotated
  augmentation-scarce:
    says: With a tenth of the data and no turns in training, capsules cope better with turns.
    model: capsnet@plain-scarce
    beats: [cnn@plain-scarce, cnn-global@plain-scarce]
    under: rotated

profiles:
  smoke:
    dataset: {train_size: 1000, validation: 200, test_size: 250}
    seeds: 2
    train: {epochs: 3}
    regimes:
      plain-short: {train: {epochs: 2}}
      plain-long: {train: {epochs: 4}}
      rotated-short: {train: {epochs: 2}}
      rotated-long: {train: {epochs: 4}}
    models:
      capsnet: &tiny {size: tiny, train: {lr: 0.01}, tuned: false}
      cnn: *tiny
      cnn-global: *tiny
  full:
    dataset: {use: mnist}
    train: {epochs: 3}
    regimes:
      plain-short: {train: {epochs: 1}}
      plain-long: {train: {epochs: 6}}
      rotated-short: {train: {epochs: 1}}
      rotated-long: {train: {epochs: 6}}
  paper:
    dataset: {use: mnist}
    seeds: 10
    train: {epochs: 30, batch_size: 128}
    regimes:
      plain-short: {train: {epochs: 10}}
      plain-long: {train: {epochs: 60}}
      rotated-short: {train: {epochs: 10}}
      rotated-long: {train: {epochs: 60}}
    models:
      capsnet: &paper {size: paper, train: {lr: 0.001}, tuned: false}
      cnn: *paper
      cnn-global: *paper
