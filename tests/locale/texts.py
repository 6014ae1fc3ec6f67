"""Every English text that needs a translation."""

import ast
import json
import re
from functools import cache
from pathlib import Path
from typing import get_args

import app
from app.advice.reasons import SENTENCES
from app.language import catalogue_key
from app.locale.labels import LABELS
from app.sources.headers import NAMES
from app.sources.settings import Meaning
from app.sources.topics import Topic
from app.wording import invalid
from app.wording.form_labels import FORM_LABELS
from app.wording.messages import Separator

ROOT = Path(app.__file__).parent
# The terms that reach `Term` in a variable
VARIABLE_TERMS = [
    *get_args(Meaning),
    *NAMES,
    *get_args(Topic),
    *LABELS["role"],
    *(kind.replace("_", " ") for kind in LABELS["entry"]),
    "warehouse name",
]


@cache
def trees():
    return {
        path.relative_to(ROOT).as_posix(): ast.parse(path.read_text("utf-8")) for path in sorted(ROOT.rglob("*.py"))
    }


@cache
def calls(name):
    nodes = ((path, node) for path, tree in trees().items() for node in ast.walk(tree))
    return [(path, node) for path, node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == name]


def message_calls():
    """Without the one that makes pydantic's from their table."""
    return [(path, call) for path, call in calls("Message") if path != "wording/invalid.py" or call.keywords[0].arg]


def coded_sentences():
    return [*((call.args[0].value, call.args[1].value) for _, call in message_calls()), *invalid.SENTENCES.items()]


def written_out(node):
    if isinstance(node, ast.IfExp):
        return written_out(node.body) + written_out(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def english_texts():
    groups = [*LABELS.values(), *FORM_LABELS.values()]
    texts = [*SENTENCES.values(), *(name for group in groups for name in group.values())]
    texts += [sentence for _, sentence in coded_sentences()]
    texts += [call.args[0].value for _, call in calls("translate") if isinstance(call.args[0], ast.Constant)]
    terms = [*VARIABLE_TERMS, *(term for _, call in calls("Term") for term in written_out(call.args[0]))]
    texts += [catalogue_key(term, "term") for term in terms]
    texts += [catalogue_key(separator, "separator") for separator in get_args(Separator)]
    for path in sorted([*ROOT.glob("dashboard/static/**/*.js"), *ROOT.glob("dashboard/templates/*.html")]):
        texts += map(json.loads, re.findall(r'\b(?:t|translate)\(\s*("(?:[^"\\]|\\.)*")', path.read_text("utf-8")))
    return list(dict.fromkeys(texts))
