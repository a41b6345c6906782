# The space `small`, with the rates that suit Muon.
text:
  size: [2000, 4000]
training:
  learning_rate: [0.004, 0.008, 0.012]
model:
  heads: [2, 4]
  layers: [1, 2]
  feed_forward: [256, 512]
  size: [96, 128]
