name: augmentation
about: Do CNNs have to buy, with data and compute, a robustness that capsules get for free?
extends: digits
models: {uniform: null}

regimes:
  plain: {augment: &plain [{use: shift, level: 2}], called: trained without rotations}
  plain-scarce: {augment: *plain, train: {fraction: 0.1}, called: trained on a tenth of the data}
  rotated:
    augment: &rotated [{use: rotate, level: 45}, {use: shift, level: 2}]
    called: trained with rotations
  rotated-short:
    <<: &both {models: [capsnet, cnn], augment: *rotated}
    train: {epochs: 2}
    called: trained briefly with rotations
  rotated-long: {<<: *both, train: {epochs: 12}, called: trained longer with rotations}
  rotated-scarce: {<<: *both, train: {fraction: 0.1}, called: trained likewise on a tenth of the data}

conditions:
  rotated: {use: rotate, levels: [15, 30, 45], called: rotated images}

claims:
  "*":
    under: rotated
    margin: 0.01  # one image in a hundred, as for `rotation`
    checks: [{model: cnn-global@rotated, min: 0.6}]  # rotated images can be learned at all
  augmentation:
    says: Augmentation buys a CNN robustness to rotations.
    model: cnn@rotated
    beats: cnn
    limit: This is no point for capsules unless they need it less, which “augmentation-not-needed” asks.
  augmentation-not-needed:
    says: Capsules need no augmentation to beat a CNN that had it.
    model: capsnet
    beats: [cnn@rotated, cnn-global@rotated]
    setting: "Digits: and capsules need not"
  augmentation-capsules: {says: Augmentation buys capsules robustness too., model: capsnet@rotated, beats: capsnet}
  augmentation-compute:
    says: More compute on augmented data buys a CNN more.
    model: cnn@rotated-long
    beats: cnn@rotated-short
  augmentation-data:
    says: More data buys an augmented CNN more, at the same compute.
    model: cnn@rotated
    beats: cnn@rotated-scarce
  augmentation-scarce:
    says: With a tenth of the data and no rotations in training, capsules are more robust to rotations.
    <<: &scarce {model: capsnet@plain-scarce, beats: [cnn@plain-scarce, cnn-global@plain-scarce]}
  augmentation-scarce-clean:
    says: With a tenth of the data, capsules are the more accurate on clean digits.
    <<: *scarce
    under: clean
    margin: 0.001  # the paper's own lead over its CNN is 0.14 points

profiles:
  smoke: {train: {epochs: 3}, regimes: {rotated-long: {train: {epochs: 4}}}}
  full: {regimes: {rotated-short: {train: {epochs: 1}}, rotated-long: {train: {epochs: 6}}}}
  paper: {regimes: {rotated-short: {train: {epochs: 10}}, rotated-long: {train: {epochs: 60}}}}
