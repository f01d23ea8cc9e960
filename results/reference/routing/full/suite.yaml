name: routing
dataset: {use: mnist, canvas: 40}
conditions:
  clean:
    measure:
    - {use: couplings}
    - {use: brier}
  rotated:
    use: rotate
    levels: [30, 60]
    called: rotated images
  unrouted:
    routing: {use: uniform}
    called: images with routing switched off
  ordered: {use: part-swap, ordered: true, called: ordered images, about: The gaps without the swap}
  swapped: {use: part-swap, called: images with swapped parts}
  non-digit: {use: distractor, called: drawings of other things, about: A drawing of something else}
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
  uniform:
    size: compact
    use: capsnet
    routing: {use: uniform}
    called: the CapsNet with uniform routing
    about: The same capsules with uniform routing
    train: {lr: 0.01}
  cnn:
    size: compact
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
    train: {lr: 0.01}
  cnn-global:
    size: compact
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
    train: {lr: 0.01}
  iterations-2:
    size: compact
    use: capsnet
    routing: {use: dynamic, iterations: 2}
    about: Two routing iterations
    train: {lr: 0.01}
  iterations-5:
    size: compact
    use: capsnet
    routing: {use: dynamic, iterations: 5}
    about: Five routing iterations
    train: {lr: 0.003}
  static:
    size: compact
    use: capsnet
    routing: {use: static}
    called: the CapsNet with static routing
    about: Learned couplings that are the same for every image
    train: {lr: 0.01}
  class-mean:
    size: compact
    use: capsnet
    routing: {use: class-mean}
    called: the CapsNet with class-mean routing
    about: Classes compete, and no single child is routed
    train: {lr: 0.01}
  shuffled:
    size: compact
    use: capsnet
    routing: {use: shuffled}
    called: the CapsNet with shuffled couplings
    about: Couplings handed to the wrong children
    train: {lr: 0.03}
  no-decoder:
    size: compact
    use: capsnet
    decoder: false
    about: Dynamic routing without the decoder
    train: {lr: 0.01}
  uniform-no-decoder:
    size: compact
    use: capsnet
    routing: {use: uniform}
    decoder: false
    about: Uniform routing without the decoder
    train: {lr: 0.01}
  cnn-margin:
    size: compact
    use: cnn
    loss: margin
    about: The CNN with the capsules' margin loss
    train: {lr: 0.003}
  untrained:
    size: compact
    use: capsnet
    called: the untrained CapsNet
    about: The CapsNet before any training
    train: {epochs: 0, lr: 0.003}
first_seed: 100
about: Is it routing by agreement that helps, and is a capsule's length a probability?
regimes:
  plain:
    augment:
    - {use: shift, level: 2}
  rejecting:
    models: [cnn]
    augment:
    - {use: shift, level: 2}
    - {use: distractor, level: 0.1}
    called: trained to reject other drawings
claims:
  routing:
    model: capsnet
    beats: [uniform, static, class-mean, shuffled]
    says: Routing by agreement is what brings the accuracy.
    checks:
    - {model: uniform, under: clean, min: 0.9}
    - model: capsnet
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    limit: The claims “routing-fixed”, “routing-competition” and “routing-parts” take the gain 
      apart.
    also: [iterations-2, iterations-5]
    margin: 0.001
    seeds: [5, 10]
  routing-equal:
    margin: 0.001
    checks:
    - {model: uniform, under: clean, min: 0.9}
    - model: capsnet
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    says: Routing beats uniform routing, whatever the cause.
    model: capsnet
    beats: uniform
    setting: 'Digits: against uniform routing alone'
    limit: It does not show that agreement is the cause. The claim “routing” tests that.
    seeds: [5, 10]
  routing-fixed:
    margin: 0.001
    checks:
    - {model: uniform, under: clean, min: 0.9}
    - model: capsnet
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    says: A fixed pattern of couplings beats uniform routing.
    model: static
    beats: uniform
    limit: The transformation matrices could learn any fixed pattern too, so a gain is one of 
      training.
    seeds: [5, 10]
  routing-competition:
    margin: 0.001
    checks:
    - {model: uniform, under: clean, min: 0.9}
    - model: capsnet
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    says: Competition between the classes beats uniform routing.
    model: class-mean
    beats: uniform
    seeds: [5, 10]
  routing-parts:
    margin: 0.001
    checks:
    - {model: uniform, under: clean, min: 0.9}
    - model: capsnet
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    says: Routing single parts adds to the competition between the classes.
    model: capsnet
    beats: [class-mean, shuffled]
    seeds: [5, 10]
  routing-needed:
    says: A trained CapsNet loses accuracy when its routing is switched off.
    model: {model: capsnet, under: clean}
    beats: {model: capsnet, under: unrouted}
    margin: 0.001
    checks:
    - model: uniform
      under: unrouted
      metric: {use: changed_predictions}
      max: 0
    limit: It has one routed layer. The suite “parse-tree” asks the same of five.
  routing-rotated:
    model: capsnet
    beats: [uniform, static, class-mean, shuffled]
    says: Routing by agreement helps with rotations.
    under: rotated
    checks:
    - {model: uniform, under: clean, min: 0.9}
    - model: capsnet
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
    - model: static
      under: clean
      metric: {use: coupling_dependence}
      layer: 1
      max: 0.01
    margin: 0.01
  routing-no-decoder:
    says: Routing beats uniform routing without the decoder too.
    model: no-decoder
    beats: uniform-no-decoder
    margin: 0.001
    checks:
    - {model: uniform-no-decoder, min: 0.9}
    - model: no-decoder
      metric: {use: coupling_dependence}
      layer: 1
      min: 0.5
  agreement:
    says: Votes agree more when the parts are in the right places.
    model: {model: capsnet, under: ordered}
    beats: {model: capsnet, under: swapped}
    metric: {use: vote_spread}
    margin: 0.01
    checks:
    - model: untrained
      under: swapped
      metric: {use: agreement_auroc}
      min: 0.4
      max: 0.6
    limit: "This agreement is not routing's: votes are cast before any routing, and any trained sum of
      them is longer on what it recognises. The claim “agreement-routing” asks whether routing adds to
      it."
  agreement-routing:
    says: Agreement tells swapped parts better with dynamic routing than with uniform routing.
    model: capsnet
    beats: uniform
    under: swapped
    metric: {use: agreement_auroc}
    margin: 0.01
    checks:
    - model: untrained
      under: swapped
      metric: {use: agreement_auroc}
      min: 0.4
      max: 0.6
    setting: 'Digits: thanks to routing'
  length:
    model: capsnet
    beats: [cnn, cnn-global]
    also: cnn-margin
    says: A capsule's length is a better probability than a CNN's score.
    metric: {use: brier_score}
    margin: 0.002
    checks:
    - {model: untrained, min: 0.8}
    - {model: cnn, max: 0.2}
    limit: The Brier score also rewards accuracy. Every model's scores are rescaled to sum to 1, so 
      this is about the lengths together, and not about one length alone.
  length-presence:
    model: capsnet
    beats: [cnn, cnn-global]
    also: cnn-margin
    says: A capsule's length tells better than a CNN's score whether any digit is there.
    gates: untrained
    under: non-digit
    metric: {use: presence_auroc}
    checks:
    - {model: cnn@rejecting, min: 0.95}
    margin: 0.01
    setting: 'Digits: as a sign of presence'
    seeds: [5, 10]
