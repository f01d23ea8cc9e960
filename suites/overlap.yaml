name: overlap
about: Can capsules name two overlapping digits, and say which ink is whose?
extends: digits
dataset: {canvas: 36}

models:
  "*": {reconstruction: 0.01}  # what the authors' code amounts to
  cnn: {<<: &multi {loss: margin, decoder: true}, called: the CNN, about: A CNN with max pooling and a dense head}
  cnn-global: {<<: *multi, called: the globally pooled CNN, about: A CNN that pools over the whole image}
  shuffled:
    use: capsnet
    routing: shuffled
    called: the CapsNet with shuffled couplings
    about: Couplings handed to the wrong children
  graph: {use: capsnet, routing: graph, called: graph routing, about: Graph routing}
  trivial: {use: pixels, train: null, called: the trivial mask, about: All the ink goes to both objects}

regimes:
  # The paper's text shifts each digit by up to 4 pixels, and the authors' code by 6.
  overlapped:
    augment: [{use: overlap, shift: 4}]
    train: &long {epochs: 20, validate_on: augmented}
    called: trained on overlaps
  apart:
    models: [capsnet, cnn]
    augment: [{use: overlap, shift: 6}]
    train: *long
    called: trained on overlaps with the authors' shifts
  single:
    models: [capsnet, uniform, cnn, cnn-global, trivial]
    augment: [{use: shift, level: 4}]
    called: trained on single digits

conditions:
  overlapped: {use: overlap, shift: 4, called: overlapping images}
  apart: {use: overlap, shift: 6, called: such overlaps, about: Overlaps with the shifts of the authors' code}

claims:
  # One pair in a hundred, or a hundredth of the ink. The paper's lead is three pairs.
  "*": {under: overlapped, margin: 0.01}
  multiple-objects:
    says: Trained on overlaps, capsules name both digits more often.
    <<: &taught {model: capsnet, beats: [cnn, cnn-global], also: [uniform, shuffled]}
    limit: >-
      The two digits are of different classes, since one capsule can't hold two of its own. They are shifted by up to
      4 pixels, as the paper says, and not by 6, as in the authors' code. Short of the `paper` profile, longer training
      may still help every model.
  multiple-objects-apart:
    says: With the authors' shifts, capsules name both digits more often than the paper's kind of CNN.
    model: capsnet@apart
    beats: cnn@apart
    under: apart
  multiple-objects-untaught:
    says: Trained on single digits, capsules name both of two more often.
    <<: &untaught {model: capsnet@single, beats: [cnn@single, cnn-global@single], also: uniform@single}
    setting: "Digits: untaught"
  routing-overlaps:
    says: On overlaps, routing by agreement is what brings the accuracy.
    model: capsnet
    beats: [uniform, shuffled]
    setting: "Digits: on overlaps"
  segmentation:
    says: Capsules assign the ink of two overlapping digits better.
    <<: *taught
    gates: trivial
    metric: iou
    limit: A wrong name costs IoU too, and the decoders are small.
  segmentation-untaught:
    says: Trained on single digits, capsules assign the ink of two better.
    <<: *untaught
    gates: trivial@single
    metric: iou
    setting: "Digits: untaught"
  segmentation-graph:
    says: Graph routing assigns the ink better still.
    model: graph
    beats: [capsnet, cnn]
    gates: trivial
    metric: iou

published:
  - {label: "CapsNet, on MultiMNIST", value: 0.948, under: overlapped, source: &sabour "Sabour, Frosst and Hinton 2017"}
  - {label: "One routing iteration, on MultiMNIST", value: 0.925, under: overlapped, source: *sabour}
  - {label: "CNN, on MultiMNIST", value: 0.919, under: overlapped, source: *sabour}

profiles:
  smoke:
    regimes: {overlapped: &brief {train: {epochs: 8}}, apart: *brief}
    models: &floor {trivial: {train: null}}
  full:
    seeds: 3
    train: {epochs: 4, batch_size: 256}  # the rates were chosen at this batch size
    # Long training of graph routing, and with the authors' shifts, would add half as much time again.
    regimes:
      overlapped: {models: [capsnet, uniform, shuffled, cnn, cnn-global, trivial], train: {epochs: 20}}
      apart: null
      single: {models: [capsnet, uniform, graph, cnn, cnn-global, trivial]}
    claims:
      multiple-objects-apart: null
      segmentation-graph:
        says: Trained on single digits, graph routing assigns the ink better still.
        <<: {model: graph@single, beats: [capsnet@single, cnn@single], gates: trivial@single}
  paper: {regimes: {overlapped: &paper {train: {epochs: 100}}, apart: *paper}, models: *floor}
  # The paper's own comparison at its own size, in minutes on a card.
  headline:
    dataset: {use: mnist}
    seeds: 3
    first_seed: 100
    train: {batch_size: 128, precision: bf16}
    models:
      "*": {size: paper, train: {lr: 0.002}}
      <<: {uniform: null, cnn-global: null, shuffled: null, graph: null, trivial: null}
    regimes: {overlapped: &headline {train: {epochs: 16}}, apart: *headline, single: null}
    claims:
      multiple-objects: &two {beats: cnn, also: null, gates: null, setting: The paper's size}
      segmentation: *two
      multiple-objects-apart: {setting: "The paper's size: the authors' shifts"}
      <<: {multiple-objects-untaught: null, routing-overlaps: null, segmentation-untaught: null, segmentation-graph: null}
