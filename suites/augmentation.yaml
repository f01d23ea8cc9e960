name: augmentation
about: Do CNNs have to buy, with data and compute, a robustness that capsules get for free?
extends: digits
models: {uniform: null}

regimes:
  plain: {augment: &plain [{use: shift, level: 2}], called: trained without turns}
  plain-short: {augment: *plain, train: {epochs: 2}}
  plain-long: {augment: *plain, train: {epochs: 12}}
  plain-scarce: {augment: *plain, train: {fraction: 0.1}, called: trained on a tenth of the data}
  rotated:
    augment: &rotated [{use: rotate, level: 45}, {use: shift, level: 2}]
    called: trained with turns
  rotated-short: {augment: *rotated, train: {epochs: 2}, called: trained briefly with turns}
  rotated-long: {augment: *rotated, train: {epochs: 12}, called: trained longer with turns}
  rotated-scarce: {augment: *rotated, train: {fraction: 0.1}, called: trained likewise on a tenth of the data}

conditions:
  rotated: {use: rotate, levels: [15, 30, 45], called: turned images}

claims:
  "*": {under: rotated}
  augmentation: {says: Augmentation buys a CNN robustness to turns., model: cnn@rotated, beats: cnn}
  augmentation-compute:
    says: More compute on augmented data buys a CNN more.
    model: cnn@rotated-long
    beats: cnn@rotated-short
  augmentation-data:
    says: More data buys an augmented CNN more, at the same compute.
    model: cnn@rotated
    beats: cnn@rotated-scarce
  augmentation-not-needed:
    says: Capsules need no augmentation to beat a CNN that had it.
    model: capsnet
    beats: [cnn@rotated, cnn-global@rotated]
  augmentation-scarce:
    says: With a tenth of the data and no turns in training, capsules cope better with turns.
    model: capsnet@plain-scarce
    beats: [cnn@plain-scarce, cnn-global@plain-scarce]

profiles:
  smoke:
    train: {epochs: 3}
    regimes: {plain-long: &four {train: {epochs: 4}}, rotated-long: *four}
  full:
    regimes:
      {plain-short: &one {train: {epochs: 1}}, rotated-short: *one,
       plain-long: &six {train: {epochs: 6}}, rotated-long: *six}
  paper:
    regimes:
      {plain-short: &ten {train: {epochs: 10}}, rotated-short: *ten,
       plain-long: &sixty {train: {epochs: 60}}, rotated-long: *sixty}
