"""Synthetic voice messages: espeak-ng's speech as Ogg/Opus, the format of both messengers."""

import io
import subprocess

import av
import numpy as np
from faster_whisper import decode_audio

RATE = 16_000


def spoken(text, language="de"):
    command = ["espeak-ng", "-v", language, "-s", "140", "--stdout"]
    wave = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    # People take a moment before they speak.
    return opus(np.pad(decode_audio(io.BytesIO(wave)), RATE // 4))


def opus(samples):
    file = io.BytesIO()
    with av.open(file, "w", "ogg") as container:
        stream = container.add_stream("libopus", RATE, layout="mono", bit_rate=24_000)
        frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "flt", "mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
