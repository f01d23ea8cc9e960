name: viewpoint
about: >-
  Trained on some views of solid objects, who names new objects from new views, at equal accuracy on the familiar ones?
  The published figures are on smallNORB.
dataset: {use: toys, instances: 8, group: object}
seeds: 3
train: {epochs: 8, batch_size: 32, stop_at: 0.8}

models:
  # 17,582 is the count of the compact matrix capsules on these images.
  "*": {size: compact, parameters: 17582, train: {lr: 0.03}}
  matrix: {use: matrix-capsules, called: the matrix network, about: Matrix capsules with EM routing}
  equal:
    use: matrix-capsules
    routing: {use: em, iterations: 1}
    called: the same with uniform routing
    about: One M-step, so that every coupling stays equal
  cnn: {use: cnn, called: the CNN, about: A CNN with max pooling and a dense head}
  cnn-global: {use: cnn-global, called: the globally pooled CNN, about: A CNN that pools over the whole image}
  # Routing takes many FLOPs for few parameters, so each CNN also has a wider form.
  cnn-wide:
    use: cnn
    <<: &wide {match: {model: matrix, by: flops}}
    called: the wide CNN
    about: The CNN with the FLOPs of the matrix network
  cnn-global-wide:
    use: cnn-global
    <<: *wide
    called: the wide globally pooled CNN
    about: The globally pooled CNN with the FLOPs of the matrix network

regimes:
  front:
    where: &front {azimuth: {from: 300, to: 40}}
    augment: &steps [{use: shift, level: 2}, {use: normalize}]
    called: trained on views from the front
  low: {where: &low {elevation: {to: 40}}, augment: *steps, called: trained on low views}

conditions:
  front: {where: *front, called: familiar azimuths}
  round: {where: {azimuth: {from: 60, to: 280}}, called: new azimuths}
  low: {where: *low, called: familiar elevations}
  high: {where: {elevation: {from: 45}}, called: new elevations}
  azimuth: {by: azimuth}
  elevation: {by: elevation}

anchors:
  # The models must be equally accurate on familiar views of the test objects. Stopping on a few
  # validation objects can't match them more closely than this. `familiar-azimuths` and
  # `familiar-elevations` measure what is left.
  - &equal-front {model: matrix, under: front, min: -5%, max: 5%}
  - &equal-low {model: matrix@low, under: low, min: -5%, max: 5%}

claims:
  "*":
    margin: 0.01  # one view in a hundred; the papers' leads are one and a half to six and a half
    setting: Solids
    limit: The models are stopped alike on a few validation objects, which leaves them a little apart on the test objects.
  viewpoint:
    says: At equal accuracy on familiar views, matrix capsules are more robust than CNNs to new azimuths.
    <<: &front-rivals {model: matrix, beats: [cnn, cnn-global, cnn-wide, cnn-global-wide], also: equal}
    under: round
    checks:
      - {<<: *equal-front, minus: cnn}
      - {<<: *equal-front, minus: cnn-global}
      - {<<: *equal-front, minus: cnn-wide}
      - {<<: *equal-front, minus: cnn-global-wide}
  viewpoint-elevation:
    says: They are more robust to new elevations.
    <<: &low-rivals {model: matrix@low, beats: [cnn@low, cnn-global@low, cnn-wide@low, cnn-global-wide@low], also: equal@low}
    under: high
    checks:
      - {<<: *equal-low, minus: cnn@low}
      - {<<: *equal-low, minus: cnn-global@low}
      - {<<: *equal-low, minus: cnn-wide@low}
      - {<<: *equal-low, minus: cnn-global-wide@low}
    setting: "Solids: elevations"
  # Controls: a lead here would not be about new views.
  familiar-azimuths: {says: They are already ahead on familiar azimuths., <<: *front-rivals, under: front}
  familiar-elevations: {says: They are already ahead on familiar elevations., <<: *low-rivals, under: low}
  routing-viewpoint:
    says: On new azimuths, EM routing does better than uniform routing.
    model: matrix
    beats: equal
    under: round
    checks: [{<<: *equal-front, minus: equal}]

published:
  - {label: "Matrix capsules, new azimuths of smallNORB", value: 0.865, under: round, source: &hinton "Hinton, Sabour and Frosst 2018"}
  - {label: "CNN, new azimuths of smallNORB", value: 0.80, under: round, source: *hinton}
  - {label: "Matrix capsules, new elevations of smallNORB", value: 0.877, under: high, source: *hinton}
  - {label: "CNN, new elevations of smallNORB", value: 0.822, under: high, source: *hinton}
  - {label: "Dynamic routing, new azimuths of smallNORB", value: 0.7967, under: round, source: &hahn "Hahn, Pyeon and Kim 2019"}
  - {label: "EM routing, new azimuths of smallNORB", value: 0.7984, under: round, source: *hahn}
  - {label: "Self-routing, new azimuths of smallNORB", value: 0.8014, under: round, source: *hahn}
  - {label: "CNN, new azimuths of smallNORB", value: 0.7824, under: round, source: *hahn}

profiles:
  quick:
    dataset: {instances: 12, validation: 1080}  # four objects of each class validate
    models: {equal: {train: {epochs: 16}}}  # it often misses the stop in 8
  smoke:
    dataset: {instances: 4, train_size: 256, test_size: 400}
    seeds: 2
    train: {epochs: 2, stop_at: 0.5}
    models: {"*": {size: tiny, parameters: 4796}}
  full:
    dataset: {instances: 32, test_size: 6480}
    seeds: 5
    first_seed: 100
    train: {epochs: 4, stop_at: 0.93}
    models: {equal: {train: {epochs: 12}}}  # at no learning rate does it reach the stop in 4
  # Its views are unevenly spread, from 0° to 90° of elevation. 11 of the 41 are from the front.
  eth-80:
    dataset: {use: eth-80, instances: null}
    seeds: 10
    first_seed: 100
    train: {epochs: 20, stop_at: 0.8}
    models: {"*": {parameters: 19572}}
    regimes: {low: {where: &below {elevation: {to: 20}}}}
    conditions: {low: {where: *below}, high: {where: {elevation: {from: 22}}}}
    claims:
      "*": {setting: ETH-80}
      viewpoint-elevation: {setting: "ETH-80: elevations"}
  # The paper's protocol and its small network, for a GPU: random crops of 32 from 48 pixels in training, with random
  # brightness and contrast, and the centre in tests. The paper gives no ranges for those two, and it standardises each
  # image on its own, where `normalize` uses the training set's mean and deviation.
  smallnorb:
    dataset: {use: smallnorb, instances: null, stereo: true, random_crop: 32}
    regimes:
      front: {augment: &light [{use: brightness, level: 0.125}, {use: contrast, level: 0.5}, {use: normalize}]}
      low: {augment: *light}
    seeds: 5
    train: {epochs: 100, batch_size: 64, stop_at: 0.96}
    models:
      "*": {size: paper, parameters: 68754, train: {lr: 0.003}}
      # The convolutions of the paper-size CNNs alone have many times those parameters.
      <<: &narrow {cnn: {size: compact}, cnn-global: {size: compact}}
    claims:
      "*": {setting: smallNORB}
      viewpoint-elevation: {setting: "smallNORB: elevations"}
  paper:
    dataset: {instances: 200}
    seeds: 10
    train: {epochs: 20, batch_size: 64, stop_at: 0.98}
    models: {"*": {size: paper, parameters: 67154, train: {lr: 0.003}}, <<: *narrow}
