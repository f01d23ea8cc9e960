name: variants
about: How do the published routing algorithms and CNN variants rank?
extends: digits

models:
  "*": {tuned: true}
  em: {use: capsnet, routing: em, train: {lr: 0.003}, about: EM routing}
  self: {use: capsnet, routing: self, about: Self-routing}
  attention: {use: capsnet, routing: attention, about: Attention routing}
  inverted-attention: {use: capsnet, routing: inverted-attention, about: Inverted attention routing}
  graph: {use: capsnet, routing: graph, about: Graph routing}
  shared: {use: capsnet, shared: true, kernel: 9, train: {lr: 0.03}, about: One set of matrices for all children}
  stacked: {use: capsnet, hidden: [16], train: {lr: 0.03}, about: Two routed layers}
  cnn-blurpool: {use: cnn-blurpool, train: {lr: 0.03}, about: A CNN that blurs before it subsamples}
  cnn-p4: {use: cnn-p4, train: {lr: 0.03}, about: A CNN that is invariant to quarter turns}

regimes:
  plain: {augment: [{use: shift, level: 2}]}

conditions:
  rotated: {use: rotate, levels: [30, 60, 90]}
  shifted: {use: shift, levels: [4]}
  swapped: {use: part-swap}

rank: [{under: clean}, {under: rotated}, {under: shifted}, {under: swapped, metric: swap_auroc}]

claims:
  dynamic:
    says: Dynamic routing is more accurate than the algorithms that followed it.
    model: capsnet
    beats: [em, self, attention, inverted-attention, graph]
