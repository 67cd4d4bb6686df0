# The G-MAE paper's recipe, for `gmae pretrain --config` and `gmae finetune --config`.
# The paper gives no widths, depths or learning rate: those are ours.
preset: base
inputs: video
crop: frame
batch_size: 64
learning_rate: 0.0005

pretrain:
  epochs: 500
  encoder: none
  mask_min: 0.5
  mask_max: 0.7

finetune:
  epochs: 250
