name: routing
about: Is it routing by agreement that helps, and is a capsule's length a probability?
extends: digits

models:
  iterations-1: {use: capsnet, routing: {use: dynamic, iterations: 1}, about: One routing iteration}
  iterations-2: {use: capsnet, routing: {use: dynamic, iterations: 2}, about: Two routing iterations}
  iterations-5: {use: capsnet, routing: {use: dynamic, iterations: 5}, about: Five routing iterations}
  shuffled: {use: capsnet, routing: shuffled, about: Couplings handed to the wrong children}
  no-decoder: {use: capsnet, decoder: false, about: Dynamic routing without the decoder}
  uniform-no-decoder: {use: capsnet, routing: uniform, decoder: false, about: Equal couplings without the decoder}
  cnn-margin: {use: cnn, loss: margin, train: {lr: 0.03}, tuned: true, about: The CNN with the capsules' margin loss}
  untrained: {use: capsnet, train: {epochs: 0}, about: The CapsNet before any training}

regimes:
  plain: {augment: [{use: shift, level: 2}]}

conditions:
  clean: {measure: [couplings, calibration]}
  rotated: {use: rotate, levels: [30, 60], called: turned images}
  ordered: {use: part-swap, ordered: true, measure: [votes], about: The gaps without the swap}
  swapped: {use: part-swap, measure: [votes]}
  blank: {use: blank, called: a blank}
  non-digit: {use: distractor, called: drawings of other things, about: A drawing of something else}

claims:
  routing:
    says: Three iterations of routing by agreement bring the accuracy.
    <<: &ablations {model: capsnet, beats: [iterations-1, uniform, shuffled]}
  routing-rotated: {<<: *ablations, under: rotated, says: Three iterations of routing by agreement help with turns.}
  routing-no-decoder: {model: no-decoder, beats: uniform-no-decoder, says: Routing brings accuracy without the decoder too.}
  agreement:
    says: Votes agree more when the parts are in the right places.
    model: {model: capsnet, under: ordered}
    beats: {model: capsnet, under: swapped}
    metric: vote_spread
  control-agreement:
    says: They do so in a network trained with no routing, too.
    model: {model: uniform, under: ordered}
    beats: {model: uniform, under: swapped}
    metric: vote_spread
  length:
    says: A capsule's length is a better probability than a CNN's score.
    <<: &cnns {model: capsnet, beats: [cnn, cnn-global], also: cnn-margin}
    metric: calibration_error
  length-blank:
    says: Capsules stay shorter than a CNN's scores on a blank image.
    <<: *cnns
    under: blank
    metric: top_score
  length-non-digit:
    says: Capsules stay shorter than a CNN's scores on drawings of other things.
    <<: *cnns
    under: non-digit
    metric: top_score

profiles:
  full: {models: {cnn-margin: {train: {lr: 0.01}}}}  # its best rate differs on all of MNIST
