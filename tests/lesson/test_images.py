"""Loading CIFAR-10 and folders of pictures. Downloads come from a loopback server only."""

import gzip
import hashlib
import io
import shutil
import socket
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pooch
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hingelab.lesson import cifar, folders
from hingelab.lesson.images import load_images
from hingelab.lesson.notices import DataError

RED, BLUE = (200, 30, 30), (30, 30, 200)


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """A private cache, no proxy, and an official URL that names a closed loopback port."""
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        monkeypatch.setattr(cifar, "URL", f"http://127.0.0.1:{never_listening.getsockname()[1]}/a")
        yield


@pytest.fixture
def server(tmp_path):
    """The URL of tmp_path, and the list of the paths that were asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{http.server_port}", asked
        http.shutdown()


def batches():
    """Ten records each. Image k is black, but for green 10 + k at row 2, column 5."""
    records = np.zeros((10, 3073), np.uint8)
    records[:, 0] = np.arange(10)
    records[:, 1 + 1024 + 2 * 32 + 5] = 10 + np.arange(10)
    names = [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]
    return dict.fromkeys(names, records.tobytes())


def pack(path, files=None, mode="w:gz", **options):
    with tarfile.open(path, mode, **options) as archive:
        for name, content in (files or batches()).items():
            member = tarfile.TarInfo(f"cifar-10-batches-bin/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def md5(path):
    return "md5:" + hashlib.md5(path.read_bytes()).hexdigest()


def album(root, count=5):
    for name, colour in {"blue": BLUE, "red": RED}.items():
        (root / name).mkdir(parents=True)
        for number in range(count):
            picture = Image.new("RGB", (32, 32), colour)
            picture.putpixel((number, 0), (0, 255, 0))
            picture.save(root / name / f"{number}.png")
    return root


def sizes(data):
    return len(data.y_train), len(data.y_val), len(data.y_test)


def assert_same(first, second):
    for field, value in vars(first).items():
        np.testing.assert_array_equal(value, getattr(second, field))


def test_records_are_decoded_plane_by_plane(tmp_path):
    images, labels = cifar.read_cifar(pack(tmp_path / "a.tar.gz"))["test"]
    assert labels.tolist() == list(range(10))
    assert images[7, 2, 5].tolist() == [0, 17, 0]
    assert np.count_nonzero(images) == 10


def test_labels_stay_with_their_images_and_scaling_comes_from_training(tmp_path):
    data = load_images(pack(tmp_path / "a.tar.gz"))
    assert sizes(data) == (40, 10, 10)
    assert data.X_train.dtype == np.float32
    for X, y in [
        (data.X_train, data.y_train),
        (data.X_val, data.y_val),
        (data.X_test, data.y_test),
    ]:
        green = X.reshape(-1, *data.image_shape)[:, 2, 5, 1]
        np.testing.assert_allclose(green, 2 * (y - 4.5) / np.std(range(10)), rtol=1e-5)


def test_gunzipped_and_unpacked_copies_load_like_the_archive(tmp_path):
    expected = load_images(pack(tmp_path / "a.tar.gz"))
    assert_same(load_images(pack(tmp_path / "a.tar", mode="w")), expected)
    inner = tmp_path / "unpacked" / "cifar-10-batches-bin"
    inner.mkdir(parents=True)
    for name, content in batches().items():
        (inner / name).write_bytes(content)
    assert_same(load_images(inner), expected)
    assert_same(load_images(inner.parent), expected)


def test_a_mirror_is_fetched_once_and_then_serves_offline(tmp_path, server, capsys):
    url, asked = server
    archive = pack(tmp_path / "a.tar.gz")
    first = load_images(f"{url}/a.tar.gz", md5(archive))
    assert "100%" in capsys.readouterr().err
    assert_same(first, load_images(archive))
    assert_same(first, load_images("cifar10", md5(archive)))
    assert asked == ["/a.tar.gz"]


def test_a_damaged_cache_is_fetched_again(tmp_path, server):
    url, asked = server
    archive = pack(tmp_path / "a.tar.gz")
    cifar.download(f"{url}/a.tar.gz", md5(archive)).write_bytes(b"damaged")
    assert sizes(load_images(f"{url}/a.tar.gz", md5(archive))) == (40, 10, 10)
    assert len(asked) == 2


def test_a_damaged_download_is_not_kept(tmp_path, server):
    pack(tmp_path / "a.tar.gz")
    with pytest.raises(DataError, match=r"damaged.*Run the cell again"):
        load_images(f"{server[0]}/a.tar.gz")
    assert not any((tmp_path / "cache").iterdir())


def test_no_connection_or_no_file_names_the_ways_forward(server):
    for source in ("cifar10", f"{server[0]}/absent.tar.gz"):
        with pytest.raises(DataError, match=r'Could not download.*mirror.*"digits"'):
            load_images(source)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"data_batch_1": b"a pickle"}, "no data_batch_1.bin"),
        ({**batches(), "test_batch.bin": bytes(3074)}, "whole records"),
        ({**batches(), "test_batch.bin": bytes(3073 * 10_001)}, "10,000 whole records"),
        ({**batches(), "test_batch.bin": b"\x0a" * 3073}, "label above 9"),
    ],
)
def test_another_archive_is_refused_with_its_cause(tmp_path, files, cause):
    with pytest.raises(DataError, match=cause):
        load_images(pack(tmp_path / "a.tar.gz", files, compresslevel=1))


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(place=st.floats(0.01, 0.9999), cut=st.booleans())
def test_a_cut_or_altered_copy_never_loads(tmp_path_factory, place, cut):
    path = pack(tmp_path_factory.mktemp("copy") / "a.tar", mode="w")
    # Stored without compression, so that only gzip's own checksum can notice a changed pixel.
    content = bytearray(gzip.compress(path.read_bytes(), compresslevel=0))
    index = int(place * len(content))
    content[index] ^= 1
    path.write_bytes(content[:index] if cut else content)
    with pytest.raises(DataError, match="Fetch that file again"):
        load_images(path)


@pytest.mark.parametrize("source", ["cifar-10", ""])
def test_an_unknown_setting_lists_the_choices(source):
    with pytest.raises(DataError, match='"digits", "cifar10"'):
        load_images(source)


def test_a_plain_folder_is_split_by_class_without_overlap(tmp_path):
    data = load_images(album(tmp_path / "pictures", count=10))
    assert data.class_names == ("blue", "red")
    counts = [np.bincount(y).tolist() for y in (data.y_train, data.y_val, data.y_test)]
    assert counts == [[6, 6], [2, 2], [2, 2]]
    assert len(np.unique(np.vstack([data.X_train, data.X_val, data.X_test]), axis=0)) == 20
    np.testing.assert_array_equal(data.X_test[:, -3] > 0, data.y_test == 1)


def test_the_first_training_examples_mix_the_classes(tmp_path):
    records = np.zeros((500, 3073), np.uint8)
    records[:, 0] = records[:, 1] = np.arange(500) % 10
    data = load_images(pack(tmp_path / "a.tar", dict.fromkeys(batches(), records.tobytes()), "w"))
    assert len(set(data.y_train[:20])) >= 8


def test_folders_for_the_sets_are_respected(tmp_path):
    album(tmp_path / "Train", count=10)
    album(tmp_path / "test", count=3)
    assert sizes(load_images(tmp_path)) == (16, 4, 6)
    album(tmp_path / "valid", count=1)
    assert sizes(load_images(tmp_path)) == (20, 2, 6)


def test_litter_and_a_wrapping_folder_change_nothing(tmp_path, capsys):
    clean = album(tmp_path / "clean")
    messy = shutil.copytree(clean, tmp_path / "unzipped" / "my pictures")
    for name in ("../__MACOSX/red/._0.png", ".DS_Store", "red/._0.png", "red/Thumbs.db"):
        (messy / name).parent.mkdir(parents=True, exist_ok=True)
        (messy / name).write_bytes(b"\0\5\26\7")
    shutil.copytree(clean / "red", messy / ".ipynb_checkpoints")
    (messy / "red" / "1.png").rename(messy / "red" / "1.PNG")
    assert_same(load_images(messy.parent), load_images(clean))
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "picture", "colour"),
    [
        ("z.JPG", Image.new("RGB", (1200, 700), RED), RED),
        ("z.jpeg", Image.new("RGB", (40, 40), RED).convert("CMYK"), RED),
        ("z.gif", Image.new("RGB", (5, 9), RED), RED),
        ("z.png", Image.new("L", (64, 48), 90), (90, 90, 90)),
        ("z.png", Image.fromarray(np.full((8, 8), 90 * 257, np.uint16)), (90, 90, 90)),
        ("z.png", Image.new("RGBA", (50, 50), (0, 0, 0, 0)), (255, 255, 255)),
        ("zoo trip/été.bmp", Image.new("RGB", (32, 32), RED), RED),
    ],
)
def test_any_size_and_mode_keeps_its_colour(tmp_path, name, picture, colour):
    path = album(tmp_path) / "red" / name
    path.parent.mkdir(exist_ok=True)
    picture.save(path)
    images, labels = folders.read_folder(tmp_path)[0]["train"]
    assert labels.tolist() == [0] * 5 + [1] * 6
    np.testing.assert_allclose(images[-1], np.broadcast_to(colour, (32, 32, 3)), atol=3)


def test_a_phone_picture_is_turned_upright(tmp_path):
    sideways = Image.new("RGB", (32, 32), BLUE)
    sideways.paste(RED, (0, 0, 16, 32))
    exif = Image.Exif()
    exif[0x0112] = 6  # to be shown turned clockwise, which takes the left half to the top
    sideways.save(album(tmp_path) / "red" / "z.jpg", exif=exif)
    image = folders.read_folder(tmp_path)[0]["train"][0][-1]
    np.testing.assert_allclose([image[2, 29], image[29, 2]], [RED, BLUE], atol=5)


def test_files_that_are_left_out_are_reported(tmp_path, capsys):
    (album(tmp_path) / "red" / "IMG_1.HEIC").write_bytes(b"ftypheic")
    assert sum(sizes(load_images(tmp_path))) == 10
    assert "Left out 1 file(s), such as" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda root: (root / "train/red/0.png").write_text("<html>"), r"Cannot read .*0\.png"),
        (lambda root: (root / "train/red/0.png").unlink(), '"red" has 4 picture'),
        (lambda root: shutil.rmtree(root / "train/red"), "at least two classes"),
        (lambda root: (root / "test/red").rename(root / "test/pink"), "pink is none of"),
        (lambda root: [path.unlink() for path in root.glob("test/*/*")], "Found no pictures"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(tmp_path, spoil, message):
    album(tmp_path / "train")
    album(tmp_path / "test")
    spoil(tmp_path)
    with pytest.raises(DataError, match=message):
        load_images(tmp_path)


def test_too_many_pictures_are_refused_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MAX_PICTURES", 9)
    (album(tmp_path) / "blue" / "0.png").write_bytes(b"")
    with pytest.raises(DataError, match="more than 9 pictures"):
        load_images(tmp_path)


def classes_and_sizes(root):
    data = load_images(root)
    return data.class_names, sizes(data)


def test_a_test_folder_beside_the_classes_is_the_test_set(tmp_path):
    album(album(tmp_path, count=10) / "test", count=3)
    assert classes_and_sizes(tmp_path) == (("blue", "red"), (16, 4, 6))
    shutil.rmtree(tmp_path / "test" / "red")
    assert classes_and_sizes(tmp_path) == (("blue", "red"), (16, 4, 3))


@pytest.mark.parametrize("name", ["test", "Validation"])
def test_loose_pictures_beside_the_classes_are_no_class(tmp_path, capsys, name):
    shutil.copytree(album(tmp_path) / "red", tmp_path / name)
    assert classes_and_sizes(tmp_path) == (("blue", "red"), (6, 2, 2))
    assert f"Left out {tmp_path / name}." in capsys.readouterr().out


@pytest.mark.parametrize("place", ["train", "train/holiday"])
def test_pictures_of_trains_are_a_class(tmp_path, place):
    shutil.copytree(album(tmp_path) / "red", tmp_path / place)
    assert classes_and_sizes(tmp_path) == (("blue", "red", "train"), (9, 3, 3))


def test_a_training_set_may_hold_classes_named_like_sets(tmp_path):
    for role in "train", "test":
        (album(tmp_path / role) / "red").rename(tmp_path / role / "train")
        (tmp_path / role / "blue").rename(tmp_path / role / "test")
    assert classes_and_sizes(tmp_path) == (("test", "train"), (8, 2, 10))


def test_two_folders_for_one_set_are_refused(tmp_path):
    for role in "train", "val", "valid":
        album(tmp_path / role)
    with pytest.raises(DataError, match="two folders for one set"):
        load_images(tmp_path)


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    real, linked = album(tmp_path / "real"), tmp_path / "linked"
    expected = load_images(real)
    (linked / "red").mkdir(parents=True)
    (linked / "blue").symlink_to(real / "blue")
    (linked / "red" / "album").symlink_to(real / "red")
    (linked / "red" / "up").symlink_to(linked)
    (real / "blue" / "again").symlink_to(real / "blue")
    assert_same(load_images(linked), expected)


def test_being_offline_gives_a_short_message_and_no_traceback(capsys):
    with pytest.raises(DataError) as caught:
        load_images("cifar10")
    [shown] = caught.value._render_traceback_()
    assert capsys.readouterr() == ("", "")
    assert "offline" in shown
    assert len(shown) < 350
