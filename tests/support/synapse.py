"""A real Synapse on loopback."""

import contextlib
import http.client
import json
import socket
import subprocess
import time

from tests.support.environments import pinned_environment

SERVER_NAME = "example.test"
_UNLIMITED = {"per_second": 10_000, "burst_count": 10_000}
# By default it logs every request.
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"level": "WARNING", "handlers": ["console"]},
}


class Synapse:
    def __init__(self, folder):
        self._folder = folder
        self._port = _free_port()
        self._process = None
        self.url = f"http://127.0.0.1:{self._port}"
        # JSON is YAML too.
        (folder / "homeserver.yaml").write_text(json.dumps(_config(self._port)))
        (folder / "logging.yaml").write_text(json.dumps(_LOGGING))
        (folder / "signing.key").write_text(f"ed25519 test {'A' * 43}\n")

    def start(self):
        python = pinned_environment("synapse")
        log_file = self._folder / "synapse.log"
        with log_file.open("ab") as log:
            self._process = subprocess.Popen(
                [python, "-m", "synapse.app.homeserver", "-c", "homeserver.yaml"],
                cwd=self._folder,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 120
        while not self._is_healthy():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Synapse did not start:\n{log_file.read_text()[-4000:]}")
            time.sleep(0.1)

    def stop(self):
        if self._process is None:
            return
        self._process.terminate()
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _is_healthy(self):
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=5)
        with contextlib.closing(connection), contextlib.suppress(OSError):
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        return False


@contextlib.contextmanager
def running_synapse(folder):
    synapse = Synapse(folder)
    try:
        synapse.start()
        yield synapse
    finally:
        synapse.stop()


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _config(port):
    return {
        "server_name": SERVER_NAME,
        "listeners": [
            {
                "port": port,
                "bind_addresses": ["127.0.0.1"],
                "type": "http",
                "resources": [{"names": ["client", "media"]}],
            }
        ],
        "database": {"name": "sqlite3", "args": {"database": "homeserver.db"}},
        "log_config": "logging.yaml",
        "signing_key_path": "signing.key",
        "macaroon_secret_key": "only for tests",
        "media_store_path": "media",
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "report_stats": False,
        "presence": {"enabled": False},
        "push": {"enabled": False},
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "caches": {"sync_response_cache_duration": 0},
        "rc_message": _UNLIMITED,
        "rc_registration": _UNLIMITED,
        "rc_room_creation": _UNLIMITED,
        "rc_joins_per_room": _UNLIMITED,
        "rc_joins": dict.fromkeys(("local", "remote"), _UNLIMITED),
        "rc_login": dict.fromkeys(("address", "account", "failed_attempts"), _UNLIMITED),
        "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), _UNLIMITED),
    }
