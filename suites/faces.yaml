name: faces
about: Is a face with its eye and mouth swapped, or upside down, still a face?
extends: digits
dataset: {use: objects, parts: spaced, count: 4000, canvas: null}
train: {epochs: 4}

models:
  cnn-margin: {use: cnn, loss: margin, about: The CNN with the capsules' margin loss}
  cnn-bag:
    use: cnn-bag
    called: the bag-of-parts CNN
    about: A CNN that sees only small patches, and not where they are
  untrained: {use: capsnet, train: {epochs: 0}, called: the untrained CapsNet, about: The CapsNet before any training}

regimes:
  # Any one part names the object, so nothing trains a model to notice a scramble. The parts are
  # too far apart for one feature of cnn-bag to see two.
  different-parts: {}
  # Only the arrangement tells the objects apart.
  same-parts:
    models: [capsnet, uniform, cnn, cnn-global]
    dataset: {parts: same}
    called: where objects share their parts
  # The positive controls.
  scrambles: {models: [cnn], dataset: {negatives: 0.25}, called: trained to reject scrambles}
  rotated: {models: [cnn], augment: [{use: rotate, level: 180}], called: trained with rotations}

conditions:
  clean: {measure: [inspect]}
  scrambled: {twin: {scrambled: all}, measure: [inspect], called: scrambled images, about: Two parts are swapped}
  # Training shows rotations of up to 15°.
  rotated: {use: rotate, levels: [30, 45, 60, 90, 135, 180], called: rotated images}

showcase: {clean: 0, scrambled: 1, rotated: 180}

claims:
  "*": {margin: 0.01}  # one drawing in a hundred, or one pair, as on digits
  spatial-relations:
    says: Capsules notice a scrambled object better than CNNs.
    <<: &cnns {model: capsnet, beats: [cnn, cnn-global], also: [uniform, cnn-margin, cnn-bag]}
    under: scrambled
    metric: swap_auroc
    checks: &arrangement
      - {model: cnn-bag, metric: swap_auroc, min: 0.45, max: 0.55}
      - {model: cnn-bag, under: clean, metric: accuracy, min: 0.95}  # blind, but not broken
      - {model: cnn@scrambles, metric: swap_auroc, min: 0.95}
    limit: >-
      A score can fall and still be the highest. The claim “spatial-relations-name” asks whether the
      predicted class changes.
  spatial-relations-name:
    says: Capsules call a scrambled face a face less often than CNNs.
    <<: *cnns
    under: scrambled
    metric: old_name_rate
    checks: *arrangement
    setting: "Drawings: by the predicted class"
    limit: A scramble holds no part of another class, so its old class may still be the best of the four.
  spatial-relations-bag:
    says: Capsules notice a scramble better than a CNN that is only a bag of parts.
    model: capsnet
    beats: cnn-bag
    under: scrambled
    metric: swap_auroc
    checks: *arrangement
  rotation:
    says: Capsules are more robust than CNNs to rotations that training never showed.
    model: capsnet
    beats: [cnn, cnn-global, cnn-bag]
    also: [uniform, cnn-margin]
    under: rotated
    checks: [{model: cnn@rotated, min: 0.9}]
    limit: At 60° and 180° the outline of a face or a boat is that of a house or a car, so a model can score below chance.
  agreement:
    says: Votes agree more on an intact object.
    model: {model: capsnet, under: clean}
    beats: {model: capsnet, under: scrambled}
    metric: vote_spread
    # Random votes must not tell the two apart. One random network may, by luck, so the band is wide.
    checks: &random-votes [{model: untrained, under: scrambled, metric: agreement_auroc, min: 0.35, max: 0.65}]
    limit: >-
      This agreement is not routing's: votes are cast before any routing. The claim
      “agreement-routing” asks whether routing adds to it.
  agreement-routing:
    says: Agreement tells a scramble better with dynamic routing than with uniform routing.
    model: capsnet
    beats: uniform
    under: scrambled
    metric: agreement_auroc
    checks: *random-votes
    setting: "Drawings: thanks to routing"
  spatial-relations-same:
    says: Where objects share their parts, capsules notice a scramble better.
    <<: &same {model: capsnet@same-parts, beats: [cnn@same-parts, cnn-global@same-parts], also: uniform@same-parts}
    under: scrambled
    metric: swap_auroc
    # To tell these classes apart, a model must have learned their arrangements.
    checks: &learned [{model: cnn-global@same-parts, under: clean, metric: accuracy, min: 0.9}]
  rotation-same:
    says: Where objects share their parts, capsules are more robust to rotations.
    <<: *same
    under: rotated
    checks: *learned

profiles:
  smoke:
    dataset: {count: 1000, train_size: null, validation: null, test_size: null}
    train: {epochs: 3}
  full:
    dataset: {count: 12000}
    train: {epochs: 3}
    claims:
      spatial-relations: &looks {seeds: [5, 10, 20]}
      rotation: *looks
  paper: {dataset: {count: 60000}, train: {epochs: 10}}
