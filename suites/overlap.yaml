name: overlap
about: Can capsules name two overlapping digits, and say which ink is whose?
extends: digits
dataset: {canvas: 36}

models:
  "*": {reconstruction: 0.01}  # what the authors' code amounts to
  cnn: {<<: &multi {loss: margin, decoder: true}, called: the CNN, about: A CNN with max pooling and a dense head}
  cnn-global: {<<: *multi, called: the globally pooled CNN, about: A CNN that pools over the whole image}
  static:
    use: capsnet
    routing: static
    called: the CapsNet with static routing
    about: Learned couplings that are the same for every image
  class-mean:
    use: capsnet
    routing: class-mean
    called: the CapsNet with class-mean routing
    about: Classes compete, and no single child is routed
  shuffled:
    use: capsnet
    routing: shuffled
    called: the CapsNet with shuffled couplings
    about: Couplings handed to the wrong children
  efficient: {use: efficient-capsnet, called: the Efficient-CapsNet, about: Four convolutions and attention routing}
  graph: {use: capsnet, routing: graph, called: graph routing, about: Graph routing}
  trivial: {use: pixels, train: null, called: the trivial mask, about: All the ink goes to both objects}

regimes:
  # The authors' code shifts each digit by up to 6 pixels, although the paper's text says 4.
  overlapped:
    augment: [{use: overlap, shift: 6}]
    train: {epochs: 20, validate_on: augmented}
    called: trained on overlaps
  single:
    models: [capsnet, uniform, cnn, cnn-global, trivial]
    augment: [{use: shift, level: 6}]
    called: trained on single digits

conditions:
  overlapped: {use: overlap, shift: 6, measure: [per_object, couplings], called: overlapping images}
  close: {use: overlap, shift: 4, measure: [per_object], about: Overlaps with the shifts of the paper's text}
  unrouted: {use: overlap, shift: 6, routing: uniform, called: overlapping images with routing switched off}

claims:
  "*":
    under: overlapped
    margin: 0.01  # one pair in a hundred, or a hundredth of the ink. The paper's lead is three pairs
    # A CNN that was trained on overlaps must name both digits. Chance is 1 in 45.
    checks: [&learned {model: cnn, metric: accuracy, min: 0.4}]
  multiple-objects:
    says: Trained on overlaps, capsules name both digits more often.
    <<: &overlaps {model: capsnet, beats: [cnn, cnn-global], also: [uniform, efficient]}
    limit: >-
      The two digits are of different classes, since one capsule can't hold two of its own. Short of the
      “paper” profile, longer training may still help every model.
  multiple-objects-each:
    says: Counted digit by digit, capsules name more of them.
    <<: *overlaps
    metric: accuracy_per_object
  multiple-objects-efficient:
    says: Trained on overlaps, the Efficient-CapsNet names both digits more often.
    model: efficient
    beats: [cnn, cnn-global]
    also: capsnet
    limit: It is deeper than the CNNs and has batch normalisation, so capsules need not be the cause.
  multiple-objects-untaught:
    says: Trained on single digits, capsules name both of two more often.
    <<: {model: capsnet@single, beats: [cnn@single, cnn-global@single], also: uniform@single}
    setting: "Digits: trained on single digits"
  routing-overlaps:
    says: On overlaps, routing by agreement is what brings the accuracy.
    model: capsnet
    beats: [uniform, static, class-mean, shuffled]
    <<: &routing
      setting: "Digits: on overlaps"
      checks:
        - *learned
        # The image must move the CapsNet's couplings, and not those of the control.
        - {model: capsnet, metric: coupling_dependence, layer: 1, min: 0.5}
        - {model: static, metric: coupling_dependence, layer: 1, max: 0.01}
    limit: The claims “routing-fixed”, “routing-competition” and “routing-parts” take the gain apart.
  routing-fixed:
    says: On overlaps, a fixed pattern of couplings beats uniform routing.
    <<: *routing
    model: static
    beats: uniform
    limit: The transformation matrices could learn any fixed pattern too, so a gain is one of training.
  routing-competition:
    says: On overlaps, competition between the classes beats uniform routing.
    <<: *routing
    model: class-mean
    beats: uniform
  routing-parts:
    says: On overlaps, routing single parts adds to the competition between the classes.
    <<: *routing
    model: capsnet
    beats: [class-mean, shuffled]
  segmentation:
    says: Capsules assign the ink of two overlapping digits better.
    <<: *overlaps
    gates: trivial
    metric: iou
    limit: A wrong class costs IoU too, and the decoders are small.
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
    regimes: {overlapped: {train: {epochs: 8}}}
    models: &floor {trivial: {train: null}}
  full:
    seeds: 3
    train: {epochs: 4, batch_size: 256}
    # To fit two cores, training on overlaps has ten epochs and leaves out graph routing.
    regimes:
      overlapped:
        models: [capsnet, uniform, static, class-mean, shuffled, efficient, cnn, cnn-global, trivial]
        train: {epochs: 10}
      single: {models: [capsnet, uniform, graph, cnn, cnn-global, trivial]}
    claims:
      segmentation-graph:
        says: Trained on single digits, graph routing assigns the ink better still.
        <<: {model: graph@single, beats: capsnet@single, gates: trivial@single}
  paper:
    regimes: {overlapped: {train: {epochs: 100}}}
    models: {<<: *floor, efficient: {third_stride: 2, called: the Efficient-CapsNet}}  # as its paper has for overlaps
  # The paper's own comparison at its own size, in minutes on a GPU.
  headline:
    dataset: {use: mnist}
    seeds: 3
    first_seed: 100
    train: {batch_size: 128, precision: bf16}
    models:
      "*": {size: paper, train: {lr: 0.002}}
      <<: {uniform: null, cnn-global: null, graph: null, trivial: null, efficient: null,
        static: null, class-mean: null, shuffled: null}
    conditions: {unrouted: null}
    regimes: {overlapped: {train: {epochs: 16}}, single: null}
    claims:
      multiple-objects: &two {beats: cnn, also: null, gates: null, setting: The paper's size}
      segmentation: *two
      multiple-objects-each: {<<: *two, setting: "The paper's size: digit by digit"}
      <<: {multiple-objects-untaught: null, multiple-objects-efficient: null, segmentation-graph: null,
        routing-overlaps: null, routing-fixed: null, routing-competition: null, routing-parts: null}
