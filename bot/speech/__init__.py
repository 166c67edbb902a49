"""Speech recognition: faster-whisper on this machine, or a transcription endpoint."""
