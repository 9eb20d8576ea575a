"""Settings and columns that frameworks let code name by keywords and strings."""

import pytest

from tests.query.support import indexed

DJANGO = {
    "proj/settings.py": "INSTALLED_APPS = []\nTAX = 20\n",
    "lamps/models.py": """
        from django.db import models
        class Shelf(models.Model):
            name = models.CharField()
        class Lamp(models.Model):
            watts = models.IntegerField()
            name = models.CharField()
            shelf = models.ForeignKey(Shelf, models.CASCADE)
            class Meta:
                ordering = ["-watts"]
                indexes = [models.Index(fields=["name"])]
    """,
    "lamps/views.py": """
        from django import forms
        from django.conf import settings
        from django.contrib import admin
        from django.db.models import F, Q, Sum
        from django.shortcuts import get_object_or_404
        from django.test import override_settings
        from .models import Lamp, Shelf
        def taxed(): return settings.TAX, getattr(settings, "TAX", 0)
        @override_settings(TAX=0)
        def free(): ...
        def bright(): return Lamp.objects.filter(watts__gt=1)
        def across(): return Lamp.objects.exclude(shelf__name__in=["a"])
        def back(): return Shelf.objects.filter(lamp__watts=1)
        def by_key(): return Lamp.objects.get(shelf_id=1)
        def made(): return Lamp.objects.create(watts=1), Lamp(**{"watts": 2})
        def kept(): return Lamp.objects.get_or_create(name="a", defaults={"watts": 1})
        def either():
            wanted = Q(watts=1) | Q(shelf__name="b")
            return Lamp.objects.filter(wanted)
        def raised(): Lamp.objects.update(watts=F("watts") + 1)
        def summed(): return Lamp.objects.values("shelf").annotate(total=Sum("watts"))
        def found(): return get_object_or_404(Shelf, name="a")
        def saved(lamp: Lamp): lamp.save(update_fields=["watts"])
        def unknown(things): return things.order_by("-watts")
        def other(): return {}.update(watts=1)
        class LampForm(forms.ModelForm):
            class Meta:
                model = Lamp
                fields = ["watts"]
        @admin.register(Shelf)
        class ShelfAdmin(admin.ModelAdmin):
            search_fields = ["^name"]
    """,
}
ALCHEMY = {
    "boats.py": """
        from sqlalchemy import Column, select, update
        from sqlalchemy.orm import DeclarativeBase, Session
        class Base(DeclarativeBase): ...
        class Port(Base):
            title = Column()
        class Boat(Base):
            title = Column()
        def queried(session: Session): return session.query(Boat).filter_by(title="a")
        def selected(): return select(Boat).filter_by(title="a").order_by(Boat.title)
        def joined(): return select(Boat).join(Port).filter_by(title="a")
        def renamed(): return update(Boat).values(title="b")
        def updated(session: Session): session.query(Boat).update({"title": "b"})
        def made(): return Boat(title="c")
        def lost(query): return query.filter_by(title="a")
    """,
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("orm"), DJANGO | ALCHEMY)


@pytest.mark.parametrize(
    ("symbol", "expected", "hidden"),
    [
        ("settings.TAX", "taxed read, taxed read, <module> write, <module> write", 0),
        (
            "Lamp.watts",
            "Lamp write, Lamp.Meta read, bright read, back read, made write, made write, "
            "kept write, either read, raised write, raised read, summed read, saved write, "
            "LampForm.Meta read",
            1,
        ),
        ("Shelf.name", "Shelf write, across read, either read, found read, ShelfAdmin read", 0),
        ("Lamp.name", "Lamp write, Lamp.Meta read, kept read, kept write", 0),
        ("Lamp.shelf", "Lamp write, across read, by_key read, either read, summed read", 0),
        (
            "Boat.title",
            "Boat write, queried read, selected read, selected read, renamed write, "
            "updated write, made write",
            1,
        ),
        ("Port.title", "Port write, joined read", 1),
    ],
)
def test_the_uses_of_a_setting_or_a_column(index, symbol, expected, hidden):
    answer = index.references(symbol)
    assert ", ".join(f"{one.user} {one.access}" for one in answer.references) == expected
    assert answer.hidden.less_confident == hidden


def test_what_only_a_convention_says_is_probable(index):
    found = {one.user: one.confidence for one in index.references("Lamp.watts").references}
    assert (found["Lamp"], found["bright"]) == ("certain", "probable")


def test_lookups_follow_an_edit_of_a_relation(workspace):
    workspace.index(DJANGO)
    workspace.replace("lamps/models.py", "ForeignKey(Shelf,", "ForeignKey('self',")
    workspace.checked_update()
    workspace.replace("proj/settings.py", "TAX", "DUTY")
    workspace.checked_update()
    assert workspace.rows("SELECT name FROM variable_uses WHERE name = 'TAX'") == []
