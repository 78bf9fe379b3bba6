"""Reading and writing the pair of files, through the commands."""

import ctypes
import resource
import signal
import struct
import zipfile

import numpy as np
import pytest

from tests.dialects.pnnx.files import body, entries, optimise, parse, write
from tests.harness import ROOT, regraft

CONV = (
    "bias=True dilation=(1,1) groups=1 in_channels=3 kernel_size=(3,3) out_channels=4 padding=(1,1) "
    "padding_mode=zeros stride=(1,1) @bias=(4)f32 @weight=(4,3,3,3)f32"
)
MODEL = f"""
    pnnx.Input           in     0 1 0 #0=(?,3,8,8)f32
    nn.Conv2d            conv   1 1 0 1 {CONV} #0=(?,3,8,8)f32 #1=(?,4,8,8)f32
    pnnx.Attribute       gain   0 1 2 @gain=(4,1,1)f16 #2=(4,1,1)f16
    pnnx.Expression      sum    2 1 1 2 3 expr=add(@0,,mul(sqrt(@1),2.000000e+00)) #3=(?,4,8,8)f32
    pnnx.Expression      sizes  1 1 3 4 expr=[size(@0,0),-1]
    Tensor.reshape       flat   2 1 3 4 5 $input=3 $shape=4 #5=(?,256)f32
    torch.where          pick   3 1 5 5 5 6 $condition=5 $input=5 $other=5
    models.yolo.Detect   head   1 2 6 7 140 limit=inf empty=() @m.0.weight=(2,0)f32 @odd=(3)c32 @one=()f32
    prim::TupleConstruct pair   2 1 7 140 141
    pnnx.Output          out    1 0 141
"""
HEAVY = """
    pnnx.Input in 0 1 0
    nn.Identity same 1 1 0 1
    nn.Linear big 1 1 1 2 @weight=(700,700)f32
    pnnx.Output out 1 0 2
"""
FOREIGN = {"head.odd": bytes(range(12)), "head.one": b""}


@pytest.fixture
def model(tmp_path):
    return write(tmp_path / "model.pnnx.param", MODEL, FOREIGN)


def refusal(path, *options):
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    message = regraft("opt", path, "-o", path, *options, status=1).stderr
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before
    assert message.count("\n") == 1
    return message


def test_what_no_rule_changes_comes_back(model):
    result, fired = optimise(model)
    assert fired == {}
    assert result.read_bytes() == model.read_bytes()
    assert entries(result) == entries(model)


def test_so_do_lines_that_nothing_reads(tmp_path):
    text = """
        pnnx.Input in 0 1 0
        pnnx.Attribute spare 0 1 1 @data=(2)f32
        pnnx.Expression idle 1 1 0 2 expr=mul(sin(@0),2)
        torch.cat nothing 1 0 0
        pnnx.Output out 1 0 0
    """
    source = write(tmp_path / "model.pnnx.param", text)
    assert optimise(source)[0].read_bytes() == source.read_bytes()


def test_the_archive_is_what_pnnx_reads(model):
    """Its reader walks the local headers, and rejects compression and data descriptors."""
    data, found = optimise(model)[0].with_suffix(".bin").read_bytes(), {}
    while data.startswith(b"PK\3\4"):
        flags, method, size, name, extra = struct.unpack_from("<6xHH8xI4xHH", data)
        assert (flags & 8, method) == (0, 0)
        start = 30 + name + extra
        found[data[30 : 30 + name].decode()], data = data[start : start + size], data[start + size :]
    assert data.startswith(b"PK\1\2")
    assert found == entries(model)


def test_a_model_without_weights_needs_no_archive_and_gets_an_empty_one(tmp_path):
    source = write(tmp_path / "bare.param", "pnnx.Input in 0 1 x\nnn.ReLU relu 1 1 x y\npnnx.Output out 1 0 y")
    source.with_suffix(".bin").unlink()
    assert entries(optimise(source)[0]) == {}


def test_names_in_capitals(model, tmp_path):
    regraft("opt", model, "-o", tmp_path / "MODEL.PNNX.PARAM")
    assert (tmp_path / "MODEL.PNNX.BIN").exists()
    assert regraft("show", tmp_path / "MODEL.PNNX.PARAM").stdout == regraft("show", model).stdout


def test_the_output_may_be_the_input(tmp_path):
    source = write(tmp_path / "model.pnnx.param", HEAVY)
    before = entries(source)
    regraft("opt", source, "-o", source)
    assert body(source)[1] == "nn.Linear big 1 1 0 2 @weight=(700,700)f32"
    assert entries(source) == before
    assert {file.name for file in tmp_path.iterdir()} == {"model.pnnx.param", "model.pnnx.bin"}


