name: overlap
about: Can capsules name two overlapping digits, and say which ink is whose?
extends: digits
dataset: {canvas: 36}

models:
  "*": {reconstruction: 0.01}
  cnn: {<<: &multi {loss: margin, decoder: true}, called: the CNN, about: A CNN with max pooling and a dense head}
  cnn-global: {<<: *multi, called: the globally pooled CNN, about: A CNN that pools over the whole image}
  graph: {use: capsnet, routing: graph, called: graph routing, about: Graph routing}
  trivial: {use: pixels, train: null, called: the trivial mask, about: All the ink goes to both objects}

regimes:
  single: {augment: [{use: shift, level: 4}]}
  overlapped: {augment: [{use: overlap, shift: 4}], train: {epochs: 20}, called: trained on overlaps}

conditions:
  overlapped: {use: overlap, shift: 4, called: overlapping images}

claims:
  "*": {under: overlapped}
  multiple-objects:
    says: Trained on overlaps, capsules name both digits more often.
    <<: &taught {model: capsnet@overlapped, beats: [cnn@overlapped, cnn-global@overlapped], also: uniform@overlapped}
  multiple-objects-untaught:
    says: Trained on single digits, capsules name both of two more often.
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
  segmentation:
    says: Capsules assign the ink of two overlapping digits better.
    <<: *taught
    gates: trivial
    metric: iou
  segmentation-graph:
    says: Graph routing assigns the ink better still.
    model: graph@overlapped
    beats: [capsnet@overlapped, cnn@overlapped]
    gates: trivial
    metric: iou

profiles:
  smoke: {regimes: {overlapped: {train: {epochs: 8}}}, models: &floor {trivial: {train: null}}}
  full: {regimes: {overlapped: {train: {epochs: 6}}}}
  paper: {regimes: {overlapped: {train: {epochs: 100}}}, models: *floor}
