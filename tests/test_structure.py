"""Rules of the layout that no import contract can state."""

import ast
import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "faceorg"
SQL = re.compile(r"\bSELECT\b.*\bFROM\b|\bINSERT\b.*\bINTO\b|\bUPDATE\b.*\bSET\b|\bDELETE FROM\b|\bPRAGMA\b", re.DOTALL)


def folders_with_sql():
    for file in PACKAGE.rglob("*.py"):
        nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if any(SQL.search(ast.unparse(node)) for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr)):
            yield file.parent.relative_to(PACKAGE).as_posix()


def test_sql_stays_in_the_store_and_the_catalogue_readers():
    assert set(folders_with_sql()) == {"library/store", "exchange/catalogues"}