def test_a_full_disk_leaves_both_files_as_they_were(tmp_path):
    source = write(tmp_path / "model.pnnx.param", HEAVY)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}

    def limit_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    done = regraft("opt", source, "-o", source, status=1, preexec_fn=limit_size, restore_signals=False)
    assert "model.pnnx.bin: File too large" in done.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_namesakes_keep_their_own_weights(tmp_path):
    text = "pnnx.Attribute a 0 1 0 @data=(1)u8\npnnx.Attribute a 0 1 1 @data=(1)u8\npnnx.Output out 2 0 0 1"
    source = write(tmp_path / "model.pnnx.param", text)
    with zipfile.ZipFile(source.with_suffix(".bin"), "w") as archive:
        archive.writestr("a.data", b"1")
        archive.writestr("a.data", b"2")
    assert entries(optimise(source)[0]) == {"a.data": b"1", "a_1.data": b"2"}


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: text.rstrip(),
    ],
)
def test_what_editors_do_changes_nothing(model, change):
    original = model.read_text()
    model.write_bytes(change(original).encode())
    assert optimise(model)[0].read_bytes() == original.encode()


LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (None, "", "the file is empty"),
        (None, LFS, "it is a Git LFS pointer"),
        (None, "<html>", 'starts with the line 7767517, but this has "<html>"'),
        (None, "7767517\n1 1\nInput data 0 1 data 0=224\n", "an ncnn file is not a pnnx model"),
        ("7767517", "7\0", "not UTF-8 text"),
        ("10 10", "ten 10", "line 2: expected the numbers of operators and operands"),
        ("10 10", "99999999999 10", "cut short: it has 10 of its 99999999999 operators"),
        ("10 10", "9 10", "line 12: the header counts only 9 operators"),
        ("1 0 141\n", "1 0 1", "seems cut short: its last line is unfinished, and nothing reads `141`"),
        ("1 0 141\n", "1 0", "line 12: it has fewer operands than it counts"),
        ("1 1 0 1 ", "-1 1 0 1 ", "line 4: expected a type, a name and the numbers of inputs and outputs"),
        ("1 1 0 1 ", "1 1 9 1 ", "line 4: it uses the operand `9`, which no earlier line produces"),
        ("1 1 0 1 ", "1 1 3 1 ", "line 4: it uses the operand `3`, which no earlier line produces"),
        ("0 1 2 ", "0 1 1 ", "line 5: the operand `1` is produced twice"),
        ("limit=inf", "limit", 'line 10: expected key=value, but found "limit"'),
        ("limit=inf", "limit=1 limit=2", "line 10: the attribute `limit`"),
        ("$shape=4", "$shape=1", "line 8: `$shape` names `1`, which is not among its inputs"),
        ("#1=(?,4,8,8)f32", "#1=(?,4,8", "line 4: expected a shape and a type"),
        ("#1=(?,4,8,8)f32", "#1=(?,4,8,8)f8", "line 4: expected a shape and a type"),
        ("#1=(?,4,8,8)f32", "#1=(x)f32", 'line 4: "x" is not a size'),
        ("#1=(?,4,8,8)f32", "#0=(1)f32", "line 4: the operand `0` is both (?,3,8,8)f32 and (1)f32"),
        ("@bias=(4)", "@bias=(5)", "model.pnnx.bin: `conv.bias` has 16 bytes, but (5)f32 takes 20"),
        ("@bias=(4)", "@bias=(?)", "line 4: the weight `bias` has a dynamic size"),
        ("@bias=(4)", "@bias=(4611686018427387905)", "line 4: "),
        ("@bias=", "@other=", "model.pnnx.bin: it has no entry `conv.other`"),
        ("sqrt(@1)", "sqrt(@2)", 'line 6: its expression reads "@2", which is not one of its inputs'),
        ("sqrt(@1)", "sqrt(@1", "line 6: its expression lacks a `)`"),
        ("sqrt(@1)", "sqrt(@1]", "line 6: its expression has a stray `]`"),
        ("sqrt(@1)", "neg(" * 100_000 + "@1" + ")" * 100_000, "line 6: its expression nests more than 1000 deep"),
    ],
    ids=lambda text: str(text)[:20],
)
def test_a_bad_file_is_refused(model, old, new, message):
    model.write_text(new if old is None else model.read_text().replace(old, new, 1))
    printed = refusal(model)
    assert printed.startswith(f"regraft: {model}: ")
    assert message in printed


