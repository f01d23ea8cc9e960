name: routing
about: Is it routing by agreement that helps, and is a capsule's length a probability?
extends: digits

models:
  # One iteration is `uniform`.
  iterations-2: {use: capsnet, routing: {use: dynamic, iterations: 2}, about: Two routing iterations}
  iterations-5: {use: capsnet, routing: {use: dynamic, iterations: 5}, about: Five routing iterations}
  shuffled:
    use: capsnet
    routing: shuffled
    called: the CapsNet with shuffled couplings
    about: Couplings handed to the wrong children
  no-decoder: {use: capsnet, decoder: false, about: Dynamic routing without the decoder}
  uniform-no-decoder: {use: capsnet, routing: uniform, decoder: false, about: Uniform routing without the decoder}
  cnn-margin: {use: cnn, loss: margin, train: {lr: 0.03}, about: The CNN with the capsules' margin loss}
  untrained: {use: capsnet, train: {epochs: 0}, called: the untrained CapsNet, about: The CapsNet before any training}

regimes:
  plain: {augment: [{use: shift, level: 2}]}
  rejecting:
    models: [cnn]
    augment: [{use: shift, level: 2}, {use: distractor, level: 0.1}]
    called: trained to reject other drawings

conditions:
  clean: {measure: [couplings, brier]}
  rotated: {use: rotate, levels: [30, 60], called: rotated images}
  ordered: {use: part-swap, ordered: true, called: ordered images, about: The gaps without the swap}
  swapped: {use: part-swap, called: images with swapped parts}
  non-digit: {use: distractor, called: drawings of other things, about: A drawing of something else}

claims:
  routing:
    says: Routing by agreement is what brings the accuracy.
    # If agreement is the cause, it must also beat couplings that are as uneven and mean nothing.
    limit: &totals >-
      Shuffled couplings keep each class's total coupling, so the classes still compete. A tie with
      them does not show that agreement is of no help.
    <<: &ablations {model: capsnet, beats: [uniform, shuffled]}
    also: [iterations-2, iterations-5]
    margin: &gain 0.001  # the paper's own gain from routing, 0.35% error to 0.25%
  routing-equal:
    says: Routing beats uniform routing, whatever the cause.
    model: capsnet
    beats: uniform
    margin: *gain
    setting: "Digits: against uniform routing alone"
    limit: It does not show that agreement is the cause. The claim `routing` tests that.
  routing-rotated:
    says: Routing by agreement helps with rotations.
    <<: *ablations
    under: rotated
    limit: *totals
    margin: 0.01  # as for `rotation`
  routing-no-decoder:
    says: Routing beats uniform routing without the decoder too.
    model: no-decoder
    beats: uniform-no-decoder
    margin: *gain
  agreement:
    says: Votes agree more when the parts are in the right places.
    model: {model: capsnet, under: ordered}
    beats: {model: capsnet, under: swapped}
    metric: vote_spread
    margin: 0.01  # a hundredth of the way from full agreement to none
    # Random votes must not tell the two apart.
    checks: &random-votes [{model: untrained, under: swapped, metric: agreement_auroc, min: 0.4, max: 0.6}]
    limit: >-
      This agreement is not routing's: votes are cast before any routing, and any trained sum of
      them is longer on what it recognises. The claim `agreement-routing` asks whether routing adds to it.
  agreement-routing:
    says: Agreement tells swapped parts better with dynamic routing than with uniform routing.
    model: capsnet
    beats: uniform
    under: swapped
    metric: agreement_auroc
    margin: 0.01  # one pair of images in a hundred
    checks: *random-votes
    setting: "Digits: thanks to routing"
  length:
    says: A capsule's length is a better probability than a CNN's score.
    <<: &cnns {model: capsnet, beats: [cnn, cnn-global], also: cnn-margin}
    metric: brier_score
    margin: 0.002  # the cost of one confident error in a thousand images, which is the paper's gain
    checks: [{model: untrained, min: 0.8}, {model: cnn, max: 0.2}]  # guessing scores 0.9
    limit: >-
      The Brier score also rewards accuracy. Every model's scores are rescaled to sum to 1, so this
      is about the lengths together, and not about one length alone.
  length-presence:
    says: A capsule's length tells better than a CNN's score whether any digit is there.
    <<: *cnns
    gates: untrained
    under: non-digit
    metric: presence_auroc
    checks: [{model: cnn@rejecting, min: 0.95}]
    margin: 0.01  # one pair of images in a hundred
    setting: "Digits: as a sign of presence"

profiles:
  # The learning rates above are for the compact models.
  smoke: {models: {"*": {train: {lr: 0.01}}}}
  paper: {models: {"*": {train: {lr: 0.001}}}}
  full:
    models: {cnn-margin: {train: {lr: 0.01}}}
    claims:
      routing: &looks {seeds: [5, 10, 20]}
      routing-equal: *looks
      length-presence: *looks
