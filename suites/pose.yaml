name: pose
about: Can an object's pose be read from a capsule, and does pooling throw it away?
extends: digits

models:
  "*": {tuned: false}
  uniform: null
  cnn-average: {use: cnn, pooling: average, called: the averaging CNN, about: The CNN with average pooling}
  cnn-strided: {use: cnn, pooling: strided, called: the strided CNN, about: The CNN with strides and no pooling}
  untrained: {use: capsnet, train: {epochs: 0}, called: the untrained CapsNet, about: The CapsNet before any training}
  pixels: {use: pixels, train: null, about: The raw pixels}

regimes:
  posed: {augment: [&posed {use: affine, angle: 30, scale: 0.2, shear: 0, shift: 4}]}

conditions:
  clean: {measure: [nudges]}
  posed: *posed

anchors:
  - &capsule
    model: {model: capsnet, layer: capsule}
    beats: [cnn, cnn-global]
    gates: {model: untrained, layer: capsule}
    also: pixels
  - &strided {model: cnn-strided, beats: [cnn, cnn-average, cnn-global]}

claims:
  "*": {under: posed, layer: top, margin: 0.05}
  equivariance-x: {<<: *capsule, metric: probe_r2_x, says: A class capsule tells better how far the object moved sideways.}
  equivariance-y: {<<: *capsule, metric: probe_r2_y, says: A class capsule tells better how far the object moved up or down.}
  equivariance-angle: {<<: *capsule, metric: probe_r2_angle, says: A class capsule tells better how far the object turned.}
  equivariance-scale: {<<: *capsule, metric: probe_r2_scale, says: A class capsule tells better how much the object grew.}
  pooling-x: {<<: *strided, metric: probe_r2_x, says: A CNN that never pools keeps more of the horizontal position.}
  pooling-y: {<<: *strided, metric: probe_r2_y, says: A CNN that never pools keeps more of the vertical position.}
  pooling-second-block:
    says: The loss shows right after the second pooling.
    model: cnn-strided
    beats: cnn
    metric: probe_r2_x
    layer: second

profiles:
  smoke: &floor {models: {pixels: {train: null}}}
  paper: *floor
