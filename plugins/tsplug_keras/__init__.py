"""Keras networks on TensorFlow as forecasters."""

from tsplug import Forecaster, hookimpl
from tsplug_keras.custom import Custom
from tsplug_keras.feedback import FeedbackConv, FeedbackLstm
from tsplug_keras.feedforward import Conv, Dense, Linear, PlainConv
from tsplug_keras.forecaster import networks
from tsplug_keras.recurrent import EncoderDecoder, Gru, Lstm, SequenceLstm, SimpleRnn

__all__ = [
    "Conv",
    "Custom",
    "Dense",
    "EncoderDecoder",
    "FeedbackConv",
    "FeedbackLstm",
    "Gru",
    "Linear",
    "Lstm",
    "PlainConv",
    "SequenceLstm",
    "SimpleRnn",
    "networks",
]


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {
        "keras.linear": Linear,
        "keras.dense": Dense,
        "keras.conv": Conv,
        "keras.plain_conv": PlainConv,
        "keras.feedback_conv": FeedbackConv,
        "keras.rnn": SimpleRnn,
        "keras.gru": Gru,
        "keras.lstm": Lstm,
        "keras.sequence_lstm": SequenceLstm,
        "keras.encoder_decoder": EncoderDecoder,
        "keras.feedback_lstm": FeedbackLstm,
        "keras.custom": Custom,
    }
