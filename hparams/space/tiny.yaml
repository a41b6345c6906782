# The same six settings, around the tiny model.
text:
  size: [700, 900]
training:
  learning_rate: [0.003, 0.006, 0.01]
model:
  heads: [2, 4]
  layers: [1, 2]
  feed_forward: [96, 192]
  size: [48, 64]
