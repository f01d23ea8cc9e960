name: augmentation
dataset: {use: mnist, canvas: 40}
conditions:
  clean: {}
  rotated:
    use: rotate
    levels: [15, 30, 45]
    called: rotated images
seeds: 5
train:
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
  validate_on: clean
  stop_at: null
  workers: 1
models:
  capsnet: {size: compact, use: capsnet, called: the CapsNet, about: Capsules with dynamic routing}
  cnn: {size: compact, use: cnn, called: the CNN, about: A CNN with max pooling and a dense head}
  cnn-global:
    size: compact
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
    train: {epochs: 3}
first_seed: 100
about: Do CNNs have to buy, with data and compute, a robustness that capsules get for free?
regimes:
  plain:
    augment:
    - {use: shift, level: 2}
    called: trained without rotations
    recipes:
      capsnet: {epochs: 3, fraction: 1.0}
      cnn: {epochs: 3, fraction: 1.0}
      cnn-global: {fraction: 1.0}
  plain-scarce:
    augment:
    - {use: shift, level: 2}
    called: trained on a tenth of the data
    recipes:
      capsnet: {epochs: 3, fraction: 0.1}
      cnn: {epochs: 3, fraction: 0.1}
      cnn-global: {fraction: 0.1}
  rotated:
    augment:
    - {use: rotate, level: 45}
    - {use: shift, level: 2}
    called: trained with rotations
    recipes:
      capsnet: {epochs: 3, fraction: 1.0}
      cnn: {epochs: 3, fraction: 1.0}
      cnn-global: {fraction: 1.0}
  rotated-short:
    models: [capsnet, cnn]
    augment:
    - {use: rotate, level: 45}
    - {use: shift, level: 2}
    called: trained briefly with rotations
    recipes:
      capsnet: {epochs: 1, fraction: 1.0}
      cnn: {epochs: 1, fraction: 1.0}
  rotated-long:
    models: [capsnet, cnn]
    augment:
    - {use: rotate, level: 45}
    - {use: shift, level: 2}
    called: trained longer with rotations
    recipes:
      capsnet: {epochs: 6, fraction: 1.0}
      cnn: {epochs: 6, fraction: 1.0}
  rotated-scarce:
    models: [capsnet, cnn]
    augment:
    - {use: rotate, level: 45}
    - {use: shift, level: 2}
    called: trained likewise on a tenth of the data
    recipes:
      capsnet: {epochs: 3, fraction: 0.1}
      cnn: {epochs: 3, fraction: 0.1}
claims:
  augmentation:
    under: rotated
    margin: 0.01
    checks:
    - {model: cnn-global@rotated, min: 0.6}
    says: Augmentation buys a CNN robustness to rotations.
    model: cnn@rotated
    beats: cnn
    limit: This is no point for capsules unless they need it less, which “augmentation-not-needed” 
      asks.
  augmentation-not-needed:
    under: rotated
    margin: 0.01
    checks:
    - {model: cnn-global@rotated, min: 0.6}
    says: Capsules need no augmentation to beat a CNN that had it.
    model: capsnet
    beats: [cnn@rotated, cnn-global@rotated]
    setting: 'Digits: and capsules need not'
  augmentation-capsules:
    under: rotated
    margin: 0.01
    checks:
    - {model: cnn-global@rotated, min: 0.6}
    says: Augmentation buys capsules robustness too.
    model: capsnet@rotated
    beats: capsnet
  augmentation-compute:
    under: rotated
    margin: 0.01
    checks:
    - {model: cnn-global@rotated, min: 0.6}
    says: More compute on augmented data buys a CNN more.
    model: cnn@rotated-long
    beats: cnn@rotated-short
  augmentation-data:
    under: rotated
    margin: 0.01
    checks:
    - {model: cnn-global@rotated, min: 0.6}
    says: More data buys an augmented CNN more, at the same compute.
    model: cnn@rotated
    beats: cnn@rotated-scarce
  augmentation-scarce:
    under: rotated
    margin: 0.01
    checks:
    - {model: cnn-global@rotated, min: 0.6}
    model: capsnet@plain-scarce
    beats: [cnn@plain-scarce, cnn-global@plain-scarce]
    says: With a tenth of the data and no rotations in training, capsules are more robust to 
      rotations.
  augmentation-scarce-clean:
    under: clean
    margin: 0.001
    checks:
    - {model: cnn-global@rotated, min: 0.6}
    model: capsnet@plain-scarce
    beats: [cnn@plain-scarce, cnn-global@plain-scarce]
    says: With a tenth of the data, capsules are the more accurate on clean digits.
