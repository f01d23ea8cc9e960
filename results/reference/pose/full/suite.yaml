name: pose
about: Can an object's pose be read from a capsule, and does pooling throw it away?
dataset:
  use: mnist
  canvas: 40
seeds: 5
train:
  epochs: 3
  batch_size: 64
models:
  capsnet:
    about: Capsules with dynamic routing
    use: capsnet
    size: compact
    train:
      lr: 0.01
  cnn:
    about: A CNN with max pooling and a dense head
    use: cnn
    size: compact
    train:
      lr: 0.01
  cnn-average:
    about: The CNN with average pooling
    use: cnn
    size: compact
    pooling: average
    train:
      lr: 0.01
  cnn-strided:
    about: The CNN with strides and no pooling
    use: cnn
    size: compact
    pooling: strided
    train:
      lr: 0.01
  cnn-global:
    about: A CNN that pools over the whole image
    use: cnn-global
    size: compact
    train:
      lr: 0.01
  untrained:
    about: The CapsNet before any training
    use: capsnet
    size: compact
    train:
      epochs: 0
  pixels:
    about: The raw pixels
    use: pixels
regimes:
  posed:
    augment:
    - use: affine
      angle: 30
      scale: 0.2
      shear: 0
      shift: 4
conditions:
  clean:
    measure:
    - nudges
  posed:
    use: affine
    angle: 30
    scale: 0.2
    shear: 0
    shift: 4
claims:
  equivariance-x:
    says: A class capsule tells better how far the object moved sideways.
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: untrained
      layer: capsule
    - pixels
    under: posed
    metric: probe_r2_x
    layer: top
    margin: 0.05
  equivariance-y:
    says: A class capsule tells better how far the object moved up or down.
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: untrained
      layer: capsule
    - pixels
    under: posed
    metric: probe_r2_y
    layer: top
    margin: 0.05
  equivariance-angle:
    says: A class capsule tells better how far the object turned.
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: untrained
      layer: capsule
    - pixels
    under: posed
    metric: probe_r2_angle
    layer: top
    margin: 0.05
  equivariance-scale:
    says: A class capsule tells better how much the object grew.
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: untrained
      layer: capsule
    - pixels
    under: posed
    metric: probe_r2_scale
    layer: top
    margin: 0.05
  pooling-x:
    says: A CNN that never pools keeps more of the horizontal position.
    model: cnn-strided
    beats:
    - cnn
    - cnn-average
    - cnn-global
    under: posed
    metric: probe_r2_x
    layer: top
    margin: 0.05
  pooling-y:
    says: A CNN that never pools keeps more of the vertical position.
    model: cnn-strided
    beats:
    - cnn
    - cnn-average
    - cnn-global
    under: posed
    metric: probe_r2_y
    layer: top
    margin: 0.05
  pooling-second-block:
    says: The loss shows right after the second pooling.
    model: cnn-strided
    beats: cnn
    under: posed
    metric: probe_r2_x
    layer: second
    margin: 0.05
