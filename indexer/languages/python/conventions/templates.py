"""What queries need to know of templates."""

from indexer.languages.conventions import Chunk, Conventions


class TemplateConventions(Conventions):
    separators = ("/",)  # Not a dot, or `html` would name every template.
    self_names = ()
    comment_starts = ()

    def is_importable(self, chunk: Chunk) -> bool:
        return False

    def is_loaded_by_name(self, path: str) -> bool:
        return True

    def source_text(self, path: str, data: bytes) -> str:
        from indexer.languages.python.extract.templates.tokens import decode

        return decode(data)
