name: pose
dataset: {use: mnist, canvas: 40}
conditions:
  clean:
    measure:
    - {use: nudges}
  posed: {use: affine, angle: 30, scale: 0.2, shear: 0, shift: 4}
seeds: 5
train:
  epochs: 3
  batch_size: 64
  weight_decay: 0.0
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
models:
  capsnet:
    size: compact
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
    train: {lr: 0.01}
  cnn:
    size: compact
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
    train: {lr: 0.0003}
  cnn-global:
    size: compact
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
    train: {lr: 0.01}
  cnn-decoder:
    size: compact
    use: cnn
    decoder: true
    called: the CNN with a decoder
    about: The CNN with 16 numbers for each class, and the CapsNet's decoder on them
    train: {lr: 0.003}
  cnn-average:
    size: compact
    use: cnn
    pooling: average
    called: the averaging CNN
    about: The CNN with average pooling
    train: {lr: 0.001}
  cnn-strided:
    size: compact
    use: cnn
    pooling: strided
    called: the strided CNN
    about: The CNN with strides and no pooling
    train: {lr: 0.001}
  cnn-pose:
    size: compact
    use: cnn-pose
    called: the pose-regressing CNN
    about: The CNN trained to regress the pose as well
    train: {lr: 0.003}
  untrained:
    size: compact
    use: capsnet
    called: the untrained CapsNet
    about: The CapsNet before any training
    train: {epochs: 0, lr: 0.003}
  pixels:
    use: pixels
    called: the raw image
    about: The raw pixels
    train: {lr: 0.003}
first_seed: 100
about: Can an object's pose be read from a capsule, and does pooling throw it away?
regimes:
  posed:
    augment:
    - {use: affine, angle: 30, scale: 0.2, shear: 0, shift: 4}
claims:
  equivariance:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: {model: capsnet, layer: capsule}
    beats:
    - cnn
    - cnn-global
    - {model: cnn-decoder, layer: capsule}
    - pixels
    also: {model: untrained, layer: capsule}
    says: A class capsule tells the pose better than as many numbers from a CNN or from the raw 
      image.
    metric: {use: probe_r2_pose}
    limit: A CNN's layer is cut to 16 principal components. The claim “equivariance-whole” reads all
      of it.
    seeds: [5, 10, 20]
  equivariance-whole:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: {model: capsnet, layer: capsule}
    beats:
    - cnn
    - cnn-global
    - {model: cnn-decoder, layer: capsule}
    - pixels
    also: {model: untrained, layer: capsule}
    says: A class capsule tells the pose better than a CNN's whole last layer, or the whole image.
    metric: {use: ridge_r2_pose}
  equivariance-learned:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    says: Training puts more of the pose into a class capsule than random weights, or the raw image,
      hold.
    model: {model: capsnet, layer: capsule}
    beats:
    - {model: untrained, layer: capsule}
    - pixels
    metric: {use: probe_r2_pose}
    setting: 'Digits: against no learning'
  equivariance-x:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: {model: capsnet, layer: capsule}
    beats:
    - cnn
    - cnn-global
    - {model: cnn-decoder, layer: capsule}
    - pixels
    also: {model: untrained, layer: capsule}
    metric: {use: probe_r2_x}
    says: A class capsule tells better how far the object moved sideways.
  equivariance-y:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: {model: capsnet, layer: capsule}
    beats:
    - cnn
    - cnn-global
    - {model: cnn-decoder, layer: capsule}
    - pixels
    also: {model: untrained, layer: capsule}
    metric: {use: probe_r2_y}
    says: A class capsule tells better how far the object moved up or down.
  equivariance-angle:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: {model: capsnet, layer: capsule}
    beats:
    - cnn
    - cnn-global
    - {model: cnn-decoder, layer: capsule}
    - pixels
    also: {model: untrained, layer: capsule}
    metric: {use: probe_r2_angle}
    says: A class capsule tells better how far the object was rotated.
  equivariance-scale:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: {model: capsnet, layer: capsule}
    beats:
    - cnn
    - cnn-global
    - {model: cnn-decoder, layer: capsule}
    - pixels
    also: {model: untrained, layer: capsule}
    metric: {use: probe_r2_scale}
    says: A class capsule tells better how much the object grew.
  pooling:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: cnn-strided
    beats: cnn
    also: [cnn-average, cnn-global]
    says: A CNN that never pools keeps more of the position.
    metric: {use: ridge_r2_position}
    limit: This is pooling in 2×2 windows, against strides, which also discard samples.
    seeds: [5, 10, 20]
  pooling-global:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    says: Pooling over the whole image throws position away.
    model: cnn-strided
    beats: cnn-global
    metric: {use: ridge_r2_position}
    setting: 'Digits: global pooling'
  pooling-components:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: cnn-strided
    beats: cnn
    also: [cnn-average, cnn-global]
    metric: {use: probe_r2_position}
    says: A CNN that never pools has more position in its main components.
  pooling-x:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: cnn-strided
    beats: cnn
    also: [cnn-average, cnn-global]
    metric: {use: ridge_r2_x}
    says: A CNN that never pools keeps more of the horizontal position.
  pooling-y:
    under: posed
    layer: top
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    model: cnn-strided
    beats: cnn
    also: [cnn-average, cnn-global]
    metric: {use: ridge_r2_y}
    says: A CNN that never pools keeps more of the vertical position.
  pooling-second-block:
    under: posed
    layer: second
    margin: 0.05
    checks:
    - {model: cnn-pose, layer: top, min: 0.5}
    says: The loss shows right after the second pooling.
    model: cnn-strided
    beats: cnn
    metric: {use: ridge_r2_position}
