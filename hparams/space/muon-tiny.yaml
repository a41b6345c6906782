# The space `tiny`, with the rates that suit Muon.
text:
  size: [700, 900]
training:
  learning_rate: [0.006, 0.012, 0.02]
model:
  heads: [2, 4]
  layers: [1, 2]
  feed_forward: [96, 192]
  size: [48, 64]
