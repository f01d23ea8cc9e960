name: augmentation
dataset:
  use: mnist
  canvas: 40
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
  augmentation:
    under: rotated
    margin: 0.01
    says: Augmentation buys a CNN robustness to turns.
    model: cnn@rotated
    beats: cnn
    limit: This is no point for capsules unless they need it less, which `augmentation-not-needed` 
      asks.
  augmentation-not-needed:
    under: rotated
    margin: 0.01
    says: Capsules need no augmentation to beat a CNN that had it.
    model: capsnet
    beats:
    - cnn@rotated
    - cnn-global@rotated
    setting: 'Digits: and capsules need not'
  augmentation-capsules:
    under: rotated
    margin: 0.01
    says: Augmentation buys capsules robustness too.
    model: capsnet@rotated
    beats: capsnet
  augmentation-compute:
    under: rotated
    margin: 0.01
    says: More compute on augmented data buys a CNN more.
    model: cnn@rotated-long
    beats: cnn@rotated-short
  augmentation-data:
    under: rotated
    margin: 0.01
    says: More data buys an augmented CNN more, at the same compute.
    model: cnn@rotated
    beats: cnn@rotated-scarce
  augmentation-scarce:
    under: rotated
    margin: 0.01
    model: capsnet@plain-scarce
    beats:
    - cnn@plain-scarce
    - cnn-global@plain-scarce
    says: With a tenth of the data and no turns in training, capsules cope better with turns.
  augmentation-scarce-clean:
    under: clean
    margin: 0.001
    model: capsnet@plain-scarce
    beats:
    - cnn@plain-scarce
    - cnn-global@plain-scarce
    says: With a tenth of the data, capsules are the more accurate on clean digits.
about: Do CNNs have to buy, with data and compute, a robustness that capsules get for free?
regimes:
  plain:
    augment:
    - use: shift
      level: 2
    called: trained without turns
  plain-scarce:
    augment:
    - use: shift
      level: 2
    train:
      fraction: 0.1
    called: trained on a tenth of the data
  rotated:
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
    called: trained with turns
  rotated-short:
    models:
    - capsnet
    - cnn
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
    train:
      epochs: 1
    called: trained briefly with turns
  rotated-long:
    models:
    - capsnet
    - cnn
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
    train:
      epochs: 6
    called: trained longer with turns
  rotated-scarce:
    models:
    - capsnet
    - cnn
    augment:
    - use: rotate
      level: 45
    - use: shift
      level: 2
    train:
      fraction: 0.1
    called: trained likewise on a tenth of the data
conditions:
  rotated:
    use: rotate
    levels:
    - 15
    - 30
    - 45
    called: turned images
first_seed: 100
