name: overlap
dataset:
  use: mnist
  canvas: 36
seeds: 3
train:
  epochs: 4
  batch_size: 256
models:
  capsnet:
    size: compact
    train:
      lr: 0.03
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
    reconstruction: 0.01
  uniform:
    size: compact
    train:
      lr: 0.03
    use: capsnet
    routing: uniform
    called: the CapsNet without routing
    about: The same capsules with equal couplings
    reconstruction: 0.01
  cnn:
    size: compact
    train:
      lr: 0.03
    use: cnn
    reconstruction: 0.01
    loss: margin
    decoder: true
    called: the CNN
    about: A CNN with max pooling and a dense head
  cnn-global:
    size: compact
    train:
      lr: 0.1
    use: cnn-global
    reconstruction: 0.01
    loss: margin
    decoder: true
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
  shuffled:
    size: compact
    train:
      lr: 0.03
    reconstruction: 0.01
    use: capsnet
    routing: shuffled
    called: the CapsNet with shuffled couplings
    about: Couplings handed to the wrong children
  graph:
    size: compact
    train:
      lr: 0.03
    reconstruction: 0.01
    use: capsnet
    routing: graph
    called: graph routing
    about: Graph routing
  trivial:
    use: pixels
    called: the trivial mask
    about: All the ink goes to both objects
claims:
  multiple-objects:
    under: overlapped
    margin: 0.01
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also:
    - uniform
    - shuffled
    says: Trained on overlaps, capsules name both digits more often.
    limit: The two digits are of different classes, since one capsule can't hold two of its own. 
      They are shifted by up to 4 pixels, as the paper says, and not by 6, as in the authors' code.
  multiple-objects-untaught:
    under: overlapped
    margin: 0.01
    model: capsnet@single
    beats:
    - cnn@single
    - cnn-global@single
    also: uniform@single
    says: Trained on single digits, capsules name both of two more often.
    setting: 'Digits: untaught'
  routing-overlaps:
    under: overlapped
    margin: 0.01
    says: On overlaps, routing by agreement is what brings the accuracy.
    model: capsnet
    beats:
    - uniform
    - shuffled
    setting: 'Digits: on overlaps'
  segmentation:
    under: overlapped
    margin: 0.01
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also:
    - uniform
    - shuffled
    says: Capsules assign the ink of two overlapping digits better.
    gates: trivial
    metric: iou
    limit: A wrong name costs IoU too, and the decoders are small.
  segmentation-untaught:
    under: overlapped
    margin: 0.01
    model: capsnet@single
    beats:
    - cnn@single
    - cnn-global@single
    also: uniform@single
    says: Trained on single digits, capsules assign the ink of two better.
    gates: trivial@single
    metric: iou
    setting: 'Digits: untaught'
  segmentation-graph:
    under: overlapped
    margin: 0.01
    says: Trained on single digits, graph routing assigns the ink better still.
    model: graph@single
    beats:
    - capsnet@single
    - cnn@single
    gates: trivial@single
    metric: iou
about: Can capsules name two overlapping digits, and say which ink is whose?
regimes:
  overlapped:
    augment:
    - use: overlap
      shift: 4
    train:
      epochs: 20
      validate_on: augmented
    called: trained on overlaps
    models:
    - capsnet
    - uniform
    - shuffled
    - cnn
    - cnn-global
    - trivial
  single:
    models:
    - capsnet
    - uniform
    - graph
    - cnn
    - cnn-global
    - trivial
    augment:
    - use: shift
      level: 4
    called: trained on single digits
conditions:
  overlapped:
    use: overlap
    shift: 4
    called: overlapping images
  apart:
    use: overlap
    shift: 6
    called: such overlaps
    about: Overlaps with the shifts of the authors' code
published:
- label: CapsNet, on MultiMNIST
  value: 0.948
  under: overlapped
  source: Sabour, Frosst and Hinton 2017
- label: One routing iteration, on MultiMNIST
  value: 0.925
  under: overlapped
  source: Sabour, Frosst and Hinton 2017
- label: CNN, on MultiMNIST
  value: 0.919
  under: overlapped
  source: Sabour, Frosst and Hinton 2017
first_seed: 100
