"""The Lessons page with no lesson open: where to start, your own lesson, and the glossary."""

import streamlit as st
from markupsafe import Markup

from wdro_viz.lessons import BUILT_IN, FOLDER, check_numbers, glossary, read_lesson
from wdro_viz.text import literal_markdown, rich
from wdro_viz.ui import controls, state
from wdro_viz.ui.lesson_player import find_lesson, go_to
from wdro_viz.ui.progress import ProgressBar
from wdro_viz.ui.workbench import draw_notices


def _draw_card(key: str, is_first: bool) -> None:
    lesson = find_lesson(key)
    assert lesson is not None
    with st.container(border=True, height="stretch", vertical_alignment="distribute"):
        st.html(
            rich(
                '<h2 class="wv-card-title">{title}</h2><p>{summary}</p>',
                title=lesson.title,
                summary=lesson.summary,
            )
        )
        number = min(state.visit().bookmarks.get(key, 1), len(lesson.steps))
        label = f"Start ({len(lesson.steps)} steps)" if number == 1 else f"Continue at step {number}"
        st.button(
            label,
            key=f"start_{key}",
            type="primary" if is_first else "secondary",
            on_click=go_to,
            args=(key, number),
        )


def _draw_upload(progress: ProgressBar) -> None:
    st.html('<h2 class="wv-card-title">Teach your own lesson</h2>')
    st.markdown(
        "A lesson is a small TOML file. On any page, **As a step** gives the view as a step to paste in."
    )
    example = (FOLDER / "talk.toml").read_bytes()
    st.download_button("The talk as a file to start from", example, "lesson.toml", icon=":material/download:")
    file = st.file_uploader("Load a lesson", ["toml", "txt"], max_upload_size=1)
    if file is not None:
        try:
            lesson = read_lesson(file.getvalue())
            check_numbers(lesson, progress)
        except ValueError as error:
            progress.clear()
            st.error(literal_markdown(str(error)))
        else:
            state.visit().own_lesson = lesson
            go_to("own", 1)
            st.rerun()
    controls.draw_setting("talk")


def draw() -> None:
    progress = ProgressBar()
    state.write_link()
    with st.container(key="wv-lessons"):
        draw_notices()
        st.html('<h1 class="wv-card-title">Where to start</h1>')
        st.markdown("Make a prediction, then see the answer. Move with **→** and **←**, or a clicker.")
        keys = [key for key in ("file", *BUILT_IN, "own") if find_lesson(key) is not None]
        for index, (key, column) in enumerate(zip(keys, st.columns(len(keys)), strict=True)):
            with column:
                _draw_card(key, index == 0)
        left, right = st.columns([1, 2], gap="large")
        with left:
            _draw_upload(progress)
        entries = (
            rich("<div><dt>{term}</dt><dd>{meaning}</dd></div>", term=term, meaning=meaning)
            for term, meaning in glossary().items()
        )
        right.html(
            rich(
                '<h2 class="wv-card-title">Glossary</h2><dl class="wv-glossary">{entries}</dl>',
                entries=Markup().join(entries),
            )
        )
