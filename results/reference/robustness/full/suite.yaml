name: robustness
dataset: {use: mnist, canvas: 40}
conditions:
  clean:
    measure:
    - {use: six_or_nine}
  rotated:
    use: rotate
    levels: [15, 30, 45, 60, 90, 135, 180]
    called: rotated images
  rotated-back:
    use: rotate
    back: true
    levels: [45]
    about: Rotated and rotated back to show the blur
  random-angle:
    scale: 0
    shear: 0
    shift: 0
    use: affine
    angle: 180
    levels: [0.25, 1]
    measure:
    - {use: angle}
    called: randomly rotated images
    about: Rotated by a random angle, of up to 45° at strength 0.25 and up to 180° at strength 1
  shifted:
    use: shift
    levels: [2, 3, 4, 6]
  swapped:
    use: part-swap
    levels: [1, 2, 3]
    called: images with swapped parts
    about: Cut into four tiles that are swapped
seeds: 3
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
  cnn-margin:
    size: compact
    use: cnn
    loss: margin
    about: The CNN with the capsules' margin loss
    train: {lr: 0.003}
  cnn-bag:
    size: compact
    use: cnn-bag
    called: the bag-of-parts CNN
    about: A CNN that sees only small patches, and not where they are
    train: {lr: 0.01}
  cnn-equivariant:
    size: compact
    use: cnn-equivariant
    called: the equivariant CNN
    about: A CNN whose filters are shared over eight rotations
    train: {lr: 0.1}
  capsnet-equivariant:
    size: compact
    use: capsnet-equivariant
    called: the equivariant CapsNet
    about: Capsules whose filters and matrices are shared over eight rotations
    train: {lr: 0.03}
  uniform-equivariant:
    size: compact
    use: capsnet-equivariant
    routing: {use: uniform}
    called: the equivariant CapsNet with uniform routing
    about: The same equivariant capsules with uniform routing
    train: {lr: 0.03}
first_seed: 100
about: Are capsules more robust than pooled CNNs to rotation and shifts, and do they notice swapped 
  parts?
regimes:
  plain:
    augment:
    - {use: shift, level: 2}
  rotated:
    models: [capsnet, cnn, cnn-global]
    augment:
    - {use: rotate, level: 45}
    - {use: shift, level: 2}
    called: trained with rotations
  shifted:
    models: [capsnet, cnn, cnn-global]
    augment:
    - {use: shift, level: 6}
    called: trained with shifts
  swapped:
    models: [capsnet, cnn, cnn-global]
    augment:
    - {use: shift, level: 2}
    - {use: part-swap, level: 3}
    called: trained with swaps
  any-angle:
    models: [cnn, cnn-global]
    augment:
    - {use: rotate, level: 180}
    - {use: shift, level: 2}
    called: trained with every rotation
claims:
  spatial-relations:
    margin: 0.01
    says: Capsules notice better than CNNs when parts are swapped.
    model: capsnet
    beats: [cnn, cnn-global]
    also: [uniform, cnn-margin]
    under: swapped
    metric: {use: swap_auroc}
    checks:
    - {model: cnn@swapped, min: 0.75}
    seeds: [5, 10, 20, 40]
  rotation:
    margin: 0.01
    says: Capsules are more robust than CNNs to rotations that training never showed.
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    under: rotated
    checks:
    - {model: cnn-equivariant, min: 0.6}
    seeds: [5, 10, 20, 40]
  translation:
    margin: 0.01
    says: Capsules are more robust than CNNs to shifts that training never showed.
    model: capsnet
    beats: [cnn, cnn-global]
    also: uniform
    under: shifted
    levels: [3, 4, 6]
    checks:
    - {model: cnn@shifted, min: 0.6}
    seeds: [5, 10, 20, 40]
  translation-pooled:
    margin: 0.01
    says: Capsules are more robust to new shifts than the CNN with a dense head alone.
    model: capsnet
    beats: cnn
    under: shifted
    levels: [3, 4, 6]
    checks:
    - {model: cnn@shifted, min: 0.6}
    limit: A CNN that pools over the whole image is robust to shifts by design. The claim 
      “translation” has it as a rival.
    seeds: 5
  spatial-relations-bag:
    margin: 0.01
    says: Capsules notice swaps better than a CNN that is only a bag of parts.
    model: capsnet
    beats: cnn-bag
    under: swapped
    metric: {use: swap_auroc}
    checks:
    - {model: cnn@swapped, min: 0.75}
  spatial-relations-taught:
    margin: 0.01
    says: Trained with some swaps, capsules notice new ones better.
    model: capsnet@swapped
    beats: [cnn@swapped, cnn-global@swapped]
    under: swapped
    metric: {use: swap_auroc}
    checks:
    - {model: cnn@swapped, min: 0.75}
  rotation-taught:
    margin: 0.01
    says: Trained with rotations of up to 45°, capsules are more robust to larger ones.
    model: capsnet@rotated
    beats: [cnn@rotated, cnn-global@rotated]
    under: rotated
    levels: [60, 90, 135, 180]
    checks:
    - model: cnn@rotated
      levels: [45]
      min: 0.6
  translation-taught:
    margin: 0.01
    says: Trained with shifts of up to 6 pixels, capsules are more robust to them.
    model: capsnet@shifted
    beats: [cnn@shifted, cnn-global@shifted]
    under: shifted
    checks:
    - {model: cnn@shifted, min: 0.6}
  symmetry:
    margin: 0.01
    says: Capsules with a built-in symmetry are more robust to rotation than ordinary capsules.
    model: capsnet-equivariant
    beats: capsnet
    under: rotated
    checks:
    - {model: cnn-equivariant, min: 0.6}
    limit: Multiples of 90° hold by construction. The two networks also differ in depth and size.
    seeds: 5
  symmetry-capsules:
    margin: 0.01
    says: With the same symmetry, capsules are more robust to rotation than a CNN.
    model: capsnet-equivariant
    beats: cnn-equivariant
    under: rotated
    checks:
    - {model: cnn-equivariant, min: 0.6}
    seeds: 5
  symmetry-routing:
    margin: 0.001
    says: Dynamic routing makes equivariant capsules more robust to rotation.
    model: capsnet-equivariant
    beats: uniform-equivariant
    under: rotated
    checks:
    - {model: cnn-equivariant, min: 0.6}
    seeds: 5
  symmetry-augmentation:
    margin: 0.01
    says: A built-in symmetry makes a CNN more robust to rotation than training with every angle 
      does.
    model: cnn-equivariant
    beats: [cnn@any-angle, cnn-global@any-angle]
    under: rotated
    checks:
    - {model: cnn-equivariant, min: 0.6}
    - {model: cnn@any-angle, min: 0.4}
    limit: All train for as many steps. A network that must learn every angle may need more of them.
  symmetry-price:
    margin: 0.01
    says: The symmetry costs capsules accuracy on upright images.
    model: capsnet
    beats: capsnet-equivariant
    checks:
    - {model: cnn, min: 0.6}
    limit: The equivariant network also has fewer parameters, and needs more arithmetic.
    seeds: 5
