"""Small workspaces for the tests of queries, commands and MCP."""

import subprocess
from pathlib import Path
from textwrap import dedent

from indexer import Index
from tests.sync.support import lay_tables

SHOP = {
    "shop/__init__.py": """
        from shop.cart import Cart
        """,
    "shop/cart.py": '''
        from dataclasses import dataclass


        def round_price(amount):
            """Round to whole cents."""
            return round(amount, 2)


        @dataclass
        class Item:
            price: float


        class Cart:
            """The items that a customer has picked."""

            def __init__(self):
                self.items = []

            def add(self, price):
                self.items.append(Item(price))

            def total(self):
                """Sum the prices."""
                return round_price(sum(item.price for item in self.items))

            @property
            def is_empty(self):
                return not self.items

            @staticmethod
            def currency():
                return "EUR"


        class GiftCart(Cart):
            def wrap(self):
                return self.total()
        ''',
    "shop/service.py": """
        import subprocess

        from shop.cart import Cart, GiftCart


        class Store:
            def save(self, row):
                subprocess.run(["save", row])


        class Service:
            def __init__(self):
                self.store = Store()

            def add(self, row):
                self.store.save(row)


        def checkout(cart: Cart):
            Service().add(cart.total())


        def gift():
            return GiftCart().wrap()


        def mystery(thing):
            return thing.total()


        def run():
            checkout(Cart())
        """,
    "shop/jobs.py": """
        from abc import ABC, abstractmethod


        class Job(ABC):
            @abstractmethod
            def start(self): ...


        class Backup(Job):
            def start(self):
                return "backup"


        class Report(Job):
            def start(self):
                return "report"


        def launch(job: Job):
            return job.start()


        def by_length(name):
            return len(name)


        def run():
            launch(Backup())
            return sorted(["a"], key=by_length)
        """,
    "main.py": """
        from shop import jobs, service


        def main():
            jobs.run()
            service.run()


        if __name__ == "__main__":
            main()
        """,
    "tests/test_cart.py": """
        from shop import Cart


        def test_total():
            assert Cart().total() == 0


        def test_currency():
            assert Cart.currency() == "EUR"
        """,
}


def write(root: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return root


def indexed(root: Path, files: dict[str, str]) -> Index:
    index = Index(write(root, files))
    lay_tables(index.database)
    index.rebuild()
    return index


def replace(root: Path, name: str, old: str, new: str) -> None:
    text = (root / name).read_text(encoding="utf-8")
    assert old in text
    (root / name).write_text(text.replace(old, new), encoding="utf-8")


def place(root: Path, name: str, text: str, *, col: bool = False) -> str:
    """`path:line`, or `path:line:col`, of the first line that holds the text."""
    lines = (root / name).read_text(encoding="utf-8").split("\n")
    number, line = next((n, line) for n, line in enumerate(lines, 1) if text in line)
    return f"{name}:{number}" + f":{line.encode().index(text.encode())}" * col


def git(root: Path, *arguments: str) -> None:
    identity = "-c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false"
    subprocess.run(
        ["git", *identity.split(), *arguments], cwd=root, check=True, capture_output=True
    )


def commit(root: Path) -> None:
    git(root, "init", "--initial-branch=main")
    git(root, "add", ".")
    git(root, "commit", "-m", "Save")


def hub(callers: int) -> dict[str, str]:
    """A function with very many callers, whose names and paths are long."""
    files = {"hub.py": "def hub(): ...\n"}
    for number in range(callers):
        name = f"applications/customer_accounts/billing/invoice_reconciliation_{number // 500}.py"
        files.setdefault(name, "from hub import hub\n")
        files[name] += f"def reconcile_the_invoices_of_one_customer_account_{number}(): hub()\n"
    return files
