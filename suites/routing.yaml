name: routing
about: Is it routing by agreement that helps, and is a capsule's length a probability?
extends: digits

models:
  # One iteration is `uniform`.
  iterations-2: {use: capsnet, routing: {use: dynamic, iterations: 2}, about: Two routing iterations}
  iterations-5: {use: capsnet, routing: {use: dynamic, iterations: 5}, about: Five routing iterations}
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
  unrouted: {routing: uniform, called: images with routing switched off}
  ordered: {use: part-swap, ordered: true, called: ordered images, about: The gaps without the swap}
  swapped: {use: part-swap, called: images with swapped parts}
  non-digit: {use: distractor, called: drawings of other things, about: A drawing of something else}

claims:
  routing:
    says: Routing by agreement is what brings the accuracy.
    # If agreement is the cause, it must beat every control that routes no single child by agreement.
    <<: &ablations {model: capsnet, beats: [uniform, static, class-mean, shuffled]}
    checks: &controls
      - {model: uniform, under: clean, min: 0.9}  # a lead over a broken network would show nothing
      # The image must move the CapsNet's couplings, and not those of the control.
      - {model: capsnet, under: clean, metric: coupling_dependence, layer: 1, min: 0.5}
      - {model: static, under: clean, metric: coupling_dependence, layer: 1, max: 0.01}
    limit: The claims “routing-fixed”, “routing-competition” and “routing-parts” take the gain apart.
    also: [iterations-2, iterations-5]
    margin: &gain 0.001  # the paper's own gain from routing, 0.35% error to 0.25%
  routing-equal:
    says: Routing beats uniform routing, whatever the cause.
    model: capsnet
    beats: uniform
    <<: &gains {margin: *gain, checks: *controls}
    setting: "Digits: against uniform routing alone"
    limit: It does not show that agreement is the cause. The claim “routing” tests that.
  routing-fixed:
    says: A fixed pattern of couplings beats uniform routing.
    <<: *gains
    model: static
    beats: uniform
    limit: The transformation matrices could learn any fixed pattern too, so a gain is one of training.
  routing-competition:
    says: Competition between the classes beats uniform routing.
    <<: *gains
    model: class-mean
    beats: uniform
  routing-parts:
    says: Routing single parts adds to the competition between the classes.
    <<: *gains
    model: capsnet
    beats: [class-mean, shuffled]
  routing-needed:
    says: A trained CapsNet loses accuracy when its routing is switched off.
    model: {model: capsnet, under: clean}
    beats: {model: capsnet, under: unrouted}
    margin: *gain
    checks: [{model: uniform, under: unrouted, metric: changed_predictions, max: 0}]
    limit: It has one routed layer. The suite “parse-tree” asks the same of five.
  routing-rotated:
    says: Routing by agreement helps with rotations.
    <<: *ablations
    under: rotated
    checks: *controls
    margin: 0.01  # as for `rotation`
  routing-no-decoder:
    says: Routing beats uniform routing without the decoder too.
    model: no-decoder
    beats: uniform-no-decoder
    margin: *gain
    checks:
      - {model: uniform-no-decoder, min: 0.9}
      - {model: no-decoder, metric: coupling_dependence, layer: 1, min: 0.5}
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
      them is longer on what it recognises. The claim “agreement-routing” asks whether routing adds to it.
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
      routing: &looks {seeds: [5, 10]}
      routing-equal: *looks
      routing-fixed: *looks
      routing-competition: *looks
      routing-parts: *looks
      length-presence: *looks
