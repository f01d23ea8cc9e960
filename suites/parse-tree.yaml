name: parse-tree
about: Does routing send each part to the object that it belongs to?
extends: digits
dataset: {use: constellations, count: 4000}
seeds: 3
train: {epochs: 14, validate_on: augmented}

models:
  # A decoder would get the masks, and so tell every model which ink is whose.
  "*": {decoder: false}
  <<: {cnn: null, cnn-global: null}
  static:
    use: capsnet
    routing: static
    called: the CapsNet with static routing
    about: Learned couplings that are the same for every image
  class-mean:
    use: capsnet
    routing: class-mean
    called: the CapsNet with class-mean routing
    about: Classes compete, and no single child is routed
  sharp:
    use: capsnet
    routing: &sharp {use: dynamic, temperature: 0.02}
    called: the sharp CapsNet
    about: Dynamic routing with logits that are 50 times as large
  oracle:
    use: capsnet-oracle
    routing: *sharp
    called: the CapsNet trained on an oracle's couplings
    about: The sharp CapsNet, trained to copy the couplings of an oracle that knows each part's owner
  layers-2: {use: capsnet, hidden: [16], called: the CapsNet with two routed layers, about: Two routed layers}
  layers-3: {use: capsnet, hidden: [16, 16], called: the CapsNet with three routed layers, about: Three routed layers}
  layers-4: {use: capsnet, hidden: [16, 16, 16], called: the CapsNet with four routed layers, about: Four routed layers}
  layers-5: {use: capsnet, hidden: [16, 16, 16, 16], called: the CapsNet with five routed layers, about: Five routed layers}

regimes:
  scenes: {augment: [{use: overlap, apart: 12, shift: 4}], called: trained on scenes}

conditions:
  # An object is about 18 pixels wide. Side by side, each has children that see nothing else.
  scenes:
    <<: &side-by-side {use: overlap, apart: 18, shift: 2}
    measure: [ownership, couplings]
    called: scenes of two objects
    about: Two objects side by side
  # Accuracy is near 100% on those, so it is compared where the parts of the two are mixed.
  crowded: {use: overlap, apart: 6, shift: 2, called: crowded scenes, about: Two objects whose parts are mixed}
  unrouted:
    <<: *side-by-side
    routing: uniform
    called: scenes with routing switched off
    about: Two objects side by side

showcase: {scenes: 1, crowded: 1}

claims:
  "*":
    under: scenes
    metric: ownership
    margin: 0.05  # a tenth of the way from chance to a perfect parse
    checks:
      - &oracle {model: oracle, under: scenes, metric: ownership, min: 0.9}
      - &static {model: static, under: scenes, metric: ownership, min: 0.45, max: 0.55}
  parse:
    says: Routing by agreement sends each part to its own object.
    model: capsnet
    beats: &controls [static, class-mean]
    also: [uniform, oracle]
    limit: >-
      Ownership counts the side that a child leans to, however slightly. The entropy says how far
      it leans, and the claim “parse-sharp” asks about couplings that are far from uniform.
  parse-sharp:
    says: Sharp routing sends each part to its own object.
    model: sharp
    beats: *controls
    also: [capsnet, oracle]
    checks: [*oracle, *static, {model: sharp, metric: layer_entropy, layer: 1, max: 0.6}]
  parse-accuracy:
    says: A better parse brings better accuracy.
    model: oracle
    beats: *controls  # the checks show that its parse is better than theirs
    also: [sharp, capsnet, uniform]
    under: crowded
    metric: accuracy
    margin: 0.01  # one scene in a hundred
    limit: The oracle's couplings also tell the network where each class is, which may help by itself.
  parse-deep:
    says: Through five routed layers, each part still reaches its own object.
    model: layers-5
    beats: *controls
    also: [capsnet, layers-2, layers-3, layers-4]
    limit: &slow Every depth has the same steps, and deeper networks learn more slowly.
  depth:
    says: More routed layers bring better accuracy.
    model: layers-5
    beats: capsnet
    also: [layers-2, layers-3, layers-4]
    under: crowded
    metric: accuracy
    margin: 0.01
    checks: [{model: capsnet, under: scenes, metric: accuracy, min: 0.9}]
    limit: *slow
  depth-needs-routing:
    says: A network with five routed layers loses accuracy when its routing is switched off.
    model: {model: layers-5, under: scenes}
    beats: {model: layers-5, under: unrouted}
    metric: accuracy
    margin: 0.01
    checks: [{model: uniform, under: unrouted, metric: changed_predictions, max: 0}]
    limit: Uniform routing also shortens every capsule, and the weights were not trained for that.

profiles:
  smoke:
    dataset: {count: 1000, train_size: null, validation: null, test_size: null}
    train: {epochs: 3}
  full:
    dataset: {use: constellations, count: 12000}
    train: {epochs: 10}
  paper:
    dataset: {use: constellations, count: 60000}
    train: {epochs: 10}
