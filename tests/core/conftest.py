import subprocess
import sys
import threading
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
import pytest
from skimage import data


@pytest.fixture(scope="session")
def photo():
    """A small real photo of odd size, 75 x 51."""
    return np.ascontiguousarray(data.chelsea()[::6, ::6][:51, :75].repeat([2] + [1] * 49, axis=0))


@pytest.fixture(scope="session")
def scene():
    """Frames with another colour in each quarter, of which the top left one brightens as time passes."""

    def frames(count=6, width=64, height=48):
        made = np.empty((count, height, width, 3), np.uint8)
        made[:, : height // 2, width // 2 :] = (220, 40, 40)
        made[:, height // 2 :, : width // 2] = (30, 200, 60)
        made[:, height // 2 :, width // 2 :] = (40, 60, 210)
        made[:, : height // 2, : width // 2] = np.linspace(20, 240, count)[:, None, None, None]
        return made

    return frames


@pytest.fixture(scope="session")
def film():
    """Writes a video with PyAV alone. `sound` is a codec for a beep from 0.3 s after the first frame."""

    def write(
        path,
        frames,
        *,
        codec="libx264",
        pix_fmt="yuv444p",
        rate=10,
        stamps_ms=None,
        matrix=None,
        full_range=False,
        sound=None,
        start_s=0,
        muxer_options=None,
        prepare=None,
    ):
        with av.open(str(path), "w", container_options=muxer_options) as output:
            stream = output.add_stream(codec, rate, {"crf": "8"} if codec == "libx264" else {})
            stream.height, stream.width = frames[0].shape[:2]
            stream.pix_fmt = pix_fmt
            tick = Fraction(1, 1000) if stamps_ms else 1 / Fraction(rate)
            stream.codec_context.time_base = tick
            if matrix:
                stream.codec_context.colorspace = matrix
                stream.codec_context.color_range = 2 if full_range else 1
            if prepare:
                prepare(stream)
            if sound:
                track = output.add_stream(sound, 48000, layout="mono")
                time = np.arange(int(48000 * len(frames) / rate)) / 48000
                wave = (0.5 * np.sin(2 * np.pi * 440 * time) * (time >= 0.3)).astype(np.float32)
                beep = av.AudioFrame.from_ndarray(wave[None], "flt", "mono")
                beep.sample_rate, beep.pts, beep.time_base = 48000, start_s * 48000, Fraction(1, 48000)
                output.mux([*track.encode(beep), *track.encode(None)])
            for index, rgb in enumerate(frames):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
                if matrix:
                    frame = av.video.reformatter.VideoReformatter().reformat(
                        frame, format=pix_fmt, dst_colorspace=matrix, dst_color_range=2 if full_range else 1
                    )
                frame.pts = (stamps_ms[index] if stamps_ms else index) + round(start_s / tick)
                frame.time_base = tick
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
        return path

    return write


@pytest.fixture
def python():
    """Starts Python on a script, and ends it with the test."""
    started = []

    def start(script, *arguments, **options):
        started.append(subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


class _Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        status, headers, body = (200, {}, page) if isinstance(page, bytes) else page
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    """A server on loopback. `pages` maps a path to bytes or to (status, headers, bytes)."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Site) as server:
        server.pages, server.asked = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()
