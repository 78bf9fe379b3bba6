"""What a model keeps on its way through `regraft opt`."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.harness import TRAPS, all_nodes, assert_equivalent, load, optimise

HEADER = '<ir_version: 10, opset_import: ["" : 18, "my" : 1]>'
UNKNOWN_FIELD = b"\xfa\x3f\x03new"  # Number 1023, which no message has.


def round_trip(model):
    return optimise(model, "--rules", "none").model


def annotate(message, text):
    message.doc_string = text
    if hasattr(message, "metadata_props"):
        message.metadata_props.add(key="about", value=text)
    message.MergeFromString(UNKNOWN_FIELD)


def sparse(name):
    values = numpy_helper.from_array(np.float32([5, 7]), name)
    return helper.make_sparse_tensor(values, numpy_helper.from_array(np.int64([0, 3])), [4])


@pytest.mark.parametrize("options", [[], ["--rules", "none"]], ids=["default", "none"])
@pytest.mark.parametrize("trap", TRAPS, ids=lambda path: path.stem)
def test_traps_keep_their_results(trap, options):
    result = optimise(trap, *options)
    assert_equivalent(trap, result.model, trials=6, scale=100)
    assert result.report["operators_after"] == result.operators.total()


def test_everything_that_is_not_rewritten_survives():
    model = load(
        HEADER
        + """g (float[N,2] x, bool c) => (float[N,2] y) <float[N,2] t> {
            [first] t = LeakyRelu<alpha = 0.25>(x)
            [second] u, "", v = my.Op<f = [1.5], i = -3, s = ["a", ""]>(t, "", w, "")
            y = If(c) <else_branch = e () => (float[N,2] r) { r = Neg(u) },
                       then_branch = t () => (float[N,2] r) { r = Abs(v) }>
        }"""
    )
    graph = model.graph
    graph.initializer.append(numpy_helper.from_array(np.float32([1, 2]), "w"))
    graph.input[0].type.denotation = "IMAGE"
    graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    graph.node[1].attribute.append(helper.make_attribute("t", helper.make_tensor_type_proto(1, [2])))
    graph.node[1].attribute.append(helper.make_attribute("ts", [graph.initializer[0]]))
    branches = [attribute.g for attribute in graph.node[2].attribute]
    for node in all_nodes(graph):
        if not node.domain:
            node.ClearField("domain")
    model.producer_name, model.producer_version, model.domain, model.model_version = "maker", "1.2", "org.maker", 7
    parts = [model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer, *branches]
    for number, part in enumerate([*parts, graph.node[0].attribute[0], branches[0].node[0]]):
        annotate(part, f"note {number} \N{SNOWMAN}")
    assert round_trip(model) == model


@pytest.mark.parametrize("data_type", sorted(set(TensorProto.DataType.values()) - {TensorProto.UNDEFINED}))
def test_typed_fields_give_the_same_elements(data_type):
    dtype = helper.tensor_dtype_to_np_dtype(data_type)
    values = np.array(["a", "", "bc"] if data_type == TensorProto.STRING else [1, -1, 1]).astype(dtype)
    tensor = helper.make_tensor("w", data_type, [3], values)
    assert not tensor.HasField("raw_data")
    model = load(HEADER + "g () => (float y) { y = my.Op(w) }")
    model.graph.initializer.append(tensor)
    assert list(round_trip(model).graph.initializer) == [numpy_helper.from_array(numpy_helper.to_array(tensor), "w")]


def test_sparse_tensors_stay_sparse():
    model = load(HEADER + "g (float[4] x) => (float[4] y) { a = Add(x, w) y = Add(a, k) }")
    model.graph.sparse_initializer.append(sparse("w"))
    model.graph.node.insert(0, helper.make_node("Constant", [], ["k"], sparse_value=sparse("")))
    after = optimise(model).model
    assert after.graph.sparse_initializer == model.graph.sparse_initializer
    assert after.graph.node[0] == model.graph.node[0]


def test_old_models_list_their_initializers_as_inputs():
    source = """<ir_version: 3, opset_import: ["" : 8]>
        g (float[2] x, float[2] w, bool c) => (float[2] y) <float[2] w = {1.0, 2.0}> {
            y = If(c) <then_branch = t () => (float[2] r) { r = Constant<value = float[2] {3.0, 4.0}>() },
                       else_branch = e () => (float[2] r) { r = Add(x, w) }>
        }"""
    after = optimise(source).model
    assert after.ir_version == 3
    assert_equivalent(source, after)


def test_constants_stay_in_their_graphs():
    source = (
        HEADER
        + """g (float[2] x, bool c) => (float[2] y) <float outer = {2.0}> {
            y = If(c) <then_branch = t () => (float[2] r) <float own = {3.0}> { r = Clip(x, outer, own) },
                       else_branch = e () => (float[2] r) { r = Neg(x) }>
        }"""
    )
    graph = round_trip(source).graph
    branches = {attribute.name: attribute.g for attribute in graph.node[0].attribute}
    assert [tensor.name for tensor in graph.initializer] == ["outer"]
    assert [tensor.name for tensor in branches["then_branch"].initializer] == ["own"]


@pytest.mark.parametrize(("rows", "kept"), [("N", ["a", "b", "c"]), ("7", ["c"])])
def test_stale_annotations_are_dropped(rows, kept):
    source = f"""g (float[N,4] x) => (float[N,4] y) <float[{rows},4] a, float[N,4] b, float[N,4] c> {{
        a = Relu(x) b = Sin(a) c = my.Op(b) y = Cos(c) }}"""
    assert [value.name for value in round_trip(HEADER + source).graph.value_info] == kept


def test_quantization_annotations_keep_their_parameters():
    model = load(HEADER + "g (float[2] x) => (float[2] y) <float scale = {0.5}> { t = Sin(x) y = Identity(t) }")
    note = model.graph.quantization_annotation.add(tensor_name="t")
    note.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    graph = optimise(model).model.graph
    note.tensor_name = "y"
    assert list(graph.quantization_annotation) == [note]
    assert [tensor.name for tensor in graph.initializer] == ["scale"]


def test_operators_of_a_later_opset_pass_through():
    source = '<ir_version: 10, opset_import: ["" : 999]> g (float x) => (float y) { t = Neg(x) y = Neg<new = 1>(t) }'
    result = optimise(source)
    assert result.operators == {"Neg": 2}
    assert result.model.opset_import[0].version == 999


def test_functions_are_inlined_with_graphs_as_arguments():
    source = (
        HEADER
        + """g (float[2] x, bool c) => (float[2] y) {
            t = Sin(x)
            y = my.Choose<yes = chosen () => (float[2] r) { r = Neg(t) }>(c, x)
        }
        <domain: "my", opset_import: ["" : 18]>
        Choose <yes> (flag, t) => (out) {
            out = If(flag) <then_branch: graph = @yes, else_branch = e () => (float[2] s) { s = Abs(t) }>
        }"""
    )
    inlined = """g (float[2] x, bool c) => (float[2] y) { t = Sin(x)
        y = If(c) <then_branch = a () => (float[2] r) { r = Neg(t) }, else_branch = e () => (float[2] s) { s = Abs(x) }>
    }"""
    after = round_trip(source)
    assert not after.functions
    assert_equivalent(HEADER + inlined, after, trials=6)


def test_a_function_that_a_runtime_may_have_a_kernel_for_is_kept():
    model = load(
        """<ir_version: 10, opset_import: ["" : 18, "com.microsoft" : 1]>
        g (float[2] x) => (float[2] y) { y = com.microsoft.QuickGelu(x) }
        <domain: "com.microsoft", opset_import: ["" : 18]> QuickGelu (v) => (r) { s = Sigmoid(v) r = Mul(v, s) }"""
    )
    after = optimise(model).model
    assert after.functions == model.functions
    onnx.checker.check_model(after)


@pytest.mark.skipif(not hasattr(TensorProto, "FLOAT6E2M3"), reason="this ONNX has no 6-bit floats")
@pytest.mark.parametrize("name", ["FLOAT6E2M3", "FLOAT6E3M2"])
@pytest.mark.parametrize("is_raw", [False, True])
def test_six_bit_floats_are_read_folded_and_written(name, is_raw):
    number = getattr(TensorProto, name)
    dtype = helper.tensor_dtype_to_np_dtype(number)
    codes = np.arange(1, 64, dtype=np.uint8).view(dtype)
    wide = np.linspace(-30, 30, 401, dtype=np.float32)
    model = load(f"""<ir_version: 14, opset_import: ["" : 28]> g () => (float[63] a, b) {{
      a = Cast<to=1>(codes)  b = Cast<to={number}>(wide)
    }}""")
    stored = numpy_helper.from_array(codes, "codes") if is_raw else helper.make_tensor("codes", number, [63], codes)
    model.graph.initializer.extend([stored, numpy_helper.from_array(wide, "wide")])
    folded = {one.name: numpy_helper.to_array(one) for one in optimise(model).model.graph.initializer}
    np.testing.assert_array_equal(folded["a"], codes.astype(np.float32))
    np.testing.assert_array_equal(folded["b"].view(np.uint8), wide.astype(dtype).view(np.uint8))
