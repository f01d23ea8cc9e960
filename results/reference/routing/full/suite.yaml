name: routing
about: Is it routing by agreement that helps, and is a capsule's length a probability?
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
    tuned: true
  iterations-1:
    about: One routing iteration
    use: capsnet
    size: compact
    routing:
      use: dynamic
      iterations: 1
    train:
      lr: 0.01
  iterations-2:
    about: Two routing iterations
    use: capsnet
    size: compact
    routing:
      use: dynamic
      iterations: 2
    train:
      lr: 0.01
  iterations-5:
    about: Five routing iterations
    use: capsnet
    size: compact
    routing:
      use: dynamic
      iterations: 5
    train:
      lr: 0.01
  uniform:
    about: The same capsules with equal couplings
    use: capsnet
    size: compact
    routing: uniform
    train:
      lr: 0.01
    tuned: true
  shuffled:
    about: Couplings handed to the wrong children
    use: capsnet
    size: compact
    routing: shuffled
    train:
      lr: 0.01
  no-decoder:
    about: Dynamic routing without the decoder
    use: capsnet
    size: compact
    decoder: false
    train:
      lr: 0.01
  uniform-no-decoder:
    about: Equal couplings without the decoder
    use: capsnet
    size: compact
    routing: uniform
    decoder: false
    train:
      lr: 0.01
  cnn:
    about: A CNN with max pooling and a dense head
    use: cnn
    size: compact
    train:
      lr: 0.01
    tuned: true
  cnn-global:
    about: A CNN that pools over the whole image
    use: cnn-global
    size: compact
    train:
      lr: 0.01
    tuned: true
  cnn-margin:
    about: The CNN with the capsules' margin loss
    use: cnn
    size: compact
    loss: margin
    train:
      lr: 0.01
    tuned: true
  untrained:
    about: The CapsNet before any training
    use: capsnet
    size: compact
    train:
      epochs: 0
regimes:
  plain:
    augment:
    - use: shift
      level: 2
conditions:
  clean:
    measure:
    - couplings
    - calibration
  rotated:
    use: rotate
    levels:
    - 30
    - 60
  ordered:
    use: part-swap
    ordered: true
    measure:
    - votes
    about: The gaps without the swap
  swapped:
    use: part-swap
    measure:
    - votes
  blank:
    use: blank
  non-digit:
    use: distractor
    about: A drawing of something else
claims:
  routing:
    says: Three iterations of routing by agreement bring the accuracy.
    model: capsnet
    beats:
    - iterations-1
    - uniform
    - shuffled
  routing-rotated:
    says: Three iterations of routing by agreement help with turns.
    model: capsnet
    beats:
    - iterations-1
    - uniform
    - shuffled
    under: rotated
  routing-no-decoder:
    says: Routing brings accuracy without the decoder too.
    model: no-decoder
    beats: uniform-no-decoder
  agreement:
    says: Votes agree more when the parts are in the right places.
    model:
      model: capsnet
      under: ordered
    beats:
      model: capsnet
      under: swapped
    metric: vote_spread
  control-agreement:
    says: They do so in a network trained with no routing, too.
    model:
      model: uniform
      under: ordered
    beats:
      model: uniform
      under: swapped
    metric: vote_spread
  length:
    says: A capsule's length is a better probability than a CNN's score.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - cnn-margin
    metric: calibration_error
  length-blank:
    says: Capsules stay shorter than a CNN's scores on a blank image.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - cnn-margin
    under: blank
    metric: top_score
  length-non-digit:
    says: Capsules stay shorter than a CNN's scores on drawings of other things.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - cnn-margin
    under: non-digit
    metric: top_score
