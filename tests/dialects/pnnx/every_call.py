"""A model with a call of nearly each operator that has parameters, to see what pnnx writes for it."""

import torch
import torch.nn.functional as F  # noqa: N812
from torch import nn


def by_rank(make):
    """For one, two and three spatial axes."""
    return [(make(f"{rank}d", rank), rank) for rank in (1, 2, 3)]


def modules():
    """Each with the number of spatial axes of its input."""
    for name in ("AdaptiveAvgPool", "AdaptiveMaxPool", "AvgPool", "MaxPool", "ReplicationPad"):
        yield from by_rank(lambda suffix, _, name=name: getattr(nn, name + suffix)(2))
    yield from by_rank(lambda suffix, _: getattr(nn, "ConstantPad" + suffix)(1, 0.5))
    yield from by_rank(lambda suffix, _: getattr(nn, "InstanceNorm" + suffix)(4, affine=True))
    yield from ((module, 1) for module in (nn.LPPool1d(2, 2), nn.ReflectionPad1d(1)))
    for recurrent in (nn.GRU, nn.LSTM, nn.RNN):
        yield recurrent(6, 3), 1
    for module in (
        *(nn.ChannelShuffle(2), nn.GLU(1), nn.GroupNorm(2, 4), nn.LocalResponseNorm(3), nn.LPPool2d(2, 2)),
        *(nn.PixelShuffle(2), nn.PixelUnshuffle(2), nn.PReLU(4), nn.ReflectionPad2d(1), nn.RMSNorm(6, 1e-3)),
        *(nn.Unfold(2), nn.Upsample(size=(3, 3)), nn.Upsample(scale_factor=2, mode="bilinear"), nn.ZeroPad2d(1)),
        *(nn.UpsamplingBilinear2d(scale_factor=2), nn.UpsamplingNearest2d(size=(3, 3)), nn.RReLU()),
    ):
        yield module, 2
    yield nn.Fold((3, 4), 2), 1


def functions_by_rank(x, rank):
    def call(name, *arguments):
        return getattr(F, f"{name}{rank}d")(x, *arguments)

    filters = x.flatten()[: 16 * 2**rank].reshape(4, 4, *[2] * rank)
    yield from (call(name, 3) for name in ("adaptive_avg_pool", "adaptive_max_pool", "avg_pool", "max_pool"))
    yield from (call(name, filters) for name in ("conv", "conv_transpose"))
    if rank < 3:
        yield call("lp_pool", 2, 2)


def functions(line, x):
    matrix, vector, channels = x[0, 0], x[0, 0, 0], x[0, :, 0, 0]
    places = (x > 0).long()
    yield from (F.glu(x, 1), F.group_norm(x, 2, channels, channels), F.layer_norm(x, (6,), vector, vector))
    yield from (F.batch_norm(x, channels, channels.abs(), channels, channels), F.local_response_norm(x, 3))
    yield from (F.batch_norm(x, channels, channels.abs()), F.rms_norm(x, (6,), vector, 1e-3), F.normalize(x))
    yield from (F.affine_grid(x[:2, 0, :2, :3], [2, 1, 3, 3], False), F.grid_sample(x, x[..., :2], align_corners=False))
    yield from (F.embedding(places, matrix), F.fold(line, (3, 4), 2), F.unfold(x, 2), F.linear(x, matrix))
    yield from (F.interpolate(x, size=(3, 3), mode="bicubic"), F.interpolate(x, scale_factor=2.0, mode="area"))
    yield from (F.interpolate(x, scale_factor=1.5), F.interpolate(x, scale_factor=1.5, mode="bilinear"))
    yield from (F.pairwise_distance(matrix, matrix.t()), F.pixel_shuffle(x.abs(), 2), F.pixel_unshuffle(x.abs(), 2))
    yield from (F.rrelu(x.abs()), F.scaled_dot_product_attention(x, x, x, is_causal=True, scale=0.5))
    for reduce in (torch.amax, torch.amin, torch.logsumexp, torch.mean, torch.std, torch.sum, torch.var):
        yield reduce(x, (1, 2), keepdim=True)
    for along in (torch.argmax, torch.argmin, torch.cumprod, torch.cumsum, torch.max, torch.min, torch.prod):
        yield along(x, 1)
    for compare in (torch.eq, torch.ge, torch.gt, torch.le, torch.lt, torch.ne):
        yield compare(x, 0.5)
    yield from (torch.addmm(vector, matrix, matrix, beta=2.0), torch.baddbmm(vector, x[0], x[1], alpha=2.0))
    yield from (torch.cat([x, x], 1), torch.stack([x, x], 1), torch.clamp(x, -0.5, 0.5), torch.diag(matrix, 1))
    yield from (torch.cross(x[..., :3], x[..., 3:], dim=3), torch.flip(x, (1,)), torch.gather(x, 1, places))
    yield from (torch.index_select(x, 1, places[0, 0, 0]), torch.norm(x, 2, (1,)), torch.repeat_interleave(x, 2, 1))
    yield from (torch.roll(x, (1,), (2,)), torch.scatter_add(x, 1, places, x), torch.tile(x, (1, 2)))
    yield from (torch.slice_scatter(x, x[:, :2], 1, 1, 3), torch.topk(x, 2, 1), torch.narrow(x, 1, 1, 2))
    yield from (torch.chunk(x, 2, 1), torch.split(x, 3, 1), torch.split(x, [1, 3], 1), torch.unbind(x, 0))
    yield from (torch.tensor_split(x, 3, 1), torch.tensor_split(x, [1, 2], 1), torch.einsum("abij,abjk->abik", x, x))
    yield from (torch.unsqueeze(x.exp(), 1), torch.squeeze(x.sum(1, keepdim=True), 1), x.sin().unflatten(1, (2, 2)))
    yield from (x.select(3, 1), x.masked_fill(x > 0, 0.5), x.cos().view(2, -1), x.index_put((places[0, 0, 0],), x[0]))
    yield from (torch.full_like(x, 0.5), torch.ones_like(x), torch.zeros_like(x), torch.randn_like(x))
    yield from (torch.full(x.shape, 0.5), torch.ones(x.shape), torch.zeros(x.shape), torch.randn(2, 3))
    yield from (
        x.new_ones(x.shape),
        x.new_zeros(x.shape),
        torch.arange(1, x.size(0), 2),
        x.permute(0, 2, 1, 3).contiguous(),
    )
    spectrum = torch.stft(x.flatten(1), 8, 2, window=x.flatten()[:8], return_complex=True)
    yield torch.istft(spectrum, 8, 2, window=torch.ones(8))


class EveryCall(nn.Module):  # type: ignore[misc]
    SHAPES = ((2, 4, 6), (2, 4, 6, 6), (2, 4, 6, 6, 6))

    def __init__(self):
        super().__init__()
        layers, self.ranks = zip(*modules(), strict=True)
        self.layers = nn.ModuleList(layers)
        self.embedding, self.attention = nn.Embedding(2, 3), nn.MultiheadAttention(6, 2)

    def forward(self, *inputs):
        line, x, _ = inputs
        results = [layer(inputs[rank - 1]) for layer, rank in zip(self.layers, self.ranks, strict=True)]
        results += [self.embedding((x > 0).long()), self.attention(line, line, line), *functions(line, x)]
        results += [
            y for rank in (1, 2, 3) for y in functions_by_rank(inputs[rank - 1].repeat(2, *[1] * (rank + 1)), rank)
        ]
        return tuple(torch.utils._pytree.tree_leaves([list(y) if isinstance(y, tuple) else y for y in results]))
