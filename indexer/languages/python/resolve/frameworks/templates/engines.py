"""Which template engines a workspace uses."""

from indexer.incremental.memo import remembered
from indexer.languages.python.forms import JINJA_SUFFIXES

from ...model import channels
from ...model.world import World

ANY, _DJANGO = "templates.rendering", "templates.django"  # Frameworks, by their modules' names.
DJANGO_PACKAGES = ("django",)
# Jinja, and the frameworks that bring it along.
JINJA_PACKAGES = (
    "jinja2", "flask", "quart", "starlette", "fastapi", "litestar", "aiohttp_jinja2",
    "django_jinja", "sanic_ext",
)  # fmt: skip


@remembered
def _is_used(world: World, module: str) -> bool:
    return module in channels.FRAMEWORKS.at("").read(world)


def is_any_used(world: World) -> bool:
    return _is_used(world, ANY)


def is_django(world: World, path: str) -> bool:
    """Whether a template is taken for Django's, which calls a method that is merely named."""
    is_jinja = path.endswith(JINJA_SUFFIXES) or "/jinja2/" in f"/{path}"
    return not is_jinja and _is_used(world, _DJANGO)
