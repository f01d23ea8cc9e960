name: robustness
about: Are capsules more robust than pooled CNNs to rotation and shifts, and do they notice swapped parts?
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
  cnn-equivariant:
    use: cnn-equivariant
    called: the equivariant CNN
    about: A CNN whose filters are shared over eight rotations
  capsnet-equivariant:
    use: capsnet-equivariant
    called: the equivariant CapsNet
    about: Capsules whose filters and matrices are shared over eight rotations
  uniform-equivariant:
    use: capsnet-equivariant
    routing: uniform
    called: the equivariant CapsNet with uniform routing
    about: The same equivariant capsules with uniform routing

regimes:
  plain: {augment: [{use: shift, level: 2}]}
  rotated:
    models: &augmented [capsnet, cnn, cnn-global]
    augment: [{use: rotate, level: 45}, {use: shift, level: 2}]
    called: trained with rotations
  shifted: {models: *augmented, augment: [{use: shift, level: 6}], called: trained with shifts}
  swapped:
    models: *augmented
    augment: [{use: shift, level: 2}, {use: part-swap, level: 3}]
    called: trained with swaps
  any-angle:
    models: [cnn, cnn-global]
    augment: [{use: rotate, level: 180}, {use: shift, level: 2}]
    called: trained with every rotation

conditions:
  clean: {measure: [six_or_nine]}
  rotated: {use: rotate, levels: [15, 30, 45, 60, 90, 135, 180], called: rotated images}
  rotated-back: {use: rotate, back: true, levels: [45], about: Rotated and rotated back to show the blur}
  random-angle:
    use: affine
    angle: 180
    <<: {scale: 0, shear: 0, shift: 0}
    levels: [0.25, 1]
    measure: [angle]
    called: randomly rotated images
    about: Rotated by a random angle, of up to 45° at strength 0.25 and up to 180° at strength 1
  shifted: {use: shift, levels: [2, 3, 4, 6]}
  swapped:
    use: part-swap
    levels: [1, 2, 3]
    called: images with swapped parts
    about: Cut into four tiles that are swapped

claims:
  # One image in a hundred, or for AUROC one pair. The claims promise a difference in kind, and
  # a lead smaller than the models' error on clean digits is not that.
  "*": {margin: 0.01}
  spatial-relations:
    says: Capsules notice better than CNNs when parts are swapped.
    model: capsnet
    beats: [cnn, cnn-global]
    also: [uniform, cnn-margin]
    under: swapped
    metric: swap_auroc
    # A positive control is a CNN that was trained on the perturbation, or is built to ignore it.
    # The bounds are low, so that they also hold on harder data than digits.
    checks: &sees-swaps [{model: cnn@swapped, min: 0.75}]
  rotation:
    says: Capsules are more robust than CNNs to rotations that training never showed.
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    under: rotated
    checks: &invariant [{model: cnn-equivariant, min: 0.6}]
  translation:
    says: Capsules are more robust than CNNs to shifts that training never showed.
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    under: shifted
    levels: [3, 4, 6]
    checks: &sees-shifts [{model: cnn@shifted, min: 0.6}]
  translation-pooled:
    says: Capsules are more robust to new shifts than the CNN with a dense head alone.
    model: capsnet
    beats: cnn
    under: shifted
    levels: [3, 4, 6]
    checks: *sees-shifts
    limit: A CNN that pools over the whole image is robust to shifts by design. The claim “translation” has it as a rival.
  spatial-relations-bag:
    says: Capsules notice swaps better than a CNN that is only a bag of parts.
    model: capsnet
    beats: cnn-bag
    under: swapped
    metric: swap_auroc
    checks: *sees-swaps
  spatial-relations-taught:
    says: Trained with some swaps, capsules notice new ones better.
    model: capsnet@swapped
    beats: [cnn@swapped, cnn-global@swapped]
    under: swapped
    metric: swap_auroc
    checks: *sees-swaps
  rotation-taught:
    says: Trained with rotations of up to 45°, capsules are more robust to larger ones.
    model: capsnet@rotated
    beats: [cnn@rotated, cnn-global@rotated]
    under: rotated
    levels: [60, 90, 135, 180]
    checks: [{model: cnn@rotated, levels: [45], min: 0.6}]
  translation-taught:
    says: Trained with shifts of up to 6 pixels, capsules are more robust to them.
    model: capsnet@shifted
    beats: [cnn@shifted, cnn-global@shifted]
    under: shifted
    checks: *sees-shifts
  symmetry:
    says: Capsules with a built-in symmetry are more robust to rotation than ordinary capsules.
    model: capsnet-equivariant
    beats: capsnet
    under: rotated
    checks: *invariant
    limit: Multiples of 90° hold by construction. The two networks also differ in depth and size.
  symmetry-capsules:
    says: With the same symmetry, capsules are more robust to rotation than a CNN.
    model: capsnet-equivariant
    beats: cnn-equivariant
    under: rotated
    checks: *invariant
  symmetry-routing:
    says: Dynamic routing makes equivariant capsules more robust to rotation.
    model: capsnet-equivariant
    beats: uniform-equivariant
    under: rotated
    checks: *invariant
    margin: 0.001  # the paper's own gain from routing, as in the suite `routing`
  symmetry-augmentation:
    says: A built-in symmetry makes a CNN more robust to rotation than training with every angle does.
    model: cnn-equivariant
    beats: [cnn@any-angle, cnn-global@any-angle]
    under: rotated
    checks: [{model: cnn-equivariant, min: 0.6}, {model: cnn@any-angle, min: 0.4}]
    limit: All train for as many steps. A network that must learn every angle may need more of them.
  symmetry-price:
    says: The symmetry costs capsules accuracy on upright images.
    model: capsnet
    beats: capsnet-equivariant
    checks: [{model: cnn, min: 0.6}]
    limit: The equivariant network also has fewer parameters, and needs more arithmetic.

profiles:
  quick:  # the slowest models have fewer seeds, to keep a first run short
    models: {cnn-equivariant: &three {seeds: 3}, capsnet-equivariant: *three, uniform-equivariant: *three}
  # The learning rates above are for the compact models.
  smoke: {models: {"*": {train: {lr: 0.01}}}}
  paper: {models: {"*": {train: {lr: 0.001}}}}
  full:
    # Their best learning rates differ on all of MNIST.
    models: {cnn-margin: {train: {lr: 0.01}}, cnn-bag: {train: {lr: 0.01}}}
    seeds: 3  # for the models of the other claims
    claims:
      symmetry: &five {seeds: 5}
      symmetry-capsules: *five
      symmetry-routing: *five
      symmetry-price: *five
      translation-pooled: *five
      spatial-relations: &looks {seeds: [5, 10, 20, 40]}
      rotation: *looks
      translation: *looks
