"""Make the README's pictures from the running app: python -m tools.record_readme"""

import io

from PIL import Image

from tests import harness

FOLDER = harness.ROOT / "docs" / "images"
_SHARES = [
    *range(46, 68, 2),
    *range(68, 4, -3),
    *range(6, 46, 3),
]  # the pointer's path along the slider, in percent


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with harness.serve() as server, harness.chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(server.url)
        harness.settle(page)
        page.screenshot(path=FOLDER / "explore.png")

        slider = page.get_by_role("slider", name="Radius")
        track = slider.bounding_box()
        slider.hover()
        page.wait_for_selector(".wv-board[data-frames]")
        page.mouse.down()
        frames = []
        for share in _SHARES:
            page.mouse.move(track["x"] + track["width"] * share / 100, track["y"] + track["height"] / 2)
            page.wait_for_timeout(120)
            picture = page.screenshot(clip={"x": 0, "y": 45, "width": 1280, "height": 400})
            frames.append(Image.open(io.BytesIO(picture)).convert("RGB"))
    palette = frames[0].quantize(96)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(FOLDER / "drag.gif", save_all=True, append_images=rest, duration=110, loop=0, optimize=True)


if __name__ == "__main__":
    main()
