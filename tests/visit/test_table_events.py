"""Loading, correcting and removing tables."""

import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from wdro_viz.lessons import read_lesson


def csv(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["a", "b"])
    return frame.assign(site=rng.choice(list("nse"), rows), kind=np.repeat(["no", "yes"], rows // 2)).to_csv()


def test_every_page_and_python_choose_the_same_columns(visitor):
    one = visitor("").upload(csv())
    assert one.link["column"] == "a"
    one.do("page", value="learning").do("more")
    chosen = wv.select_columns(one.site.shelf.table(*[key[0] for key in one.site.shelf._read][:1]).frame)
    assert one.element("features", "checks")["value"] == list(chosen.feature_names) == ["a", "b"]
    assert one.element("label_column", "menu")["value"] == chosen.label_name == "kind"
    assert "Not used: “column 1”, “site”" in one.words
    one.do("page", value="shift").upload(csv(seed=1), "target_table")
    assert (
        one.element("drift_features", "checks")["value"],
        one.element("drift_label", "menu")["value"],
    ) == (["a", "b"], "kind")


def test_a_corrected_role_reaches_the_pages(visitor):
    one = visitor("learning").do("dialog", name="table")
    one.do("table-file", value=one.offer(csv())).do("table-role", name="site", value="label")
    one.do("table-role", name="b", value="unused").do("table-use").do("more")
    assert (one.element("label_column", "menu")["value"], one.element("features", "checks")["value"]) == (
        "site",
        ["a"],
    )


def test_a_tables_settings_go_with_it(visitor):
    one = (
        visitor("learning")
        .upload(csv())
        .set(label_column="a")
        .set(task="regression", standardise=False, radius=250)
    )
    assert one.upload(csv(seed=1)).link == visitor("learning").link | {"upload": "1"}
    assert "plane" in one.panels
    assert one.set(radius=250).do("dialog", name="table").do("table-remove").link == visitor("learning").link


def test_loading_the_table_of_a_link_again_completes_its_view(visitor):
    first = visitor("").upload(csv()).set(column="b", radius=0.5)
    second = visitor(first.screen["link"])
    assert "Load it again" in second.words and second.element("table", "group")
    assert second.upload(csv()).panels == first.panels


def test_only_the_table_in_use_takes_memory(visitor):
    one = visitor("")
    for seed in range(3):
        one.upload(csv(seed=seed))
    shelf = one.site.shelf
    assert not shelf._contents and {getattr(key[0], "file", key[0]).key for key in shelf._read} == {"2"}
    one.do("dialog", name="table").do("table-remove")
    assert (shelf._read, shelf._contents, one.screen["files"]) == ({}, {}, [])


def test_a_file_past_the_servers_limit_is_refused_unread(visitor):
    one = visitor("", max_upload=10**6).do("dialog", name="table")
    assert (
        "more than 1 MB"
        in one.do("table-file", value={"key": "never sent", "name": "x.csv", "size": 10**7}).words
    )


def test_only_columns_of_two_classes_are_offered_as_classes(visitor):
    one = visitor("balls?loss=hinge").upload(csv()).do("more")
    assert [key for key, _ in one.element("class_column", "menu")["options"]] == ["", "kind"]


def step_of(one):
    text = one.do("dialog", name="step").element("code", "code")["text"]
    return read_lesson(f'version = 1\ntitle = "x"\n{text}'.encode()).steps[0]


@pytest.mark.parametrize(
    "settings", [{}, {"loss": "hinge", "class_column": "kind"}, {"standardise": False, "theta": 0.5}]
)
def test_a_step_holds_an_uploaded_column_as_points(visitor, settings):
    one = visitor("adversary").upload(csv()).set(**settings, radius=0.2)
    step = step_of(one)
    assert step.view.scene(step.scenario(True)).panels["headline"].html == one.panels["headline"]["html"]


@pytest.mark.parametrize(("page", "rows"), [("learning", 60), ("adversary", 1002)])
def test_a_step_that_cannot_hold_the_table_says_so(visitor, page, rows):
    one = visitor(page).upload(csv(rows))
    assert step_of(one) and "cannot hold your table" in one.words


def test_correcting_a_table_keeps_its_settings(visitor):
    one = (
        visitor("learning").upload(csv()).set(label_column="site", positive="e", radius=0.15, features=["b"])
    )
    before = one.link
    one.do("dialog", name="table")
    roles = {name: one.element(name, "group")["children"][0]["value"] for name in ("a", "b", "site")}
    assert roles == {"a": "unused", "b": "feature", "site": "label"}
    assert one.do("table-option", name="last_line", value="50").do("table-use").link == before
    one.do("dialog", name="table").do("table-role", name="kind", value="label")
    one.do("table-role", name="a", value="feature").do("table-use").do("more")
    assert one.element("label_column", "menu")["value"] == "kind" and "positive" not in one.link
    assert one.element("features", "checks")["value"] == ["a", "b"] and one.link["radius"] == "0.15"


def test_the_roles_of_a_target_table_count(visitor):
    one = visitor("shift").upload(csv()).upload(csv(seed=1).replace("kind", "outcome"), "target_table")
    assert "only its labels could confirm" in one.words
    one.do("dialog", name="target_table").do("table-role", name="b", value="unused")
    one.do("table-role", name="outcome", value="label").do("table-use").do("more")
    assert one.element("drift_features", "checks")["value"] == ["a"] and "only its labels" not in one.words


def test_more_than_two_classes_are_named(visitor):
    untidy = csv().replace("yes", "Yes", 5)
    assert "“yes” is set against “Yes”, “no”" in visitor("learning").upload(untidy).words
    assert (
        "“yes” is set against “Yes”, “no”"
        in visitor("shift").upload(untidy).upload(untidy, "target_table").words
    )


def test_the_dialog_refuses_in_its_own_words(visitor):
    assert "no column of numbers" in visitor("").upload("name,kind\nAda,x\nBo,y\n").words
    one = (
        visitor("").upload(csv()).do("dialog", name="table").do("table-option", name="last_line", value="-3")
    )
    assert "last_line" not in one.words and "The last line must be" in one.words


def test_the_dialog_offers_no_label_where_the_columns_are_returns(visitor):
    one = visitor("decisions").do("dialog", name="table")
    one.do("table-file", value=one.offer("a,b,note\n0.01,-0.02,x\n-0.03,0.04,y\n0.02,0.01,x\n0.05,-0.01,y"))
    menus = [each for each in one.elements() if each["key"] == "role"]
    assert [each["value"] for each in menus] == ["feature", "feature", "unused"]
    assert not any(word in str(each["options"]) for each in menus for word in ("Feature", "Label"))
