name: faces
dataset:
  use: objects
  count: 24000
seeds: 5
train:
  epochs: 3
  batch_size: 64
models:
  capsnet:
    size: compact
    train:
      lr: 0.003
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
  uniform:
    size: compact
    train:
      lr: 0.003
    use: capsnet
    routing: uniform
    called: the CapsNet without routing
    about: The same capsules with equal couplings
  cnn:
    size: compact
    train:
      lr: 0.003
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
  cnn-global:
    size: compact
    train:
      lr: 0.003
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
  cnn-margin:
    size: compact
    train:
      lr: 0.003
    use: cnn
    loss: margin
    about: The CNN with the capsules' margin loss
  cnn-bag:
    size: compact
    train:
      lr: 0.003
    use: cnn-bag
    called: the bag-of-parts CNN
    about: A CNN that sees only small patches, and not where they are
claims:
  spatial-relations:
    margin: 0.01
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also:
    - uniform
    - cnn-margin
    says: Capsules notice a scrambled object better than CNNs.
    under: scrambled
    metric: swap_auroc
    limit: "Validation can't tell learning rates apart on drawings, and the lead can depend on the rate.
      A score can also fall and still be the highest: `spatial-relations-name` asks about the name."
    seeds:
    - 5
    - 10
    - 20
    - 40
  spatial-relations-name:
    margin: 0.01
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also:
    - uniform
    - cnn-margin
    says: Capsules call a scrambled face a face less often than CNNs.
    under: scrambled
    metric: old_name_rate
    setting: 'Drawings: by the name given'
    seeds:
    - 5
    - 10
    - 20
    - 40
  spatial-relations-bag:
    margin: 0.01
    says: Capsules notice a scramble better than a CNN that is only a bag of parts.
    model: capsnet
    beats: cnn-bag
    under: scrambled
    metric: swap_auroc
  rotation:
    margin: 0.01
    model: capsnet
    beats:
    - cnn
    - cnn-global
    also:
    - uniform
    - cnn-margin
    says: Capsules cope better than CNNs with turns that training never showed.
    under: rotated
    seeds:
    - 5
    - 10
    - 20
    - 40
  agreement:
    margin: 0.01
    says: Votes agree more on an intact object.
    model:
      model: capsnet
      under: clean
    beats:
      model: capsnet
      under: scrambled
    metric: vote_spread
    limit: "This agreement is not routing's: votes are cast before any routing. The claim `agreement-routing`
      asks whether routing adds to it."
  agreement-routing:
    margin: 0.01
    says: A scramble costs more agreement with routing than without.
    model: capsnet
    beats: uniform
    under: scrambled
    metric: agreement_lost
    setting: 'Drawings: thanks to routing'
  spatial-relations-same:
    margin: 0.01
    model: capsnet@same-parts
    beats:
    - cnn@same-parts
    - cnn-global@same-parts
    also: uniform@same-parts
    says: Where objects share their parts, capsules notice a scramble better.
    under: scrambled
    metric: swap_auroc
  rotation-same:
    margin: 0.01
    model: capsnet@same-parts
    beats:
    - cnn@same-parts
    - cnn-global@same-parts
    also: uniform@same-parts
    says: Where objects share their parts, capsules cope better with turns.
    under: rotated
about: Is a face with its eye and mouth swapped, or upside down, still a face?
regimes:
  different-parts:
    dataset:
      parts: different
  same-parts:
    models:
    - capsnet
    - uniform
    - cnn
    - cnn-global
    dataset:
      parts: same
    called: where objects share their parts
conditions:
  scrambled:
    twin:
      scrambled: true
    about: Two parts trade places
  rotated:
    use: rotate
    levels:
    - 30
    - 45
    - 60
    - 90
    - 135
    - 180
    called: turned images
showcase:
  clean: 0
  scrambled: 1
  rotated: 180
first_seed: 100
