"""Write the table of the methods that well-known base classes define.

It lets the resolver tell a hook from a plain method where nothing is installed. Run it with the
Python of the environment that check_frameworks.py makes, which has the real libraries.
"""

import argparse
import inspect
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "indexer"
TABLE = PACKAGE / "languages" / "python" / "resolve" / "frameworks" / "bases.tsv"

# A class belongs here only if each name that it looks for is defined by its family, or is among
# the patterns in bases.py. `module:*Suffix` stands for the module's classes whose names end so.
_FAMILIES = {
    "django model": """django.db.models:Model django.contrib.auth.models:AbstractUser
        django.contrib.auth.models:AbstractBaseUser django.contrib.auth.models:PermissionsMixin""",
    "django manager": """django.db.models:Manager django.db.models:QuerySet
        django.contrib.auth.models:BaseUserManager django.contrib.auth.models:UserManager""",
    "django view": """django.views.generic:*View django.views.generic.base:*Mixin
        django.views.generic.detail:*Mixin django.views.generic.list:*Mixin
        django.views.generic.edit:*Mixin django.views.generic.edit:*View
        django.views.generic.detail:*View django.views.generic.list:*View
        django.contrib.auth.mixins:*Mixin django.contrib.messages.views:*Mixin""",
    "django form": "django.forms:Form django.forms:ModelForm",
    "django command": "django.core.management.base:*Command",
    "django app": "django.apps:AppConfig",
    "drf view": """rest_framework.generics:*APIView rest_framework.views:APIView
        rest_framework.viewsets:*ViewSet rest_framework.mixins:*Mixin""",
    "drf serializer": "rest_framework.serializers:*Serializer",
    "flask view": "flask.views:*View flask_restful:Resource",
    "wtforms form": "wtforms:Form flask_wtf:FlaskForm",
    "flask user": "flask_login:*UserMixin",
    "pydantic model": """pydantic:BaseModel pydantic:RootModel pydantic_settings:BaseSettings
        sqlmodel:SQLModel""",
    "sqlalchemy model": """sqlalchemy.orm:DeclarativeBase sqlalchemy.orm:declarative_base
        sqlalchemy.orm:MappedAsDataclass flask_sqlalchemy.model:Model""",
    "sqlalchemy query": "sqlalchemy.orm:Query flask_sqlalchemy.query:Query",
    "torch module": "torch.nn:Module",
}


def _classes(written: str) -> dict[str, object]:
    name, _, wanted = written.partition(":")
    module = vars(import_module(name))
    if not wanted.startswith("*"):
        return {f"{name}.{wanted}": getattr(import_module(name), wanted)}
    fitting = (one for one in module if one.endswith(wanted[1:]) and inspect.isclass(module[one]))
    return {f"{name}.{one}": module[one] for one in fitting}


def table(families: Iterable[str]) -> str:
    import_module("django.conf").settings.configure(
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"]
    )
    import_module("django").setup()
    lines = ["family\tclasses\tmembers"]
    for family in families:
        listed = _FAMILIES[family]
        classes = {name: one for each in listed.split() for name, one in _classes(each).items()}
        names = {name for one in classes.values() for name in dir(one) if name[:2] != "__"}
        lines.append("\t".join((family, " ".join(sorted(classes)), " ".join(sorted(names)))))
    return "\n".join(lines) + "\n"


def check(families: list[str]) -> int:
    stored = {line.split("\t")[0]: line for line in TABLE.read_text(encoding="utf-8").splitlines()}
    failed = False
    for line in table(families).splitlines():
        family = line.split("\t")[0]
        if changed := set(line.split()) ^ set(stored.get(family, "").split()):
            print(f"FAILED bases.tsv: {family} differs in {', '.join(sorted(changed))}")
            failed = True
    for family in _FAMILIES.keys() - families:
        print(f"SKIPPED bases.tsv: {family}")
    print("Run scripts/generate_bases.py with the same Python." if failed else "ok     bases.tsv")
    return int(failed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    parser.add_argument("--without-torch", action="store_true", help="with --check: skip PyTorch")
    options = parser.parse_args()
    if options.check:
        sys.exit(
            check([one for one in _FAMILIES if not (options.without_torch and "torch" in one)])
        )
    TABLE.write_text(table(_FAMILIES), encoding="utf-8")
