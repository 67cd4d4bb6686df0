import numpy as np
import pytest
import torch

from gmae_core.motion.clip import CROP_FEATURES, HAND_FEATURES
from gmae_core.training.gmae.autoencoder import MaskedAutoencoder, patchify, unpatchify
from gmae_core.training.gmae.batches import draw_masks
from gmae_core.training.gmae.blocks import MHSA, MSCFFN, MSDC, Stage
from gmae_core.training.gmae.encoder import Batch, Classifier
from gmae_core.training.gmae.masked import NormActivate
from gmae_core.training.gmae.recipe import Recipe

FRAMES = 4


def build(**settings):
    torch.manual_seed(0)
    recipe = Recipe(frames=FRAMES, **settings)
    spec = recipe.clip_spec(1.0)
    grid = spec.crop_px // 16
    visible = draw_masks(np.random.default_rng(0), 0.6, 2 * FRAMES, grid * grid, tube=False)
    batch = Batch(
        torch.randint(256, (2, FRAMES, spec.crop_px, spec.crop_px), dtype=torch.uint8),
        torch.randn(2, FRAMES, CROP_FEATURES),
        torch.rand(2, FRAMES, 2, HAND_FEATURES),
        torch.zeros(2, dtype=torch.long),
        torch.tensor(visible).reshape(2, FRAMES, grid, grid, 1),
        (torch.rand(2, FRAMES, 2, 1) > 0.5).float(),
    )
    return MaskedAutoencoder(recipe.architecture, spec), batch


def with_noise(batch, where):
    noise = patchify(torch.randint_like(batch.crops, 256))
    return batch._replace(crops=unpatchify(torch.where(where, noise, patchify(batch.crops))))


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("inputs", ["video", "fused"])
def test_hidden_pixels_cannot_change_the_encoders_output(training, inputs):
    model, batch = build(inputs=inputs)
    encoder = model.encoder.train(training)
    before = encoder(batch, masked=True)
    hidden = encoder(with_noise(batch, batch.visible == 0), masked=True)
    shown = encoder(with_noise(batch, batch.visible == 1), masked=True)
    assert all(torch.equal(a, b) for a, b in zip(before, hidden, strict=True))
    assert not torch.allclose(before[0], shown[0])


def test_hidden_positions_take_no_part_in_a_stage():
    """A map with a hidden margin gives what the map without that margin gives."""
    stage, x = Stage(Recipe().architecture, 0).train(), torch.randn(3, 4, 4, 32)
    padded, visible = (
        torch.nn.functional.pad(t, (0, 0, 0, 3, 0, 2)) for t in (x, x[..., :1] * 0 + 1)
    )
    torch.testing.assert_close(stage(padded, visible)[:, :4, :4], stage(x), atol=1e-4, rtol=1e-4)


def test_masked_normalisation_keeps_batch_norms_running_statistics():
    ours, theirs, x = NormActivate(4), torch.nn.BatchNorm2d(4), 3 * torch.randn(5, 3, 3, 4) + 1
    ours(x, torch.ones(5, 3, 3, 1))
    theirs(x.permute(0, 3, 1, 2))
    torch.testing.assert_close(
        (ours.running_mean, ours.running_var), (theirs.running_mean, theirs.running_var)
    )


def test_the_loss_is_the_mean_squared_error_of_hidden_patches_alone():
    model, batch = build(inputs="video")
    for parameter in model.decoder.pixels.parameters():
        torch.nn.init.zeros_(parameter)
    errors = [
        patchify(c)[v[..., 0] == 0].square().mean()
        for c, v in zip(batch.crops, batch.visible, strict=True)
    ]
    torch.testing.assert_close(model(batch), sum(errors) / 2)


def test_masks_hide_the_asked_share_and_differ_by_frame_unless_they_are_tubes():
    rng = np.random.default_rng(0)
    masks, tubes = (draw_masks(rng, 0.6, 500, 16, tube) for tube in (False, True))
    assert 1 - masks.mean() == pytest.approx(0.6, abs=0.01)
    assert len(np.unique(masks, axis=0)) > 400
    assert len(np.unique(tubes, axis=0)) == 1


@pytest.mark.parametrize("preset", ["tiny", "small", "base"])
def test_every_parameter_of_each_preset_learns(preset):
    model, batch = build(preset=preset)
    model(batch).backward()
    assert all(parameter.grad is not None for parameter in model.parameters())
    assert [m.heads for m in model.modules() if isinstance(m, MHSA)][-1] == 32


@pytest.mark.parametrize(
    ("switch", "module"), [("msdc", MSDC), ("mhsa", MHSA), ("msc_ffn", MSCFFN)]
)
def test_each_switch_removes_its_module_alone(switch, module):
    model, batch = build(**{switch: False})
    assert {type(m) for m in model.modules()} & {MSDC, MHSA, MSCFFN} == {MSDC, MHSA, MSCFFN} - {
        module
    }
    assert model(batch).isfinite()


def test_a_frozen_encoder_changes_neither_weights_nor_statistics():
    recipe = Recipe(frames=FRAMES)
    model = Classifier(recipe.architecture, recipe.clip_spec(1.0), 3).train()
    model(build()[1], frozen=True).sum().backward()
    assert all(parameter.grad is None for parameter in model.encoder.parameters())
    assert not model.encoder.frames.stem_norm.running_mean.any()
    assert model.head.weight.grad.any()
