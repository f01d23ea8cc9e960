name: routing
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
  uniform:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    routing: uniform
    called: the CapsNet without routing
    about: The same capsules with equal couplings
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
  iterations-2:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    routing:
      use: dynamic
      iterations: 2
    about: Two routing iterations
  iterations-5:
    size: compact
    train:
      lr: 0.003
    use: capsnet
    routing:
      use: dynamic
      iterations: 5
    about: Five routing iterations
  shuffled:
    size: compact
    train:
      lr: 0.03
    use: capsnet
    routing: shuffled
    called: the CapsNet with shuffled couplings
    about: Couplings handed to the wrong children
  no-decoder:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    decoder: false
    about: Dynamic routing without the decoder
  uniform-no-decoder:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    routing: uniform
    decoder: false
    about: Equal couplings without the decoder
  cnn-margin:
    size: compact
    train:
      lr: 0.003
    use: cnn
    loss: margin
    about: The CNN with the capsules' margin loss
  untrained:
    size: compact
    use: capsnet
    train:
      epochs: 0
    called: the untrained CapsNet
    about: The CapsNet before any training
about: Is it routing by agreement that helps, and is a capsule's length a probability?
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
    called: turned images
  ordered:
    use: part-swap
    ordered: true
    called: ordered images
    about: The gaps without the swap
  swapped:
    use: part-swap
    called: images with swapped parts
  non-digit:
    use: distractor
    called: drawings of other things
    about: A drawing of something else
claims:
  routing:
    model: capsnet
    beats:
    - uniform
    - shuffled
    says: Routing by agreement is what brings the accuracy.
    also:
    - iterations-2
    - iterations-5
    margin: 0.001
    seeds:
    - 5
    - 10
    - 20
  routing-equal:
    says: Routing beats equal couplings, whatever the cause.
    model: capsnet
    beats: uniform
    margin: 0.001
    setting: 'Digits: against equal couplings alone'
    limit: It does not show that agreement is the cause. The claim `routing` tests that.
    seeds:
    - 5
    - 10
    - 20
  routing-rotated:
    model: capsnet
    beats:
    - uniform
    - shuffled
    says: Routing by agreement helps with turns.
    under: rotated
    margin: 0.01
  routing-no-decoder:
    says: Routing beats equal couplings without the decoder too.
    model: no-decoder
    beats: uniform-no-decoder
    margin: 0.001
  agreement:
    says: Votes agree more when the parts are in the right places.
    model:
      model: capsnet
      under: ordered
    beats:
      model: capsnet
      under: swapped
    metric: vote_spread
    margin: 0.01
    limit: "This agreement is not routing's: votes are cast before any routing, and any trained sum of
      them is longer on what it recognises. The claim `agreement-routing` asks whether routing adds to
      it."
  agreement-routing:
    says: Misplaced parts cost more agreement with routing than without.
    model: capsnet
    beats: uniform
    gates: untrained
    under: swapped
    metric: agreement_lost
    margin: 0.01
    setting: 'Digits: thanks to routing'
  length:
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also: cnn-margin
    says: A capsule's length is a better probability than a CNN's score.
    metric: calibration_error
    margin: 0.01
    limit: The margin loss aims a length at 0.9, not 1. No score was rescaled after training.
  length-presence:
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also: cnn-margin
    says: A capsule's length tells better than a CNN's score whether any digit is there.
    gates: untrained
    under: non-digit
    metric: presence_auroc
    margin: 0.01
    setting: 'Digits: as a sign of presence'
    seeds:
    - 5
    - 10
    - 20
first_seed: 100
