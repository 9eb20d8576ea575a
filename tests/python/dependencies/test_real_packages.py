"""Inference against the packages that this project is itself installed with."""

import sys

import pytest

from tests.sync.support import Workspace

MODELS = """
from pydantic import BaseModel, TypeAdapter
from sqlalchemy.orm import DeclarativeBase, Mapped, relationship
import click

class Base(DeclarativeBase): ...
class Item(Base):
    def run(self): ...
class User(Base):
    items: Mapped[list["Item"]] = relationship()
    best: Mapped[Item | None] = relationship()
    def run(self): ...
class Form(BaseModel):
    def run(self): ...
    def model_post_init(self, context): ...
class Port(click.ParamType):
    def convert(self, value, param, ctx): ...
    def never_called(self): ...
"""
HEADER = """
import click
from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import Session, sessionmaker
from models import *
async def use(session: Session, later: AsyncSession, user: User, context: click.Context):
"""
CALLS = {
    "session.get(User, 1).run()": "User",
    "session.query(User).filter_by(id=1).first().run()": "User",
    "session.scalars(select(User).where(True)).one().run()": "User",
    "[one.run() for one in session.scalars(select(Item)).all()]": "Item",
    "[one.run() for one in session.scalars(select(Item))]": "Item",
    "session.execute(select(User)).scalar_one().run()": "User",
    "(await later.get(Item, 1)).run()": "Item",
    "with sessionmaker()() as new: session.merge(user).run()": "User",
    "with Session() as new: new.get(Item, 1).run()": "Item",
    "user.items[0].run()": "Item",
    "user.best.run()": "Item",
    "Form.model_validate({}).model_copy().run()": "Form",
    "TypeAdapter(list[Form]).validate_python([])[0].run()": "Form",
    "context.find_object(Form).run()": "Form",
}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("real"))
    workspace.index(
        {
            "pyproject.toml": f"[tool.indexer]\nenvironment = '{sys.prefix}'",
            "models.py": MODELS,
            "use.py": HEADER + "".join(f"    {line}\n" for line in CALLS),
        }
    )
    yield workspace
    workspace.close()


@pytest.mark.parametrize("line", CALLS)
def test_a_call_reaches_the_declared_class(indexed, line):
    number = HEADER.count("\n") + list(CALLS).index(line)
    query = "SELECT callee, confidence FROM call_edges WHERE line = ? AND callee LIKE '%.run'"
    assert indexed.rows(query, number) == [(f"{CALLS[line]}.run", "probable")]


def test_hooks_are_what_the_bases_define(indexed):
    query = "SELECT qualified_name, grounds FROM hooks JOIN chunks c ON c.id = method_id"
    hooks = dict(indexed.rows(query))
    assert hooks["Port.convert"] == hooks["Form.model_post_init"] == "overrides"
    assert "Port.never_called" not in hooks
    assert indexed.rows("SELECT detail FROM files WHERE status != 'indexed'") == []
