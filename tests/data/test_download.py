import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dst.data import download, read_dialogues
from tests.fixtures.command import CommandError, run_dst

TURN = {"system_transcript": "", "transcript": "Hi", "belief_state": []}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"") + self.server.missing))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A loopback server that stands in for the publishers' host."""
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.asked, server.files, server.missing = [], {}, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(download, "HOST", server.url)
        monkeypatch.setenv("DST_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DST_MIRROR", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def multiwoz_zip():
    log = [{"text": "Hi", "metadata": {}}, {"text": "Yes?", "metadata": {}}]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("MultiWOZ/data.json", json.dumps({f"MUL{n}.json": {"log": log} for n in range(3)}))
        archive.writestr("MultiWOZ/valListFile.txt", "MUL1.json")
        archive.writestr("MultiWOZ/testListFile.txt", "MUL2.json")
    return buffer.getvalue()


@pytest.mark.parametrize("name", download.CORPORA)
def test_a_corpus_is_fetched_once_and_can_be_read(publisher, tmp_path, name):
    corpus = download.CORPORA[name]
    woz = json.dumps([{"dialogue_idx": 0, "dialogue": [TURN]}]).encode()
    publisher.files = {f"/{corpus.folder}/{file}": multiwoz_zip() if ".zip" in file else woz for file in corpus.files}
    for options in ([], ["--out", tmp_path / "copy"]):
        path = run_dst("download", name, *options).strip()
        assert [len(read_dialogues(path, split)) for split in ("train", "dev", "test")] == [1, 1, 1]
    assert (path, publisher.asked) == (str(tmp_path / "copy"), list(publisher.files))


@pytest.mark.parametrize(
    ("body", "missing", "message"),
    [(None, 0, "answered 404"), (b"<html>Sign in</html>", 0, "did not give the corpus"), (b"PK", 9, "Cannot download")],
)
def test_a_failed_download_leaves_nothing_in_the_cache(publisher, tmp_path, body, missing, message):
    publisher.files, publisher.missing = {"/mirror/MultiWOZ_2.1.zip": body}, missing
    with pytest.raises(CommandError, match=message):
        run_dst("download", "multiwoz-2.1", "--mirror", f"{publisher.url}/mirror/")
    assert publisher.asked == ["/mirror/MultiWOZ_2.1.zip"]
    assert not (tmp_path / "cache").exists()


def test_an_unknown_corpus_is_refused(publisher):
    with pytest.raises(CommandError, match=r"Choose one of: multiwoz-2\.1"):
        run_dst("download", "woz")
