"""What the server does once, as it starts."""

import os
import sys
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from functools import cache
from importlib import import_module
from threading import Timer

import loky
import streamlit as st
from streamlit import config, net_util
from threadpoolctl import threadpool_limits

from wdro_viz.topics import TITLES, load_page
from wdro_viz.ui import classroom
from wdro_viz.ui.workers import Pool
from wdro_viz.visit.sharing import LOOPBACK

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_POT_BACKENDS = ("PYTORCH", "JAX", "CUPY", "TENSORFLOW")
_FIRST_PAINT = 2.0  # seconds for which a browser on this machine needs the processor
_FEWEST_WORKERS, _MOST_WORKERS = 2, 8

POOLS: dict[str, Pool] = {}  # while the server runs


def spare_the_processor() -> None:
    # Our matrices are small and our visitors many: BLAS threads would only spin against each other.
    threadpool_limits(1)
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))  # for libraries that load later
    # POT would import each of these that is installed, and we give it NumPy arrays only.
    os.environ.update({f"POT_BACKEND_DISABLE_{name}": "1" for name in _POT_BACKENDS})
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]  # the same, though POT has no switch for it


def keep_to_this_network() -> None:
    # To judge a websocket from an unlisted origin, Streamlit asks an outside service for our public address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    # A web page can point its own name at this machine. On loopback we know every name that is ours.
    if st.get_option("server.address") in LOOPBACK and not st.get_option("server.allowedHosts"):
        config.set_option("server.allowedHosts", [*LOOPBACK, st.get_option("browser.serverAddress")])


def _later(seconds: float, action: Callable[[], object]) -> None:
    timer = Timer(seconds, action)
    timer.daemon = True
    timer.start()


def announce() -> None:
    """Streamlit's own welcome is turned off, as it brings an advertisement into the page."""
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    path = st.get_option("server.baseUrlPath").strip("/")
    address = f"{scheme}://{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}/{path}"
    address = address.rstrip("/")
    print(f"\n  wdro-viz is at {address}")
    if room := classroom.the_room():
        address = f"{address}/{classroom.TEACH}/{room.key}"
        print(f"  The teacher's link, to keep off the projector: {address}")
    print("  Press Ctrl+C to stop it.\n", flush=True)
    if not st.get_option("server.headless"):
        _later(0, lambda: webbrowser.open(address))


@contextmanager
def workers() -> Iterator[None]:
    """One pool for what a visitor is waiting for. The other takes frames, a lesson's next step, and heavy jobs."""
    is_shared = st.get_option("server.address") not in LOOPBACK
    size = min(max(loky.cpu_count(), _FEWEST_WORKERS), _MOST_WORKERS) if is_shared else _FEWEST_WORKERS
    with closing(Pool(_FEWEST_WORKERS, niceness=15)) as spare, closing(Pool(size, 5, overflow=spare)) as main:
        POOLS.update(pages=main, background=spare)
        main.start()
        yield


def spare_pool() -> Pool | None:
    """For work that no one is waiting for. A drag that starts at once cannot wait for new workers."""
    spare = POOLS.get("background")
    return spare if spare and spare.is_ready else POOLS.get("pages")


@cache
def load_ahead() -> None:
    """Once the first page is drawn, start the other workers and import what the other pages need."""

    def load() -> None:
        for pool in POOLS.values():
            pool.start()
        for key in TITLES:
            load_page(key)
        for library in ("scipy.linalg", "scipy.sparse", "scipy.special", "ot"):
            import_module(library)

    _later(_FIRST_PAINT, load)


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    spare_the_processor()
    keep_to_this_network()
    announce()
    with workers(), classroom.opened():
        yield
