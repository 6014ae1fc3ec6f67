"""Errors and notes, as they are written in the source."""

import ast
import re
from collections import defaultdict
from string import Formatter

from tests.locale.texts import coded_sentences, message_calls, trees

SERVE_REQUESTS = ("api/", "dashboard/", "grain/", "service/intake/", "service/layouts", "sources/", "store/")
# How many errors in each of their modules only a command or the settings can raise
PLAIN = {
    "service/intake/entries.py": 1,
    "sources/database/settings.py": 1,
    "sources/files/export.py": 2,
    "sources/files/overwriting.py": 1,
    "sources/files/reader.py": 2,
    "sources/weather/forecast_file.py": 1,
    "sources/weather/open_meteo.py": 3,
    "store/database.py": 4,
    "store/operations/keys.py": 1,
}


def test_a_code_has_one_sentence():
    sentences = defaultdict(set)
    for code, sentence in coded_sentences():
        sentences[code].add(sentence)
    assert {code: each for code, each in sentences.items() if len(each) > 1} == {}
    assert [code for code in sentences if not re.fullmatch("[a-z][a-z0-9_]*", code)] == []
    assert {"no_such_warehouse", "greater_than"} <= sentences.keys()


def test_a_sentence_is_given_its_values_and_names_no_flag():
    for path, call in message_calls():
        code, sentence = (argument.value for argument in call.args)
        placeholders = {name for _, name, _, _ in Formatter().parse(sentence) if name}
        assert placeholders == {keyword.arg for keyword in call.keywords}, (path, code)
        assert "where" not in placeholders, (path, code)
        assert "--" not in sentence, (path, code)


def test_what_a_request_can_raise_has_a_code():
    plain = defaultdict(int)
    for path in filter(lambda path: path.startswith(SERVE_REQUESTS), trees()):
        for node in ast.walk(trees()[path]):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith(("Error", "HTTPException")):
                written = (each for each in node.args if isinstance(each, ast.JoinedStr | ast.Constant))
                plain[path] += any(not isinstance(getattr(each, "value", ""), int) for each in written)
    assert {path: count for path, count in plain.items() if count} == PLAIN
