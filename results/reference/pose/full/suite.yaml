name: pose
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
  cnn-decoder:
    size: compact
    train:
      lr: 0.01
    use: cnn
    decoder: true
    called: the CNN with a decoder
    about: The CNN with 16 numbers for each class, and the CapsNet's decoder on them
  cnn-average:
    size: compact
    train:
      lr: 0.01
    use: cnn
    pooling: average
    called: the averaging CNN
    about: The CNN with average pooling
  cnn-strided:
    size: compact
    train:
      lr: 0.01
    use: cnn
    pooling: strided
    called: the strided CNN
    about: The CNN with strides and no pooling
  untrained:
    size: compact
    use: capsnet
    train:
      epochs: 0
    called: the untrained CapsNet
    about: The CapsNet before any training
  pixels:
    use: pixels
    about: The raw pixels
claims:
  equivariance:
    under: posed
    layer: top
    margin: 0.05
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: cnn-decoder
      layer: capsule
    gates:
      model: untrained
      layer: capsule
    also: pixels
    says: A class capsule tells the pose better than as many numbers from a CNN.
    metric: probe_r2_pose
    limit: A CNN's layer is cut to 16 principal components. The claim `equivariance-whole` reads all
      of it.
    seeds:
    - 5
    - 10
    - 20
  equivariance-whole:
    under: posed
    layer: top
    margin: 0.05
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: cnn-decoder
      layer: capsule
    gates:
      model: untrained
      layer: capsule
    also: pixels
    says: A class capsule tells the pose better than a CNN's whole last layer.
    metric: ridge_r2_pose
  equivariance-learned:
    under: posed
    layer: top
    margin: 0.05
    says: Training puts the pose into a class capsule.
    model:
      model: capsnet
      layer: capsule
    beats:
      model: untrained
      layer: capsule
    metric: probe_r2_pose
    setting: 'Digits: against no training'
  equivariance-x:
    under: posed
    layer: top
    margin: 0.05
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: cnn-decoder
      layer: capsule
    gates:
      model: untrained
      layer: capsule
    also: pixels
    metric: probe_r2_x
    says: A class capsule tells better how far the object moved sideways.
  equivariance-y:
    under: posed
    layer: top
    margin: 0.05
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: cnn-decoder
      layer: capsule
    gates:
      model: untrained
      layer: capsule
    also: pixels
    metric: probe_r2_y
    says: A class capsule tells better how far the object moved up or down.
  equivariance-angle:
    under: posed
    layer: top
    margin: 0.05
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: cnn-decoder
      layer: capsule
    gates:
      model: untrained
      layer: capsule
    also: pixels
    metric: probe_r2_angle
    says: A class capsule tells better how far the object turned.
  equivariance-scale:
    under: posed
    layer: top
    margin: 0.05
    model:
      model: capsnet
      layer: capsule
    beats:
    - cnn
    - cnn-global
    - model: cnn-decoder
      layer: capsule
    gates:
      model: untrained
      layer: capsule
    also: pixels
    metric: probe_r2_scale
    says: A class capsule tells better how much the object grew.
  pooling:
    under: posed
    layer: top
    margin: 0.05
    model: cnn-strided
    beats: cnn
    also:
    - cnn-average
    - cnn-global
    says: A CNN that never pools keeps more of the position.
    metric: ridge_r2_position
    limit: This is pooling in 2×2 windows, against strides, which also discard samples.
    seeds:
    - 5
    - 10
    - 20
  pooling-global:
    under: posed
    layer: top
    margin: 0.05
    says: Pooling over the whole image throws position away.
    model: cnn-strided
    beats: cnn-global
    metric: ridge_r2_position
    setting: 'Digits: global pooling'
  pooling-components:
    under: posed
    layer: top
    margin: 0.05
    model: cnn-strided
    beats: cnn
    also:
    - cnn-average
    - cnn-global
    metric: probe_r2_position
    says: A CNN that never pools has more position in its main components.
  pooling-x:
    under: posed
    layer: top
    margin: 0.05
    model: cnn-strided
    beats: cnn
    also:
    - cnn-average
    - cnn-global
    metric: ridge_r2_x
    says: A CNN that never pools keeps more of the horizontal position.
  pooling-y:
    under: posed
    layer: top
    margin: 0.05
    model: cnn-strided
    beats: cnn
    also:
    - cnn-average
    - cnn-global
    metric: ridge_r2_y
    says: A CNN that never pools keeps more of the vertical position.
  pooling-second-block:
    under: posed
    layer: second
    margin: 0.05
    says: The loss shows right after the second pooling.
    model: cnn-strided
    beats: cnn
    metric: ridge_r2_position
about: Can an object's pose be read from a capsule, and does pooling throw it away?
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
anchors:
- model:
    model: capsnet
    layer: capsule
  beats:
  - cnn
  - cnn-global
  - model: cnn-decoder
    layer: capsule
  gates:
    model: untrained
    layer: capsule
  also: pixels
- model: cnn-strided
  beats: cnn
  also:
  - cnn-average
  - cnn-global
first_seed: 100
