"""Cases for the torch.compile example, which wheel_test.py runs beside a copy of it."""

import pytest
import regraft
import torch
from regraft_backend import backend


def compiled(function, fired, **options):
    torch._dynamo.reset()
    return torch.compile(function, backend=backend(report=lambda report: fired.update(report.fired)), **options)


def test_the_rules_pass_their_tests():
    report = regraft.test("aten.rules")
    assert report, str(report)
    assert not report.untested


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_model_trains_as_it_does_eagerly(dynamic):
    block = torch.nn.TransformerEncoderLayer(8, 2, 16, dropout=0, batch_first=True)

    def loss(x):
        return ((block(x) * 2).transpose(0, 1) ** 2).reshape(-1).sqrt().reciprocal().clamp(max=9).mean()

    fired = {}
    model = compiled(loss, fired, dynamic=dynamic)
    for batch in 3, 5:
        x = torch.randn(batch, 4, 8, requires_grad=True)
        ours, theirs = model(x), loss(x)
        torch.testing.assert_close(ours, theirs)
        torch.testing.assert_close(torch.autograd.grad(ours, x), torch.autograd.grad(theirs, x), atol=1e-3, rtol=1e-3)
    assert "square" in fired


def test_merged_outputs_keep_their_own_memory():
    fired = {}
    left, right = compiled(lambda x: (x.sigmoid(), x.sigmoid().t()), fired)(torch.zeros(2, 2))
    left += 1
    assert (fired, right.unique().tolist()) == ({"reuse": 1}, [0.5])


def test_what_the_dialect_does_not_say_is_left_alone():
    def function(x, counts):
        first = x.sigmoid()
        x.add_(1)
        noise = torch.rand(2) - torch.rand(2)
        return first, x.sigmoid(), x.double() ** 2.00000001, counts**2, x * counts.double().sigmoid(), noise.abs() > 0

    fired = {}
    ours, theirs = (run(torch.ones(2), torch.arange(2)) for run in (compiled(function, fired), function))
    torch.testing.assert_close(ours, theirs, atol=0, rtol=0)
    assert fired == {}
