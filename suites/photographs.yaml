name: photographs
about: >-
  On one ResNet, does a routed head do better on photographs than average pooling?
  The published figures are on CIFAR-10 (Krizhevsky 2009). Hahn's are from a ResNet-20 after 350 epochs, as in our paper profile.
  The full profile has a ResNet-8 and 4 epochs.
dataset: {use: torchvision, name: CIFAR10, train_size: 5000, test_size: 2000}
seeds: 3
train: {epochs: 4, batch_size: 64, weight_decay: 0.01}

models:
  "*": {size: compact, backbone: {use: resnet, depth: 8}, decoder: false, train: {lr: 0.01}}
  dynamic: {use: capsnet, called: dynamic routing, about: The ResNet under capsules with dynamic routing}
  em: {use: capsnet, routing: em, called: EM routing, about: The same with EM routing}
  self: {use: capsnet, routing: self, called: self-routing, about: The same with self-routing}
  uniform: {use: capsnet, routing: uniform, called: uniform routing, about: The same with uniform routing}
  resnet: {use: resnet, called: average pooling, about: The same ResNet under average pooling}
  vit: {use: vit, train: {lr: 0.003}, called: the transformer, about: A vision transformer of the same size}
  untrained: {use: resnet, train: {epochs: 0}, called: the untrained ResNet, about: The ResNet before any training}

regimes:
  plain: {augment: [{use: flip}, {use: crop, level: 4}, {use: normalize}]}

conditions:
  rotated: {use: rotate, levels: [15, 30, 45], called: rotated images}
  shifted: {use: shift, levels: [6, 8], called: images shifted further than in training}
  swapped: {use: part-swap, called: images with swapped tiles}
  noisy: {use: noise, levels: [0.05, 0.1], called: noisy images}

claims:
  "*":
    margin: 0.01  # one photograph in a hundred
    setting: Photographs
    checks: [{model: untrained, max: 0.3}]  # the labels can't be guessed
  accuracy:
    says: On the same backbone, capsules name photographs more often than average pooling does.
    <<: &heads {model: dynamic, beats: resnet, also: [em, self, uniform, vit]}
  rotation: {says: They are more robust to rotations., <<: *heads, under: rotated}
  translation: {says: They are more robust to shifts., <<: *heads, under: shifted}
  spatial-relations:
    says: They notice better when tiles are swapped.
    <<: *heads
    under: swapped
    metric: swap_auroc
    checks: [{model: untrained, min: 0.4, max: 0.6}]  # the swap itself moves no score
    setting: "Photographs: against global pooling alone"
    limit: >-
      The one rival pools over the whole image, and a CNN that keeps position might do as well.
      Tiles are cut apart by gaps, which no photograph has. The control image has them too.
  noise: {says: They are more robust to noise., <<: *heads, under: noisy}
  routing:
    says: Dynamic routing is more accurate than uniform routing.
    model: dynamic
    beats: uniform
    setting: "Photographs: against uniform routing alone"
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its cause.

rank: [{under: clean}]

published:
  - {label: "ResNet-20, average pooling", value: 0.9206, source: &hahn "Hahn, Pyeon and Kim 2019"}
  - {label: "ResNet-20, dynamic routing", value: 0.9154, source: *hahn}
  - {label: "ResNet-20, EM routing", value: 0.8975, source: *hahn}
  - {label: "ResNet-20, self-routing", value: 0.9183, source: *hahn}
  - {label: "Seven CapsNets together", value: 0.894, source: "Sabour, Frosst and Hinton 2017"}

profiles:
  smoke:
    dataset: {use: toys, name: null, instances: 4, train_size: 512, test_size: 200}
    seeds: 2
    train: {epochs: 2, batch_size: 32}
    models: {"*": {size: tiny, backbone: {width: 4}}}
  full:
    dataset: {train_size: null, test_size: null}
    first_seed: 100
    models: {self: null, uniform: null, vit: null}  # two cores have time for three heads
    claims:
      accuracy: &fewer {also: [em]}
      rotation: *fewer
      translation: *fewer
      spatial-relations: *fewer
      noise: *fewer
      routing: null
  paper:
    dataset: {train_size: null, test_size: null}
    seeds: 5
    train:
      epochs: 350
      weight_decay: 0.0001
      optimizer: {use: sgd, momentum: 0.9}
      schedule: {use: step, at: [0.4286, 0.7143]}  # epochs 150 and 250
    models:
      "*": {size: paper, backbone: {depth: 20}, train: {lr: 0.1}}
      resnet: {head: linear}
      vit: {train: {optimizer: adamw, schedule: one-cycle, lr: 0.001, weight_decay: 0.05}}
