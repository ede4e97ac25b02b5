"""The models that the benchmarks use, and where each comes from."""

import argparse
from pathlib import Path

import tflite

TINY = "`mlcommons/tiny`, in `benchmark/training/{}/trained_models/{}`"
ZOO = "`fastmachinelearning/qonnx_model_zoo`, in `models/MNIST/Brevitas_FINN_TFC/TFC/{}`"
MICRO = "`tensorflow/tflite-micro`, in `{}`"
CONVERTED = "Our conversion to ONNX of {}"

SOURCES = {
    "ad_int8": TINY.format("anomaly_detection", "ad01_int8.tflite"),
    "kws_int8": TINY.format("keyword_spotting", "kws_ref_model.tflite"),
    "resnet8_int8": TINY.format("image_classification", "pretrainedResnet_quant.tflite"),
    "resnet8_f32": TINY.format("image_classification", "pretrainedResnet.tflite"),
    "vww_int8": TINY.format("visual_wake_words", "vww_96_int8.tflite"),
    "wakeword_int8": TINY.format("streaming_wakeword", "str_ww_ref_model.tflite"),
    "person_detect_int8": MICRO.format("tensorflow/lite/micro/models/person_detect.tflite"),
    "dtln_int8": MICRO.format("tensorflow/lite/micro/examples/dtln/dtln_noise_suppression.tflite"),
    "mnist_lstm_int8": MICRO.format(
        "tensorflow/lite/micro/examples/mnist_lstm/trained_lstm_int8.tflite"
    ),
    "speech_lstm_int8": MICRO.format(
        "third_party/xtensa/examples/micro_speech_lstm/micro_speech_lstm.tflite"
    ),
    "micro_speech_int8": MICRO.format(
        "tensorflow/lite/micro/examples/micro_speech/models/micro_speech_quantized.tflite"
    ),
    "mobilenet_v2_int8": MICRO.format(
        "third_party/xtensa/examples/pytorch_to_tflite/mobilenet_v2_quantized_1x3x224x224.tflite"
    ),
    "tfc_w1a1": ZOO.format("TFC_1W1A.onnx"),
    "tfc_w2a2": ZOO.format("TFC_2W2A.onnx"),
    "mnist": "`kraiskil/onnx2c`, in `test/mnist/model.onnx`",
    "resnet8_onnx_f32": CONVERTED.format("`resnet8_f32`"),
    "vww_onnx_f32": CONVERTED.format("`vww_96_float.tflite`, which lies beside `vww_int8`"),
    "mobilenet_v3_small": "Our export of torchvision's MobileNetV3-Small, at 224x224",
    "resnet18": "Our export of Hugging Face's `timm/resnet18.a1_in1k`, at 224x224",
    "encoder_onnx_f32": "Our export of a transformer encoder layer, on 32 tokens of 48",
    "stft_logmel": "Our export of an STFT and a mel filter bank, on half a second of audio",
    "espcn_f32": "Our export of an ESPCN that enlarges a 32x48 image three times",
    "cnv_w2a2": "Our copy of FINN's CNV topology for CIFAR-10, with random 2-bit weights",
    "unsw_mlp_w2a2": "Our copy of FINN's MLP for UNSW-NB15, with random 2-bit weights",
    "kws_mlp_w3a3": "Our copy of FINN's MLP for keywords, with random 3-bit weights",
    "jet_tagging": "Our copy of hls4ml's jet tagger, with random 6-bit weights",
    "lstm_kws": "Our export of a keyword spotter with two LSTM layers",
    "tiny_transformer": "Our export of a causal transformer with two blocks",
    "yolo_letterbox_nms": "Our detector in the style of YOLOv8, with letterboxing and NMS",
    "attention_int8": "Our export of two transformer encoder blocks, on 32 tokens of 48",
    "dsres_f32": "Our export of a depthwise-separable residual classifier",
    "dsres_int8": "The same in int8",
    "dsres_qdq": "The same in ONNX, quantised by ONNX Runtime",
    "dsres_qdq_u8_weights": "The same, with uint8 weights that have zero points",
    "gru_int8": "Our export of a Keras GRU of 48 units, unrolled over 12 steps",
    "gru_onnx_f32": "Our export of a PyTorch GRU of 48 units, over 24 steps",
    "mbv2_k57_int8": "Our export of inverted residuals with 3x3, 5x5 and 7x7 depthwise layers",
    "mlp_int8": "Our export of dense layers of 250, 125 and 35 units",
    "seg_bilinear_int8": "Our export of a segmenter with dilated layers and bilinear upsampling",
    "tcn_int8": "Our export of a temporal convolution network",
    "yolo_silu_int8": "Our export of a backbone and a neck in the style of YOLOv8",
    "unet_int8": "Our small U-Net, with a transposed convolution and a bilinear resize",
    "keras_attention_npu": "Our export of Keras's attention and layer normalisation",
    "conv_int16": "Our three convolutions and a dense layer, with 16-bit activations",
    "conv_dead_channel": "Our single convolution, some of whose channels hardly change",
    "abs_int8": "Our single ABS",
    "resize_bilinear_2x_int8": "Our single resize, from 7x9 to 14x18",
    "resize_bilinear_align_int8": "Our single resize with aligned corners",
    "resize_bilinear_half_pixel_int8": "Our single resize with half-pixel centres",
    "resize_bilinear_3x_int8": "Our resize by 3 between two convolutions",
}

Models = dict[str, Path]


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--models",
        type=Path,
        required=True,
        action="append",
        metavar="FOLDER",
        help="has each model as NAME/model.tflite or NAME/model.onnx (repeatable)",
    )


def find(folders: list[Path], names: list[str]) -> Models:
    """Those of the named models that the folders have."""
    return {
        name: path
        for name in names
        for folder in folders
        for path in (folder / name / "model.tflite", folder / name / "model.onnx")
        if path.exists()
    }


def is_quantized(path: Path) -> bool:
    """Whether an operator of a TFLite file gives a result that has a scale."""
    graph = tflite.Model.GetRootAs(path.read_bytes()).Subgraphs(0)
    operators = map(graph.Operators, range(graph.OperatorsLength()))
    results = (graph.Tensors(each.Outputs(0)) for each in operators if each.OutputsLength())
    return any(each.Quantization() and each.Quantization().ScaleLength() for each in results)


def quantized_tflite(folders: list[Path]) -> Models:
    paths = (path for folder in folders for path in sorted(folder.glob("*/model.tflite")))
    return {path.parent.name: path for path in paths if is_quantized(path)}


def listing() -> str:
    rows = [f"| `{name}` | {source} |" for name, source in SOURCES.items()]
    return "\n".join(["| model | where it comes from |", "|---|---|", *rows])
