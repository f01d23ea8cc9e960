name: attacks
about: Do capsules resist adversarial attacks, and plain noise, better than CNNs?
extends: digits

regimes:
  plain: {augment: [{use: shift, level: 2}]}
  noisy: {models: [cnn], augment: [{use: shift, level: 2}, {use: noise, level: 0.4}], called: trained with noise}

conditions:
  # For each image, the worse of an attack on the scores and, where there are any, on the votes.
  attacked: {use: pgd, through: both, steps: &steps 20, levels: [0.025, 0.05, 0.1, 0.5], called: attacked images}
  # The rest show whether gradients are masked. Each should be weaker, and at ε = 0.5 nothing should be left.
  pgd: {use: pgd, steps: *steps, levels: &small [0.025, 0.05, 0.1], about: The attack on the scores alone}
  votes: {use: vote-attack, steps: *steps, levels: *small, about: The attack on the votes alone}
  fgsm: {use: fgsm, levels: *small, about: A single step}
  transferred: {use: pgd, transfer: true, steps: *steps, levels: *small, about: An attack on another seed}
  noisy: {use: noise, levels: [0.1, 0.2, 0.4], called: noisy images}

claims:
  "*": {model: capsnet, beats: [cnn, cnn-global], also: uniform, margin: 0.01}  # one image in a hundred
  attacks:
    says: Capsules resist an attack better than CNNs.
    under: attacked
    levels: *small
    checks: [{model: capsnet, under: attacked, levels: [0.5], max: 0.01}, {model: cnn, under: attacked, levels: [0.5], max: 0.01}]
    limit: No model was trained to resist. A stronger attack can only lower every score.
  attacks-fgsm:
    says: Capsules resist a single step better than CNNs.
    under: fgsm
    checks: [{model: cnn, levels: [0.1], max: 0.9}]  # the step does harm
    limit: A single step is a weak attack, and a lead under it alone is no robustness.
  noise: {says: Capsules are more robust than CNNs to noise., under: noisy, checks: [{model: cnn@noisy, min: 0.6}]}

profiles:
  quick: {dataset: {test_size: 250}}
  smoke: {dataset: {test_size: 50}}
  full: {dataset: {test_size: 1000}}
  paper: {dataset: {test_size: 2000}}
