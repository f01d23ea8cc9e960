name: pose
about: Can an object's pose be read from a capsule, and does pooling throw it away?
extends: digits

models:
  uniform: null
  cnn-decoder:
    use: cnn
    decoder: true
    called: the CNN with a decoder
    about: The CNN with 16 numbers for each class, and the CapsNet's decoder on them
  cnn-average: {use: cnn, pooling: average, called: the averaging CNN, about: The CNN with average pooling}
  cnn-strided: {use: cnn, pooling: strided, called: the strided CNN, about: The CNN with strides and no pooling}
  cnn-pose: {use: cnn-pose, called: the pose-regressing CNN, about: The CNN trained to regress the pose as well}
  untrained: {use: capsnet, train: {epochs: 0}, called: the untrained CapsNet, about: The CapsNet before any training}
  pixels: {use: pixels, train: null, called: the raw image, about: The raw pixels}

regimes:
  posed: {augment: [&posed {use: affine, angle: 30, scale: 0.2, shear: 0, shift: 4}]}

conditions:
  clean: {measure: [nudges]}
  posed: *posed

anchors:
  - &capsule
    model: {model: capsnet, layer: capsule}
    beats: [cnn, cnn-global, {model: cnn-decoder, layer: capsule}, pixels]
    also: {model: untrained, layer: capsule}
  - &strided {model: cnn-strided, beats: cnn, also: [cnn-average, cnn-global]}

claims:
  "*":
    under: posed
    layer: top
    margin: 0.05  # a twentieth of the pose's variance: less is lost in a digit's own slant and size
    # The same probe must find most of the pose in a network that was trained to hold it.
    checks: [{model: cnn-pose, layer: top, min: 0.5}]
  equivariance:
    says: A class capsule tells the pose better than as many numbers from a CNN or from the raw image.
    <<: *capsule
    metric: probe_r2_pose
    limit: A CNN's layer is cut to 16 principal components. The claim “equivariance-whole” reads all of it.
  equivariance-whole:
    says: A class capsule tells the pose better than a CNN's whole last layer, or the whole image.
    <<: *capsule
    metric: ridge_r2_pose
  equivariance-learned:
    says: Training puts more of the pose into a class capsule than random weights, or the raw image, hold.
    model: {model: capsnet, layer: capsule}
    beats: [{model: untrained, layer: capsule}, pixels]
    metric: probe_r2_pose
    setting: "Digits: against no learning"
  equivariance-x: {<<: *capsule, metric: probe_r2_x, says: A class capsule tells better how far the object moved sideways.}
  equivariance-y: {<<: *capsule, metric: probe_r2_y, says: A class capsule tells better how far the object moved up or down.}
  equivariance-angle: {<<: *capsule, metric: probe_r2_angle, says: A class capsule tells better how far the object was rotated.}
  equivariance-scale: {<<: *capsule, metric: probe_r2_scale, says: A class capsule tells better how much the object grew.}
  pooling:
    says: A CNN that never pools keeps more of the position.
    <<: *strided
    metric: ridge_r2_position
    limit: This is pooling in 2×2 windows, against strides, which also discard samples.
  pooling-global:
    says: Pooling over the whole image throws position away.
    model: cnn-strided
    beats: cnn-global
    metric: ridge_r2_position
    setting: "Digits: global pooling"
  pooling-components: {<<: *strided, metric: probe_r2_position, says: A CNN that never pools has more position in its main components.}
  pooling-x: {<<: *strided, metric: ridge_r2_x, says: A CNN that never pools keeps more of the horizontal position.}
  pooling-y: {<<: *strided, metric: ridge_r2_y, says: A CNN that never pools keeps more of the vertical position.}
  pooling-second-block:
    says: The loss shows right after the second pooling.
    model: cnn-strided
    beats: cnn
    metric: ridge_r2_position
    layer: second

profiles:
  smoke: &floor {models: {pixels: {train: null}}}
  full:
    claims: {equivariance: &looks {seeds: [5, 10, 20]}, pooling: *looks}
  paper: *floor