def compressed(path):
    stored = entries(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in stored.items():
            archive.writestr(name, data)


def flipped(path):
    data = bytearray(path.read_bytes())
    data[data.index(entries(path)["conv.weight"]) + 9] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "the file is missing"),
        (lambda path: path.write_text(""), "the file is empty"),
        (lambda path: path.write_text(LFS), "it is a Git LFS pointer"),
        (lambda path: path.write_bytes(path.read_bytes()[:600]), "it cannot be opened as a zip archive"),
        (compressed, "`conv.bias` is compressed"),
        (flipped, "`conv.weight` is damaged"),
    ],
)
def test_bad_weights_are_refused(model, spoil, message):
    spoil(model.with_suffix(".bin"))
    assert f"model.pnnx.bin: {message}" in refusal(model)


def test_formats_are_not_mixed(model, tmp_path):
    onnx = ROOT / "examples/fp8_classifier.onnxtxt"
    assert "ends in .param" in regraft("opt", model, "-o", tmp_path / "out.onnx", status=1).stderr
    assert "cannot become a pnnx one" in regraft("opt", onnx, "-o", model, status=1).stderr
    assert "runs only ONNX models" in regraft("run", model, status=1).stderr
    assert "name its .pnnx.param" in regraft("show", model.with_suffix(".bin"), status=1).stderr
    assert "has no opset" in refusal(model, "--opset", "20")
    assert "would overwrite a model" in refusal(model, "--report", model.with_suffix(".bin"))


def test_the_other_commands_take_it(tmp_path):
    text = """
        pnnx.Input in 0 1 x #x=(?,4)f32
        pnnx.Expression scale 1 1 x y expr=mul(sin(@0),1)
        Tensor.to narrow 1 1 y z copy=False dtype=torch.half $input=y
        pnnx.Output out 1 0 z
    """
    source = write(tmp_path / "model.pnnx.param", text)
    assert "z: f16[_, 4] = Tensor.to(y, copy: false, dtype: f16)  // narrow" in regraft("show", source).stdout
    assert "pnnx.sin" in regraft("show", source, "--dot").stdout
    assert "At to `narrow`" in regraft("explain", source, "--rule", "nop_convert").stdout
    assert optimise(source, "--html", tmp_path / "page.html", "--check")[1] == {"nop_arithmetic": 1}
    assert "Arithmetic with a neutral element" in (tmp_path / "page.html").read_text()
    assert "batch_norm_into_layer" in regraft("rules", "pnnx").stdout


def test_a_long_model(tmp_path):
    count = 50_000
    pairs = (
        f"nn.Dropout d{at} 1 1 {at} d{at}\npnnx.Expression e{at} 1 1 d{at} {at + 1} expr=sin(@0)" for at in range(count)
    )
    text = "\n".join(["pnnx.Input in 0 1 0 #0=(4)f32", *pairs, f"pnnx.Output out 1 0 {count}"])
    result, fired = optimise(write(tmp_path / "model.pnnx.param", text))
    assert fired == {"nop_module": count}
    assert body(result)[-2] == f"pnnx.Expression e{count - 1} 1 1 {count - 1} {count} expr=sin(@0)"
    assert len(body(result)) == count + 2


def rewritten_to(tmp_path, arguments):
    """A model and the options that give its one operator these parameters."""
    rules = tmp_path / "numbers.rules"
    rules.write_text(f"""dialect my {{
      op old(input: T) -> (y: T) {{ pure; }}
      op new(input: T, alpha?: float, alphas?: [float], ends?: [int]) -> (y: T) {{ pure; }}
    }}
    exact rule r {{ my.old(x) => my.new(x, {arguments}); }}""")
    lines = "pnnx.Input in 0 1 0\nmy.old f 1 1 0 1\npnnx.Output out 1 0 1"
    return write(tmp_path / "m.pnnx.param", lines), "--rules", rules


@pytest.mark.parametrize("tiny", ["1e-40", "-1.4e-45", "1.1e-38"])
def test_a_tiny_float_is_written_as_strtof_takes_it(tmp_path, tiny):
    strtof = ctypes.CDLL(None, use_errno=True).strtof
    strtof.restype = ctypes.c_float
    result, _ = optimise(*rewritten_to(tmp_path, f"alpha: {tiny}, alphas: [1.5, {tiny}]"))
    parameters = parse(body(result)[1]).parameters
    for written in (parameters["alpha"], parameters["alphas"].strip("()").split(",")[1]):
        ctypes.set_errno(0)
        assert (strtof(written.encode(), None), ctypes.get_errno()) == (np.float32(tiny), 0)


def test_integers_beyond_32_bits(tmp_path):
    result, _ = optimise(*rewritten_to(tmp_path, f"ends: [1, {2**63 - 1}]"))
    assert parse(body(result)[1]).parameters["ends"] == f"(1,{2**31 - 1})"
    arguments = rewritten_to(tmp_path, f"ends: [{2**31}]")
    assert "32 bits" in regraft("opt", *arguments, "-o", tmp_path / "big.pnnx.param", status=1).stderr
