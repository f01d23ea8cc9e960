name: overlap
about: Can capsules name two overlapping digits, and say which ink is whose?
dataset:
  use: mnist
  canvas: 36
seeds: 5
train:
  epochs: 3
  batch_size: 64
models:
  capsnet:
    about: Capsules with dynamic routing
    use: capsnet
    size: compact
    reconstruction: 0.01
    train:
      lr: 0.01
  uniform:
    about: The same capsules with equal couplings
    use: capsnet
    size: compact
    routing: uniform
    reconstruction: 0.01
    train:
      lr: 0.01
  graph:
    about: Graph routing
    use: capsnet
    size: compact
    routing: graph
    reconstruction: 0.01
    train:
      lr: 0.01
  cnn:
    about: A CNN with max pooling and a dense head
    use: cnn
    size: compact
    loss: margin
    decoder: true
    reconstruction: 0.01
    train:
      lr: 0.01
  cnn-global:
    about: A CNN that pools over the whole image
    use: cnn-global
    size: compact
    loss: margin
    decoder: true
    reconstruction: 0.01
    train:
      lr: 0.01
  trivial:
    about: All the ink goes to both objects
    use: pixels
regimes:
  single:
    augment:
    - use: shift
      level: 4
  overlapped:
    augment:
    - use: overlap
      shift: 4
    train:
      epochs: 6
conditions:
  overlapped:
    use: overlap
    shift: 4
claims:
  multiple-objects:
    says: Trained on overlaps, capsules name both digits more often.
    model: capsnet@overlapped
    beats:
    - cnn@overlapped
    - cnn-global@overlapped
    - uniform@overlapped
    under: overlapped
  multiple-objects-untaught:
    says: Trained on single digits, capsules name both of two more often.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - uniform
    under: overlapped
  segmentation:
    says: Capsules assign the ink of two overlapping digits better.
    model: capsnet@overlapped
    beats:
    - trivial
    - cnn@overlapped
    - cnn-global@overlapped
    - uniform@overlapped
    under: overlapped
    metric: iou
  segmentation-graph:
    says: Graph routing assigns the ink better still.
    model: graph@overlapped
    beats:
    - trivial
    - capsnet@overlapped
    - cnn@overlapped
    under: overlapped
    metric: iou
