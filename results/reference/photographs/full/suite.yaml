name: photographs
about: On one ResNet, does a routed head do better on photographs than average pooling? The 
  published figures are on CIFAR-10 (Krizhevsky 2009). Hahn's are from a ResNet-20 after 350 epochs,
  as in our paper profile. The full profile has a ResNet-8 and 6 epochs.
dataset:
  use: folder
  path: cifar-10
seeds: 1
train:
  epochs: 6
  batch_size: 64
  weight_decay: 0.01
models:
  dynamic:
    size: compact
    backbone:
      use: resnet
      depth: 8
    decoder: false
    train:
      lr: 0.01
    use: capsnet
    called: dynamic routing
    about: The ResNet under capsules with dynamic routing
  em:
    size: compact
    backbone:
      use: resnet
      depth: 8
    decoder: false
    train:
      lr: 0.01
    use: capsnet
    routing: em
    called: EM routing
    about: The same with EM routing
  self:
    size: compact
    backbone:
      use: resnet
      depth: 8
    decoder: false
    train:
      lr: 0.01
    use: capsnet
    routing: self
    called: self-routing
    about: The same with self-routing
  uniform:
    size: compact
    backbone:
      use: resnet
      depth: 8
    decoder: false
    train:
      lr: 0.01
    use: capsnet
    routing: uniform
    called: equal couplings
    about: The same with equal couplings
  resnet:
    size: compact
    backbone:
      use: resnet
      depth: 8
    decoder: false
    train:
      lr: 0.01
    use: resnet
    called: average pooling
    about: The same ResNet under average pooling
  vit:
    size: compact
    backbone:
      use: resnet
      depth: 8
    decoder: false
    train:
      lr: 0.003
    use: vit
    called: the transformer
    about: A vision transformer of the same size
regimes:
  plain:
    augment:
    - use: flip
    - use: crop
      level: 4
    - use: normalize
conditions:
  rotated:
    use: rotate
    levels:
    - 15
    - 30
    - 45
    called: turned images
  shifted:
    use: shift
    levels:
    - 6
    - 8
    called: images shifted further than in training
  swapped:
    use: part-swap
    called: images with swapped tiles
  noisy:
    use: noise
    levels:
    - 0.05
    - 0.1
    called: noisy images
claims:
  accuracy:
    margin: 0.01
    setting: Photographs
    model: dynamic
    beats: resnet
    also:
    - uniform
    says: On the same backbone, capsules name photographs more often than average pooling does.
    seeds: 3
  rotation:
    margin: 0.01
    setting: Photographs
    model: dynamic
    beats: resnet
    also:
    - uniform
    says: They cope better with turns.
    under: rotated
    seeds: 3
  translation:
    margin: 0.01
    setting: Photographs
    model: dynamic
    beats: resnet
    also:
    - uniform
    says: They cope better with shifts.
    under: shifted
    seeds: 3
  spatial-relations:
    margin: 0.01
    setting: 'Photographs: against global pooling alone'
    model: dynamic
    beats: resnet
    also:
    - uniform
    says: They notice better when tiles trade places.
    under: swapped
    metric: swap_auroc
    limit: The one rival pools over the whole image, and a CNN that keeps position might do as well.
      Tiles are cut apart by gaps, which no photograph has. The control image has them too.
    seeds: 3
  noise:
    margin: 0.01
    setting: Photographs
    model: dynamic
    beats: resnet
    also:
    - uniform
    says: They cope better with noise.
    under: noisy
    seeds: 3
  routing:
    margin: 0.01
    setting: 'Photographs: against equal couplings alone'
    says: Dynamic routing is more accurate than equal couplings.
    model: dynamic
    beats: uniform
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its 
      cause.
    seeds: 3
rank:
- under: clean
published:
- label: ResNet-20, average pooling
  value: 0.9206
  source: Hahn, Pyeon and Kim 2019
- label: ResNet-20, dynamic routing
  value: 0.9154
  source: Hahn, Pyeon and Kim 2019
- label: ResNet-20, EM routing
  value: 0.8975
  source: Hahn, Pyeon and Kim 2019
- label: ResNet-20, self-routing
  value: 0.9183
  source: Hahn, Pyeon and Kim 2019
- label: Seven CapsNets together
  value: 0.894
  source: Sabour, Frosst and Hinton 2017
first_seed: 100
