name: overlap
dataset: {use: mnist, canvas: 36}
conditions:
  clean: {}
  overlapped:
    use: overlap
    shift: 6
    measure:
    - {use: per_object}
    - {use: couplings}
    called: overlapping images
  close:
    use: overlap
    shift: 4
    measure:
    - {use: per_object}
    about: Overlaps with the shifts of the paper's text
  unrouted:
    use: overlap
    shift: 6
    routing: {use: uniform}
    called: overlapping images with routing switched off
seeds: 3
train:
  batch_size: 256
  weight_decay: 0.0
  optimizer:
    use: adamw
    betas: [0.9, 0.999]
    eps: 1e-08
  schedule: {use: one-cycle}
  clip: null
  precision: fp32
  fraction: 1.0
  stop_at: null
  workers: 1
models:
  capsnet:
    size: compact
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
    reconstruction: 0.01
    train: {lr: 0.03}
  uniform:
    size: compact
    use: capsnet
    routing: {use: uniform}
    called: the CapsNet with uniform routing
    about: The same capsules with uniform routing
    reconstruction: 0.01
    train: {lr: 0.03}
  cnn:
    size: compact
    use: cnn
    reconstruction: 0.01
    loss: margin
    decoder: true
    called: the CNN
    about: A CNN with max pooling and a dense head
    train: {lr: 0.01}
  cnn-global:
    size: compact
    use: cnn-global
    reconstruction: 0.01
    loss: margin
    decoder: true
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
    train: {lr: 0.03}
  static:
    size: compact
    reconstruction: 0.01
    use: capsnet
    routing: {use: static}
    called: the CapsNet with static routing
    about: Learned couplings that are the same for every image
    train: {epochs: 10, lr: 0.03, validate_on: augmented}
  class-mean:
    size: compact
    reconstruction: 0.01
    use: capsnet
    routing: {use: class-mean}
    called: the CapsNet with class-mean routing
    about: Classes compete, and no single child is routed
    train: {epochs: 10, lr: 0.03, validate_on: augmented}
  shuffled:
    size: compact
    reconstruction: 0.01
    use: capsnet
    routing: {use: shuffled}
    called: the CapsNet with shuffled couplings
    about: Couplings handed to the wrong children
    train: {epochs: 10, lr: 0.03, validate_on: augmented}
  efficient:
    size: compact
    reconstruction: 0.01
    use: efficient-capsnet
    called: the Efficient-CapsNet
    about: Four convolutions and attention routing
    train: {epochs: 10, lr: 0.03, validate_on: augmented}
  graph:
    size: compact
    reconstruction: 0.01
    use: capsnet
    routing: {use: graph}
    called: graph routing
    about: Graph routing
    train: {epochs: 4, lr: 0.1, validate_on: clean}
  trivial:
    use: pixels
    called: the trivial mask
    about: All the ink goes to both objects
    train: {lr: 0.003}
first_seed: 100
about: Can capsules name two overlapping digits, and say which ink is whose?
published:
- {label: 'CapsNet, on MultiMNIST', value: 0.948, under: overlapped, source: 'Sabour, Frosst and Hinton
    2017'}
- {label: 'One routing iteration, on MultiMNIST', value: 0.925, under: overlapped, source: 'Sabour, Frosst
    and Hinton 2017'}
- {label: 'CNN, on MultiMNIST', value: 0.919, under: overlapped, source: 'Sabour, Frosst and Hinton 2017'}
regimes:
  overlapped:
    augment:
    - {use: overlap, shift: 6}
    called: trained on overlaps
    models: [capsnet, uniform, static, class-mean, shuffled, efficient, cnn, cnn-global, trivial]
    recipes:
      capsnet: {epochs: 10, validate_on: augmented}
      uniform: {epochs: 10, validate_on: augmented}
      cnn: {epochs: 10, validate_on: augmented}
      cnn-global: {epochs: 10, validate_on: augmented}
      trivial: {epochs: 10, validate_on: augmented}
  single:
    models: [capsnet, uniform, graph, cnn, cnn-global, trivial]
    augment:
    - {use: shift, level: 6}
    called: trained on single digits
    recipes:
      capsnet: {epochs: 4, validate_on: clean}
      uniform: {epochs: 4, validate_on: clean}
      cnn: {epochs: 4, validate_on: clean}
      cnn-global: {epochs: 4, validate_on: clean}
      trivial: {epochs: 4, validate_on: clean}
claims:
  multiple-objects:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    model: capsnet
    beats: [cnn, cnn-global]
    also: [uniform, efficient]
    says: Trained on overlaps, capsules name both digits more often.
    limit: The two digits are of different classes, since one capsule can't hold two of its own. 
      Short of the “paper” profile, longer training may still help every model.
  multiple-objects-each:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    model: capsnet
    beats: [cnn, cnn-global]
    also: [uniform, efficient]
    says: Counted digit by digit, capsules name more of them.
    metric: {use: accuracy_per_object}
  multiple-objects-efficient:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    says: Trained on overlaps, the Efficient-CapsNet names both digits more often.
    model: efficient
    beats: [cnn, cnn-global]
    also: capsnet
    limit: It is deeper than the CNNs and has batch normalisation, so capsules need not be the 
      cause.
  multiple-objects-untaught:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    model: capsnet@single
    beats: [cnn@single, cnn-global@single]
    also: uniform@single
    says: Trained on single digits, capsules name both of two more often.
    setting: 'Digits: trained on single digits'
  routing-overlaps:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    - model: capsnet
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    setting: 'Digits: on overlaps'
    says: On overlaps, routing by agreement is what brings the accuracy.
    model: capsnet
    beats: [uniform, static, class-mean, shuffled]
    limit: The claims “routing-fixed”, “routing-competition” and “routing-parts” take the gain 
      apart.
  routing-fixed:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    - model: capsnet
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    setting: 'Digits: on overlaps'
    says: On overlaps, a fixed pattern of couplings beats uniform routing.
    model: static
    beats: uniform
    limit: The transformation matrices could learn any fixed pattern too, so a gain is one of 
      training.
  routing-competition:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    - model: capsnet
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    setting: 'Digits: on overlaps'
    says: On overlaps, competition between the classes beats uniform routing.
    model: class-mean
    beats: uniform
  routing-parts:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    - model: capsnet
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    setting: 'Digits: on overlaps'
    says: On overlaps, routing single parts adds to the competition between the classes.
    model: capsnet
    beats: [class-mean, shuffled]
  segmentation:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    model: capsnet
    beats: [cnn, cnn-global]
    also: [uniform, efficient]
    says: Capsules assign the ink of two overlapping digits better.
    gates: trivial
    metric: {use: iou}
    limit: A wrong class costs IoU too, and the decoders are small.
  segmentation-graph:
    under: overlapped
    margin: 0.01
    checks:
    - model: cnn
      metric: {use: accuracy}
      min: 0.4
    says: Trained on single digits, graph routing assigns the ink better still.
    model: graph@single
    beats: capsnet@single
    gates: trivial@single
    metric: {use: iou}
