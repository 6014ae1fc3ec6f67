import json
import pickle

import numpy as np
import pytest

from app.api.routes.readings import ROUTERS
from app.errors import InputError
from app.language import speaking
from app.service.intake.source_state import SourceState
from app.sources.database.settings import SourceSettings
from app.sources.notes import summed_up
from app.sources.settings import ReadOptions
from app.wording.callers import Option, answering
from app.wording.form_labels import FORM_LABELS
from app.wording.messages import Message, Term
from app.wording.schema import STORED, Coded


def no_column(options):
    sentence = "no {meaning} column: name it with {option}{other_way}; the columns are {columns}"
    values = {"meaning": Term("time"), "option": options.column_hint("time"), "other_way": "", "columns": "{a}"}
    return Message("column_missing", sentence, **values).at("六月.csv")


@pytest.mark.parametrize(
    ("caller", "language", "said"),
    [
        ("command", "en", "六月.csv: no time column: name it with --column time=NAME; the columns are {a}"),
        ("request", "en", "六月.csv: no time column: name it with column=time=NAME; the columns are {a}"),
        ("form", "zh", "六月.csv：没有找到“检测时间”列：请用“各列的含义：time=列名”指明。现有的列是 {a}"),
    ],
)
def test_an_error_from_another_process_is_put_in_the_callers_terms(caller, language, said):
    error = pickle.loads(pickle.dumps(InputError(no_column(ReadOptions()))))
    with answering(caller), speaking(language):
        assert error.message.spoken() == said
        assert "--column time=NAME" in str(error)  # for the log
    assert Coded.of(error.message).options == ["column"]


def test_a_sources_error_is_stored_whole_and_names_its_setting():
    error = no_column(SourceSettings(user="u", database="d", table="t"))
    stored = json.loads(json.dumps(SourceState(last_error=error).model_dump(mode="json", context=STORED)))
    with answering("form"), speaking("zh"):
        shown = SourceState.model_validate(stored).model_dump()
        earlier = SourceState.model_validate({"last_error": "as {0.1.0} stored it"}).model_dump()
    assert shown["last_error"].startswith('六月.csv：没有找到“检测时间”列：请用columns.time = "NAME"')
    assert (shown["coded_error"]["code"], shown["coded_error"]["values"]["meaning"]) == ("column_missing", "time")
    assert earlier["last_error"] == "as {0.1.0} stored it"


def test_values_are_plain_json():
    message = Message("a", "{n} {x} {text} {option}", n=np.int64(3), x=np.nan, text="\ud800", option=Option("end_open"))
    assert Coded.of(message).values == {
        "n": 3,
        "x": "nan",
        "text": "?",
        "option": {"option": "end_open", "value": "true"},
    }


def test_notes_are_summed_up_by_their_codes_and_those_of_their_causes():
    columns = [Message("columns_left", "left {name}", name=name) for name in "abcde"]
    lines = [Message("line_left", "{cause}", cause=Message(code, code)) for code in "wxyz"]
    assert summed_up([*columns, *lines]) == [*columns[:3], "2 more like the last", *lines]


def test_the_form_has_a_label_for_each_option_of_an_import():
    def parameters(dependant):
        return {each.name for each in dependant.query_params}.union(*map(parameters, dependant.dependencies))

    (route,) = (route for router in ROUTERS for route in router.routes if route.path == "/records")
    assert parameters(route.dependant) == FORM_LABELS["option"].keys()
