import pytest
import torch

from veredit.metrics.networks.integer_linear import IntegerLinear


def noise(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


@pytest.mark.parametrize(
    ("count", "inputs", "outputs"), [(1, 2, 16), (7, 88, 48), (61, 384, 32), (130, 3072, 16)]
)
def test_it_is_a_linear_layer_at_any_scale(count, inputs, outputs):
    rows = noise(count, inputs) * torch.logspace(-4, 4, count)[:, None]
    weight = noise(outputs, inputs) * torch.logspace(-3, 3, outputs)[:, None]
    errors = IntegerLinear(weight, torch.zeros(outputs))(rows) - rows.double() @ weight.double().T
    typical = torch.outer(rows.norm(dim=1), weight.norm(dim=1)) / inputs**0.5
    assert (errors / typical).abs().max() < 6e-4


def test_rows_that_match_the_weights_do_not_overflow():
    weight = torch.cat([torch.ones(1, 256), -3 * torch.eye(256)[:3], noise(12, 256)])
    found = IntegerLinear(weight, torch.zeros(16))(torch.cat([weight, -weight]))
    torch.testing.assert_close(found, torch.cat([weight, -weight]) @ weight.T, rtol=3e-4, atol=0.01)


def test_a_row_does_not_depend_on_the_others():
    layer, rows = IntegerLinear(noise(32, 256), noise(32)), noise(67, 256)
    rows[3], rows[4, 9], rows[5, 200] = 0, torch.nan, torch.inf
    together = layer(rows)
    assert torch.equal(together[3], noise(32))
    assert not together[4:6].isfinite().any()
    assert torch.equal(together[6:], torch.cat([layer(it[None]) for it in rows[6:]]))


def test_rows_of_another_width_are_refused():
    with pytest.raises(ValueError, match="Expected rows of 64"):
        IntegerLinear(noise(16, 64), noise(16))(noise(3, 128))
