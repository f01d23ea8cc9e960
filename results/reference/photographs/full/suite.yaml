name: photographs
dataset: {use: folder, path: cifar-10, called: CIFAR-10}
conditions:
  clean: {}
  rotated:
    use: rotate
    levels: [15, 30, 45]
    called: rotated images
  shifted:
    use: shift
    levels: [6, 8]
    called: images shifted further than in training
  swapped: {use: part-swap, called: images with swapped tiles}
  noisy:
    use: noise
    levels: [0.05, 0.1]
    called: noisy images
about: On one ResNet, does a routed head do better on photographs than average pooling? The 
  published figures are on CIFAR-10 (Krizhevsky 2009). Hahn's are from a ResNet-20 after 350 epochs,
  as in our paper profile. The full profile has a ResNet-8 and 4 epochs.
seeds: 3
train:
  epochs: 4
  batch_size: 64
  lr: 0.01
  weight_decay: 0.01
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
rank:
- {under: clean}
published:
- {label: 'ResNet-20, average pooling', value: 0.9206, source: 'Hahn, Pyeon and Kim 2019'}
- {label: 'ResNet-20, dynamic routing', value: 0.9154, source: 'Hahn, Pyeon and Kim 2019'}
- {label: 'ResNet-20, EM routing', value: 0.8975, source: 'Hahn, Pyeon and Kim 2019'}
- {label: 'ResNet-20, self-routing', value: 0.9183, source: 'Hahn, Pyeon and Kim 2019'}
- {label: Seven CapsNets together, value: 0.894, source: 'Sabour, Frosst and Hinton 2017'}
models:
  dynamic:
    size: compact
    backbone: {use: resnet, depth: 8}
    decoder: false
    use: capsnet
    called: dynamic routing
    about: The ResNet under capsules with dynamic routing
  em:
    size: compact
    backbone: {use: resnet, depth: 8}
    decoder: false
    use: capsnet
    routing: {use: em}
    called: EM routing
    about: The same with EM routing
  resnet:
    size: compact
    backbone: {use: resnet, depth: 8}
    decoder: false
    use: resnet
    called: average pooling
    about: The same ResNet under average pooling
  untrained:
    size: compact
    backbone: {use: resnet, depth: 8}
    decoder: false
    use: resnet
    called: the untrained ResNet
    about: The ResNet before any training
    train: {epochs: 0, lr: 0.003}
regimes:
  plain:
    augment:
    - {use: flip}
    - {use: crop, level: 4}
    - {use: normalize}
claims:
  accuracy:
    margin: 0.01
    setting: Photographs
    checks:
    - {model: untrained, max: 0.3}
    model: dynamic
    beats: resnet
    also: [em]
    says: On the same backbone, capsules name photographs more often than average pooling does.
  rotation:
    margin: 0.01
    setting: Photographs
    checks:
    - {model: untrained, max: 0.3}
    model: dynamic
    beats: resnet
    also: [em]
    says: They are more robust to rotations.
    under: rotated
  translation:
    margin: 0.01
    setting: Photographs
    checks:
    - {model: untrained, max: 0.3}
    model: dynamic
    beats: resnet
    also: [em]
    says: They are more robust to shifts.
    under: shifted
  spatial-relations:
    margin: 0.01
    setting: 'Photographs: against global pooling alone'
    checks:
    - {model: untrained, min: 0.4, max: 0.6}
    model: dynamic
    beats: resnet
    also: [em]
    says: They notice better when tiles are swapped.
    under: swapped
    metric: {use: swap_auroc}
    limit: The one rival pools over the whole image, and a CNN that keeps position might do as well.
      Tiles are cut apart by gaps, which no photograph has. The control image has them too.
  noise:
    margin: 0.01
    setting: Photographs
    checks:
    - {model: untrained, max: 0.3}
    model: dynamic
    beats: resnet
    also: [em]
    says: They are more robust to noise.
    under: noisy
first_seed: 100
resources: {cpus: 1}
paths_from: [../../../../suites, ../../../..]
