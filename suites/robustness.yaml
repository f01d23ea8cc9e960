name: robustness
about: Do capsules cope better than pooled CNNs with rotation, shifts and misplaced parts?
extends: digits  # capsnet, uniform, cnn and cnn-global, in parents/digits.yaml

models:
  cnn-margin:
    use: cnn
    loss: margin
    train: {lr: 0.03}
    about: The CNN with the capsules' margin loss
  cnn-bag:
    use: cnn-bag
    train: {lr: 0.03}
    called: the bag-of-parts CNN
    about: A CNN that sees only small patches, and not where they are

regimes:
  plain: {augment: [{use: shift, level: 2}]}
  rotated:
    models: &taught [capsnet, cnn, cnn-global]
    augment: [{use: rotate, level: 45}, {use: shift, level: 2}]
    called: trained with turns
  shifted: {models: *taught, augment: [{use: shift, level: 6}], called: trained with shifts}
  swapped:
    models: *taught
    augment: [{use: shift, level: 2}, {use: part-swap, level: 3}]
    called: trained with swaps

conditions:
  rotated: {use: rotate, levels: [15, 30, 45, 60, 90, 135, 180], called: turned images}
  rotated-back: {use: rotate, back: true, levels: [45], about: Turned and turned back to show the blur}
  shifted: {use: shift, levels: [2, 3, 4, 6]}
  swapped:
    use: part-swap
    levels: [1, 2, 3]
    called: images with swapped parts
    about: Cut into four tiles that trade places

claims:
  # One image in a hundred, or for AUROC one pair. The article promises a difference in kind, and
  # a lead smaller than the models' error on clean digits is not that.
  "*": {margin: 0.01}
  spatial-relations:
    says: Capsules notice better than CNNs when parts trade places.
    model: capsnet
    beats: [cnn, cnn-global]
    also: [uniform, cnn-margin]
    under: swapped
    metric: swap_auroc
  rotation:
    says: Capsules cope better than CNNs with turns that training never showed.
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    under: rotated
  translation:
    says: Capsules cope better than CNNs with shifts that training never showed.
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    under: shifted
    levels: [3, 4, 6]
  spatial-relations-bag:
    says: Capsules notice swaps better than a CNN that is only a bag of parts, as the article pictures it.
    model: capsnet
    beats: cnn-bag
    under: swapped
    metric: swap_auroc
  spatial-relations-taught:
    says: Taught with some swaps, capsules notice new ones better.
    model: capsnet@swapped
    beats: [cnn@swapped, cnn-global@swapped]
    under: swapped
    metric: swap_auroc
  rotation-taught:
    says: Taught with turns of up to 45°, capsules cope better with larger ones.
    model: capsnet@rotated
    beats: [cnn@rotated, cnn-global@rotated]
    under: rotated
    levels: [60, 90, 135, 180]
  translation-taught:
    says: Taught with shifts of up to 6 pixels, capsules cope better with them.
    model: capsnet@shifted
    beats: [cnn@shifted, cnn-global@shifted]
    under: shifted

profiles:
  full:
    # Their best rates differ on all of MNIST.
    models: {cnn-margin: {train: {lr: 0.01}}, cnn-bag: {train: {lr: 0.01}}}
    claims:
      spatial-relations: &looks {seeds: [5, 10, 20, 40]}
      rotation: *looks
      translation: *looks
