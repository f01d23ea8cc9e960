name: parse-tree
dataset: {use: constellations, canvas: 40, count: 12000}
conditions:
  clean: {}
  scenes:
    use: overlap
    apart: 18
    shift: 2
    measure:
    - {use: ownership}
    - {use: couplings}
    called: scenes of two objects
    about: Two objects side by side
  crowded: {use: overlap, apart: 6, shift: 2, called: crowded scenes, about: Two objects whose parts
      are mixed}
  unrouted:
    use: overlap
    apart: 18
    shift: 2
    routing: {use: uniform}
    called: scenes with routing switched off
    about: Two objects side by side
seeds: 3
train:
  epochs: 10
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
  validate_on: augmented
  stop_at: null
  workers: 1
models:
  capsnet:
    size: compact
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
    decoder: false
    train: {lr: 0.03}
  uniform:
    size: compact
    use: capsnet
    routing: {use: uniform}
    called: the CapsNet with uniform routing
    about: The same capsules with uniform routing
    decoder: false
    train: {lr: 0.03}
  static:
    size: compact
    decoder: false
    use: capsnet
    routing: {use: static}
    called: the CapsNet with static routing
    about: Learned couplings that are the same for every image
    train: {lr: 0.03}
  class-mean:
    size: compact
    decoder: false
    use: capsnet
    routing: {use: class-mean}
    called: the CapsNet with class-mean routing
    about: Classes compete, and no single child is routed
    train: {lr: 0.03}
  sharp:
    size: compact
    decoder: false
    use: capsnet
    routing: {use: dynamic, temperature: 0.02}
    called: the sharp CapsNet
    about: Dynamic routing with logits that are 50 times as large
    train: {lr: 0.01}
  oracle:
    size: compact
    decoder: false
    use: capsnet-oracle
    routing: {use: dynamic, temperature: 0.02}
    called: the CapsNet trained on an oracle's couplings
    about: The sharp CapsNet, trained to copy the couplings of an oracle that knows each part's 
      owner
    train: {lr: 0.01}
  layers-2:
    size: compact
    decoder: false
    use: capsnet
    hidden: [16]
    called: the CapsNet with two routed layers
    about: Two routed layers
    train: {lr: 0.03}
  layers-3:
    size: compact
    decoder: false
    use: capsnet
    hidden: [16, 16]
    called: the CapsNet with three routed layers
    about: Three routed layers
    train: {lr: 0.01}
  layers-4:
    size: compact
    decoder: false
    use: capsnet
    hidden: [16, 16, 16]
    called: the CapsNet with four routed layers
    about: Four routed layers
    train: {lr: 0.01}
  layers-5:
    size: compact
    decoder: false
    use: capsnet
    hidden: [16, 16, 16, 16]
    called: the CapsNet with five routed layers
    about: Five routed layers
    train: {lr: 0.01}
first_seed: 100
about: Does routing send each part to the object that it belongs to?
showcase: {scenes: 1, crowded: 1}
regimes:
  scenes:
    augment:
    - {use: overlap, apart: 12, shift: 4}
    called: trained on scenes
claims:
  parse:
    under: scenes
    metric: {use: ownership}
    margin: 0.05
    checks:
    - model: oracle
      under: scenes
      metric: {use: ownership}
      min: 0.9
    - model: static
      under: scenes
      metric: {use: ownership}
      min: 0.45
      max: 0.55
    says: Routing by agreement sends each part to its own object.
    model: capsnet
    beats: [static, class-mean]
    also: [uniform, oracle]
    limit: Ownership counts the side that a child leans to, however slightly. The entropy says how 
      far it leans, and the claim “parse-sharp” asks about couplings that are far from uniform.
  parse-sharp:
    under: scenes
    metric: {use: ownership}
    margin: 0.05
    checks:
    - model: oracle
      under: scenes
      metric: {use: ownership}
      min: 0.9
    - model: static
      under: scenes
      metric: {use: ownership}
      min: 0.45
      max: 0.55
    - model: sharp
      metric: {use: layer_entropy}
      layer: 1
      max: 0.6
    says: Sharp routing sends each part to its own object.
    model: sharp
    beats: [static, class-mean]
    also: [capsnet, oracle]
  parse-accuracy:
    under: crowded
    metric: {use: accuracy}
    margin: 0.01
    checks:
    - model: oracle
      under: scenes
      metric: {use: ownership}
      min: 0.9
    - model: static
      under: scenes
      metric: {use: ownership}
      min: 0.45
      max: 0.55
    says: A better parse brings better accuracy.
    model: oracle
    beats: [static, class-mean]
    also: [sharp, capsnet, uniform]
    limit: The oracle's couplings also tell the network where each class is, which may help by 
      itself.
  parse-deep:
    under: scenes
    metric: {use: ownership}
    margin: 0.05
    checks:
    - model: oracle
      under: scenes
      metric: {use: ownership}
      min: 0.9
    - model: static
      under: scenes
      metric: {use: ownership}
      min: 0.45
      max: 0.55
    says: Through five routed layers, each part still reaches its own object.
    model: layers-5
    beats: [static, class-mean]
    also: [capsnet, layers-2, layers-3, layers-4]
    limit: Every depth has the same steps, and deeper networks learn more slowly.
  depth:
    under: crowded
    metric: {use: accuracy}
    margin: 0.01
    checks:
    - model: capsnet
      under: scenes
      metric: {use: accuracy}
      min: 0.9
    says: More routed layers bring better accuracy.
    model: layers-5
    beats: capsnet
    also: [layers-2, layers-3, layers-4]
    limit: Every depth has the same steps, and deeper networks learn more slowly.
  depth-needs-routing:
    under: scenes
    metric: {use: accuracy}
    margin: 0.01
    checks:
    - model: uniform
      under: unrouted
      metric: {use: changed_predictions}
      max: 0
    says: A network with five routed layers loses accuracy when its routing is switched off.
    model: {model: layers-5, under: scenes}
    beats: {model: layers-5, under: unrouted}
    limit: Uniform routing also shortens every capsule, and the weights were not trained for that.
