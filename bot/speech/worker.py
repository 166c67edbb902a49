"""The process that runs Whisper: `python -m bot.speech.worker MODEL`. It ends with its input.

A job is a line of JSON, and then `size` bytes of audio. Its answer is a line of JSON. While the
model is fetched, lines with a percentage come first.
"""

import io
import json
import os
import signal
import sys
from functools import cache

import av
import numpy as np
from faster_whisper import WhisperModel
from numpy.typing import NDArray

from bot.encoder.progress import PercentLines
from bot.speech import models
from bot.speech.transcriber import MOST_SECONDS, Problem, SpeechError

RATE = 16_000
# FFmpeg also reads playlists, which would make it open the files or addresses in them.
_FORMATS = "ogg,mp3,mov,matroska,wav,flac,aac,amr"
_WINDOW_SECONDS = 30
_SHORT_SECONDS = 10
_REPEATS_ITSELF = 2.4

Samples = NDArray[np.float32]


@cache
def load(model: str) -> WhisperModel:
    folder = models.folder_of(model) or models.fetch(model, PercentLines)
    return WhisperModel(str(folder), device="cpu", compute_type="int8")


def decode(audio: bytes) -> Samples:
    """Unlike faster-whisper's own, this stops at the limit: a small file can hold hours."""
    resampler = av.AudioResampler("flt", "mono", RATE)
    pieces, length = [np.zeros(0, np.float32)], 0
    options = {"format_whitelist": _FORMATS}
    try:
        with av.open(io.BytesIO(audio), "r", options=options, metadata_errors="ignore") as file:
            for frame in file.decode(audio=0):
                for piece in resampler.resample(frame):
                    pieces.append(piece.to_ndarray()[0].astype(np.float32))
                    length += piece.samples
                # Messengers round the length that they state.
                if length > (MOST_SECONDS + 1) * RATE:
                    raise SpeechError(Problem.TOO_LONG)
    except (av.FFmpegError, IndexError, ValueError):
        raise SpeechError(Problem.BROKEN) from None
    return np.concatenate(pieces)


def options_for(seconds: float) -> dict[str, object]:
    """Return the options for `WhisperModel.transcribe`."""
    return {
        # Given silence or noise, Whisper invents words, and above all those of its prompt.
        "vad_filter": True,
        # Retries at higher temperatures take long, and would make one message heard in two ways.
        "temperature": 0,
        "condition_on_previous_text": False,
        # Only timestamps keep a word at the end of a window whole.
        "without_timestamps": seconds < _WINDOW_SECONDS,
        # Ends a loop of repeated words early.
        "max_new_tokens": int(40 + 16 * seconds) if seconds < _SHORT_SECONDS else None,
    }


def transcribe(model: str, audio: bytes, language: str, prompt: str) -> str:
    samples = decode(audio)
    options = options_for(len(samples) / RATE)
    segments = list(load(model).transcribe(samples, language, hotwords=prompt, **options)[0])
    if any(segment.compression_ratio > _REPEATS_ITSELF for segment in segments):
        return ""
    return "".join(segment.text for segment in segments)


def main() -> None:
    os.nice(5)
    # A signal to the whole service must not fail the message that the bot is about to finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    while line := sys.stdin.buffer.readline():
        job = json.loads(line)
        audio = sys.stdin.buffer.read(job["size"])
        try:
            answer = {"text": transcribe(sys.argv[1], audio, job["language"], job["prompt"])}
        except SpeechError as error:
            answer = {"problem": error.problem}
        except Exception as error:
            answer = {"problem": Problem.UNAVAILABLE, "cause": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
