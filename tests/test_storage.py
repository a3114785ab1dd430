import pytest

from dst import storage
from dst.errors import DstError
from tests.fixtures.s3 import free_port


@pytest.fixture(params=["local", "s3"])
def place(request, tmp_path):
    return request.getfixturevalue("s3") if request.param == "s3" else str(tmp_path / "place")


def test_files_are_written_listed_read_and_removed(place):
    for name in ("a/b/é +%.txt", "a/c", "ab"):
        storage.write_bytes(f"{place}/{name}", name.encode())
    assert storage.files(f"{place}/a") == ["b/é +%.txt", "c"]
    assert (storage.is_file(f"{place}/a"), storage.is_file(f"{place}/ab")) == (False, True)
    with storage.local_copy(f"{place}/a") as folder:
        assert (folder / "b/é +%.txt").read_text() == "a/b/é +%.txt"
    storage.remove(f"{place}/ab")
    with pytest.raises(DstError, match="ab does not exist"):
        storage.read_bytes(f"{place}/ab")


def test_a_failed_write_leaves_the_old_file(place):
    storage.write_bytes(f"{place}/file", b"old")
    with pytest.raises(KeyError), storage.writing(f"{place}/file") as file:
        file.write(b"half")
        raise KeyError
    assert (storage.files(place), storage.read_bytes(f"{place}/file")) == (["file"], b"old")


def test_an_error_in_the_callers_block_is_not_blamed_on_the_path(place):
    storage.write_bytes(f"{place}/file", b"")
    with pytest.raises(FileNotFoundError), storage.local_copy(f"{place}/file") as file:
        file.with_name("other").read_bytes()


def test_a_folder_is_published_whole_even_after_a_broken_attempt(place, tmp_path, monkeypatch):
    source, copy_in = tmp_path / "source", storage.copy_in
    for name in ("abandoned", "mark", "z"):
        storage.write_bytes(f"{source}/{name}", b"")

    def fail_at_z(file, path):
        if file.name == "z":
            raise KeyError
        copy_in(file, path)

    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr(storage, "copy_in", fail_at_z)
        storage.publish(source, f"{place}/model", last="mark")
    assert storage.files(f"{place}/model") == (["abandoned"] if storage.is_s3(place) else [])
    (source / "abandoned").unlink()
    storage.publish(source, f"{place}/model", last="mark")
    assert storage.files(place) == ["model/mark", "model/z"]


def test_only_an_outage_is_waited_for(s3, monkeypatch):
    with pytest.raises(DstError, match="NoSuchBucket"):
        storage.patiently(lambda: storage.write_bytes("s3://no-such-bucket/file", b""))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")

    def write():
        try:
            storage.write_bytes(f"{s3}/file", b"late")
        finally:
            monkeypatch.undo()

    storage.patiently(write)
    assert storage.read_bytes(f"{s3}/file") == b"late"


def test_a_wrong_key_is_reported(s3, s3_server, monkeypatch):
    if not s3_server.minio:
        pytest.skip("moto accepts any key")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    with pytest.raises(DstError, match=r"SignatureDoesNotMatch.*credentials"):
        storage.patiently(lambda: storage.files(s3))
