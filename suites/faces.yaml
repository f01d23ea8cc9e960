name: faces
about: Is a face with its eye and mouth swapped, or upside down, still a face?
extends: digits
dataset: {use: objects, count: 4000, canvas: null}
train: {epochs: 4}

models:
  cnn-margin: {use: cnn, loss: margin, train: {lr: 0.03}, about: The CNN with the capsules' margin loss}

regimes:
  # Any one part names the object, so noticing a scramble is never taught.
  different-parts: {dataset: {parts: different}}
  # Only the arrangement tells the objects apart.
  same-parts: {dataset: {parts: same}, called: where objects share their parts}

conditions:
  scrambled: {twin: {scrambled: true}, about: Two parts trade places}
  rotated: {use: rotate, levels: [30, 60, 90, 135, 180], called: turned images}

showcase: {clean: 0, scrambled: 1, rotated: 180}

claims:
  spatial-relations-different:
    says: Where objects differ in their parts, capsules notice a scramble better.
    <<: &different {model: capsnet@different-parts, beats: [cnn@different-parts, cnn-global@different-parts]}
    also: [uniform@different-parts, cnn-margin@different-parts]
    under: scrambled
    metric: swap_auroc
  rotation-different:
    says: Where objects differ in their parts, capsules cope better with large turns.
    <<: *different
    also: uniform@different-parts
    under: rotated
    levels: [60, 90, 135, 180]
  agreement-different:
    says: Where objects differ in their parts, votes agree more on an intact one.
    model: {model: capsnet@different-parts, under: clean}
    beats: {model: capsnet@different-parts, under: scrambled}
    metric: vote_spread
  spatial-relations-same:
    says: Where objects share their parts, capsules notice a scramble better.
    <<: &same {model: capsnet@same-parts, beats: [cnn@same-parts, cnn-global@same-parts]}
    also: [uniform@same-parts, cnn-margin@same-parts]
    under: scrambled
    metric: swap_auroc
  rotation-same:
    says: Where objects share their parts, capsules cope better with large turns.
    <<: *same
    also: uniform@same-parts
    under: rotated
    levels: [60, 90, 135, 180]
  agreement-same:
    says: Where objects share their parts, votes agree more on an intact one.
    model: {model: capsnet@same-parts, under: clean}
    beats: {model: capsnet@same-parts, under: scrambled}
    metric: vote_spread

profiles:
  smoke:
    dataset: {count: 1000, train_size: null, validation: null, test_size: null}
    train: {epochs: 3}
  full:
    dataset: {count: 24000}
    models: {cnn-margin: {train: {lr: 0.01}}}  # its rate on all of MNIST
  paper: {dataset: {count: 60000}, train: {epochs: 10}}
