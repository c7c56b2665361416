"""A page of the app, driven as a person would drive it, and read from what it draws."""

from urllib.parse import parse_qsl, urlsplit

import numpy as np

from tests import harness

# Everything that plotly has put on the screen, in an order that does not depend on how it got there.
MARKS = """plot => [...plot.querySelectorAll('.main-svg :is(path, text, image)'), ...plot.nextSibling.children]
    .filter(e => !e.closest('.hoverlayer, .zoomlayer, defs') && e.checkVisibility())
    .filter(e => e.textContent || (e.getAttribute('d') ?? 'M0,0Z') !== 'M0,0Z')
    .map(e => {
        const box = e.getBoundingClientRect(), frame = plot.getBoundingClientRect(), style = getComputedStyle(e);
        const place = [box.x + box.width / 2 - frame.x, box.y + box.height / 2 - frame.y, box.width, box.height];
        const stroke = style.strokeWidth === '0px' ? 'none' : style.stroke;
        return { name: [e.getAttribute('class'), e.textContent, style.fill.replace(/#p[^-]+/, ''), stroke].join(' '),
                 place, shape: e.matches('.js-line') ? e.getAttribute('d') : '' };
    })"""
CONTROLS = """() => [...document.querySelectorAll('.wv-app :is(select, input, textarea, button, a)')]
    .filter(e => !e.closest('.wv-ask, .wv-lesson-card'))
    .map(e => [e.labels?.[0]?.textContent ?? e.ariaLabel ?? e.textContent, e.hidden, e.disabled ?? false,
               e.ariaValueText ?? (e.type === 'checkbox' ? e.checked : e.value) ?? e.href,
               e.ariaPressed, e.ariaCurrent])"""
WORDS = """() => [...document.querySelectorAll('.wv-words, .wv-title, .wv-said, .wv-question, .wv-aside, h1')]
    .map(e => e.checkVisibility({ visibilityProperty: true }) ? e.textContent : null).filter(Boolean)"""
CENTRES = """marks => marks.map(e => {
    const box = e.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
})"""


class Tab:
    def __init__(self, page, base):
        self.page, self.base, self.problems = page, base, []
        self.keyboard, self.mouse = page.keyboard, page.mouse
        page.set_default_timeout(30_000)
        page.on("pageerror", self._note_error)
        page.on("request", self._check_request)

    def _note_error(self, error):
        if "The operation was aborted" not in str(error):  # as Firefox says of a stream when its page is left
            self.problems.append(str(error))

    def _check_request(self, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname != urlsplit(self.base).hostname:
            self.problems.append(f"outside request: {request.url}")

    def open(self, path):
        self.page.goto(path if "://" in path else f"{self.base}/{path}")
        return self.settle()

    def settle(self):
        harness.settle(self.page)
        assert not self.page.get_by_test_id("stException").count()
        return self

    def click(self, name, role="button"):
        if role == "link":
            self.unfold(name)
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def unfold(self, name):
        """Open the group of the menu that holds this link, if one does."""
        for opener in self.page.locator(f'nav .wv-dropdown:has(a:text-is("{name}")) > button').all():
            opener.click()

    def labels(self, panel):
        return self.panel(panel).locator(".wv-labels span").all_inner_texts()

    def press(self, *keys):
        for key in keys:
            self.keyboard.press(key)
        return self.settle()

    def tab_to(self, locator):
        """Reach a control by the Tab key alone."""
        for _ in range(80):
            if locator.evaluate("e => e === document.activeElement"):
                return self
            self.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {locator}")

    def type(self, name, text, then="Enter"):
        self.page.get_by_role("textbox", name=name).or_(
            self.page.get_by_role("spinbutton", name=name)
        ).first.click()
        self.keyboard.press("Control+a")
        self.keyboard.type(text)
        return self.press(then)

    def menu(self, name):
        return self.page.get_by_role("combobox", name=name, exact=True)

    def pick(self, name, option):
        """Choose from a menu. Firefox draws the list outside the page, where only keys reach it."""
        menu = self.menu(name)
        if menu.evaluate("e => getComputedStyle(e).appearance") == "base-select":
            menu.click()
            menu.get_by_role("option", name=option).first.click()
        else:
            menu.focus()
            self.keyboard.type(option.split()[0])
        return self.settle()

    def picked(self, name):
        return self.menu(name).evaluate("e => e.selectedOptions[0].text")

    def panel(self, name):
        return self.page.locator(f'[data-panel="{name}"]')

    def plot(self, name):
        return self.panel(name).locator(".js-plotly-plot")

    def slider(self, name):
        return self.page.get_by_role("slider", name=name)

    @property
    def bar(self):
        return self.page.get_by_role("region", name="Lesson step")

    @property
    def headline(self):
        return " ".join(self.panel("headline").inner_text().split())

    @property
    def notices(self):
        return " ".join(self.page.locator(".wv-notice:visible").all_inner_texts())

    @property
    def url(self):
        return self.page.evaluate("location.href")

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.url).query))

    def points(self, panel, series):
        """The middle of each marker that is drawn for a series, whose id is its name's letters."""
        return (
            self.plot(panel)
            .locator(f".scatterlayer [class*=tracet{series}] path.point")
            .evaluate_all(CENTRES)
        )

    def ticks(self, panel):
        """The labels of the horizontal axis, and where each stands."""
        labels = self.plot(panel).locator(".xtick text")
        return dict(
            zip(labels.all_text_contents(), (x for x, _ in labels.evaluate_all(CENTRES)), strict=True)
        )

    def marks(self, panel):
        return sorted(self.plot(panel).evaluate(MARKS), key=lambda mark: (mark["name"], mark["place"]))

    def drag(self, x, y, right, down=0):
        self.mouse.move(x, y)
        self.mouse.down()
        self.mouse.move(x + right, y + down, steps=6)
        self.mouse.up()
        return self.settle()

    def overflow(self):
        """How far the page can scroll: across, and down."""
        main = self.page.locator('[data-testid="stMain"], html:not(:has([data-testid="stMain"]))')
        return main.evaluate("e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]")

    def assert_same_marks(self, other):
        charts = (
            "all => all.filter(e => e.querySelector('.wv-figure:not([hidden])')).map(e => e.dataset.panel)"
        )
        names = self.page.locator(".wv-panel").evaluate_all(charts)
        assert names == other.page.locator(".wv-panel").evaluate_all(charts)
        for name in names:
            ours, theirs = self.marks(name), other.marks(name)
            assert [mark["name"] for mark in ours] == [mark["name"] for mark in theirs], name
            assert sorted(mark["shape"] for mark in ours) == sorted(mark["shape"] for mark in theirs), name
            for mark in ours:
                twins = np.array([twin["place"] for twin in theirs if twin["name"] == mark["name"]])
                assert np.abs(twins - mark["place"]).max(axis=1).min() < 1, (name, mark)

    def assert_same_as(self, other):
        """The address, the controls, the words and the drawn marks."""
        assert self.url == other.url
        assert self.page.evaluate(CONTROLS) == other.page.evaluate(CONTROLS)
        assert self.page.evaluate(WORDS) == other.page.evaluate(WORDS)
        self.assert_same_marks(other)
