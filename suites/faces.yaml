name: faces
about: Is a face with its eye and mouth swapped, or upside down, still a face?
extends: digits
dataset: {use: objects, count: 4000, canvas: null}
train: {epochs: 4}

models:
  cnn-margin: {use: cnn, loss: margin, about: The CNN with the capsules' margin loss}
  cnn-bag:
    use: cnn-bag
    called: the bag-of-parts CNN
    about: A CNN that sees only small patches, and not where they are

regimes:
  # The article's case. Any one part names the object, so noticing a scramble is never taught.
  different-parts: {dataset: {parts: different}}
  # Only the arrangement tells the objects apart.
  same-parts:
    models: [capsnet, uniform, cnn, cnn-global]
    dataset: {parts: same}
    called: where objects share their parts

conditions:
  scrambled: {twin: {scrambled: true}, about: Two parts trade places}
  # Training shows turns of up to 15°.
  rotated: {use: rotate, levels: [30, 45, 60, 90, 135, 180], called: turned images}

showcase: {clean: 0, scrambled: 1, rotated: 180}

claims:
  "*": {margin: 0.01}  # one drawing in a hundred, or one pair, as on digits
  spatial-relations:
    says: Capsules notice a scrambled object better than CNNs.
    <<: &cnns {model: capsnet, beats: [cnn, cnn-global], also: [uniform, cnn-margin]}
    under: scrambled
    metric: swap_auroc
    limit: >-
      Validation can't tell learning rates apart on drawings, and the lead can depend on the rate.
      A score can also fall and still be the highest: `spatial-relations-name` asks about the name.
  spatial-relations-name:
    says: Capsules call a scrambled face a face less often than CNNs.
    <<: *cnns
    under: scrambled
    metric: old_name_rate
    setting: "Drawings: by the name given"
  spatial-relations-bag:
    says: Capsules notice a scramble better than a CNN that is only a bag of parts.
    model: capsnet
    beats: cnn-bag
    under: scrambled
    metric: swap_auroc
  rotation:
    says: Capsules cope better than CNNs with turns that training never showed.
    <<: *cnns
    under: rotated
  agreement:
    says: Votes agree more on an intact object.
    model: {model: capsnet, under: clean}
    beats: {model: capsnet, under: scrambled}
    metric: vote_spread
    limit: >-
      This agreement is not routing's: votes are cast before any routing. The claim
      `agreement-routing` asks whether routing adds to it.
  agreement-routing:
    says: A scramble costs more agreement with routing than without.
    model: capsnet
    beats: uniform
    under: scrambled
    metric: agreement_lost
    setting: "Drawings: thanks to routing"
  spatial-relations-same:
    says: Where objects share their parts, capsules notice a scramble better.
    <<: &same {model: capsnet@same-parts, beats: [cnn@same-parts, cnn-global@same-parts], also: uniform@same-parts}
    under: scrambled
    metric: swap_auroc
  rotation-same:
    says: Where objects share their parts, capsules cope better with turns.
    <<: *same
    under: rotated

profiles:
  smoke:
    dataset: {count: 1000, train_size: null, validation: null, test_size: null}
    train: {epochs: 3}
  full:
    dataset: {count: 24000}
    claims:
      spatial-relations: &looks {seeds: [5, 10, 20, 40]}
      spatial-relations-name: *looks
      rotation: *looks
  paper: {dataset: {count: 60000}, train: {epochs: 10}}
